import { z } from "zod";
import { matcher, searchParam } from "@/lib/api/filter";
import { type Page, pageOf, pageParams, refParam } from "@/lib/api/params";
import { defineView, type ViewContext } from "@/lib/api/view";
import { valueAt } from "@/lib/base/fields";
import { inventoryOf } from "@/lib/flux/inventory";
import { parentOf } from "@/lib/flux/links";
import { isRemote } from "@/lib/flux/progress";
import { isAuthored } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import { indexBy } from "@/lib/store/indexes";
import type { KubeObject, Ref } from "@/lib/store/object";
import { compareRefs, refId, refOf } from "@/lib/store/ref";
import { mapInSteps, resumably, type Steps, stepwise } from "@/lib/store/steps";
import { findingsAbout } from "@/lib/triage/triage";
import { type Standing, standingOf } from "./standing";

/** `labels`: Flux lists no inventory for it, so only objects of watched kinds are known. */
export type InventoryBasis = "inventory" | "labels";

export interface InventoryReply extends Page<Standing> {
  basis: InventoryBasis;
}

const objectsByLayer = indexBy(isAuthored, (object) => {
  const parent = parentOf(object);
  return parent && refId(parent);
});

export const basisOf = (layer: KubeObject): InventoryBasis =>
  valueAt(layer, "status", "inventory") ? "inventory" : "labels";

/** What carries a layer's owner labels. Unlike its inventory, this includes what a failed first pass applied. */
export const labelledBy = (cluster: Cluster, layer: Ref): readonly KubeObject[] =>
  objectsByLayer.at(cluster, refId(layer));

export function appliedBy(cluster: Cluster, layer: KubeObject): Ref[] {
  return basisOf(layer) === "inventory" ? inventoryOf(layer) : labelledBy(cluster, refOf(layer)).map(refOf);
}

const TROUBLED = new Set(["failed", "stalled", "waiting", "deleting"]);
const rankOf = ({ presence, state = "ready", finding }: Standing): number =>
  presence === "absent" || TROUBLED.has(state) || finding ? 0 : 1;

const standingsIn = stepwise(function* (context: ViewContext, layer: KubeObject): Steps<Standing[]> {
  yield* resumably(() => findingsAbout(context, refOf(layer)));
  const applied = yield* resumably(() => appliedBy(context.cluster, layer));
  const standings = yield* mapInSteps(applied, (ref): Standing =>
    isRemote(layer) ? { id: refId(ref), ref, presence: "unknown" } : standingOf(context, ref),
  );
  return standings.sort((left, right) => rankOf(left) - rankOf(right) || compareRefs(left.ref, right.ref));
});

export const inventoryView = defineView(
  z.object({ ref: refParam, q: searchParam, ...pageParams }),
  (context, { ref, q, ...page }): InventoryReply => {
    const layer = context.cluster.find(ref);
    const matches = matcher(q);
    const entries = (layer ? standingsIn(context, layer) : []).filter((one) =>
      matches(refId(one.ref).toLowerCase()),
    );
    return { ...pageOf(entries, page), basis: layer ? basisOf(layer) : "inventory" };
  },
);
