import { inventoryOf } from "@/lib/flux/inventory";
import { isRemote } from "@/lib/flux/progress";
import type { Known } from "@/lib/flux/versions";
import type { KubeObject, Ref } from "@/lib/store/object";
import { compareRefs, refId, refOf, sameRef } from "@/lib/store/ref";
import { mapInSteps, type Steps, stepwise } from "@/lib/store/steps";
import { type Guard, helmGuardOf, pruneGuardOf, prunerOf } from "./guards";
import type { Survey } from "./survey";
import { titleOf } from "./verdict";

export const PROTECTIONS = ["guarded", "moved", "unguarded", "unknown", "missing"] as const;
export type Protection = (typeof PROTECTIONS)[number];

export interface GuardStatus {
  id: string;
  ref: Ref;
  protection: Protection;
  /** The guard or why it does not count, the new owner, or why it is unknown. */
  detail?: string;
}

const BY_GUARD: Record<Known, Protection> = { yes: "guarded", no: "unguarded", unknown: "unknown" };

/** An object is safe only if both an upgrade and an uninstall leave it. */
function weakerHelmGuardOf(object: KubeObject): Guard | undefined {
  const guard = helmGuardOf(object, "upgrade");
  return guard?.protects === "yes" ? helmGuardOf(object, "uninstall") : guard;
}

function protectionOf(
  survey: Survey,
  layer: KubeObject,
  ref: Ref,
): Pick<GuardStatus, "protection" | "detail"> {
  const { object, problem } = isRemote(layer) ? { problem: "it is in another cluster" } : survey.find(ref);
  if (!object) return problem ? { protection: "unknown", detail: problem } : { protection: "missing" };
  const owner = prunerOf(object, layer);
  const isRelease = layer.kind === "HelmRelease";
  if (!isRelease && !(owner && sameRef(owner, refOf(layer))))
    return {
      protection: "moved",
      detail: owner ? `now applied by ${titleOf(owner)}` : "its owner labels are gone",
    };
  const guard = isRelease ? weakerHelmGuardOf(object) : pruneGuardOf(survey.cluster, object);
  return { protection: BY_GUARD[guard?.protects ?? "no"], detail: guard && (guard.doubt ?? guard.marker) };
}

/** Whether each object in a layer's inventory is safe from that layer. Guarded ones first. */
export const guardsIn = stepwise(function* (survey: Survey, layer: KubeObject): Steps<GuardStatus[]> {
  const rank = ({ protection }: GuardStatus): number => PROTECTIONS.indexOf(protection);
  const statuses = yield* mapInSteps(inventoryOf(layer), (ref) => ({
    id: `${ref.apiVersion} ${refId(ref)}`,
    ref,
    ...protectionOf(survey, layer, ref),
  }));
  return statuses.sort((left, right) => rank(left) - rank(right) || compareRefs(left.ref, right.ref));
});
