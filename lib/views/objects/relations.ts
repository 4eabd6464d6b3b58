import { uniqueBy } from "@/lib/cluster/collections";
import { flagAt, listAt, textAt } from "@/lib/cluster/fields";
import { KINDS } from "@/lib/cluster/kinds";
import { memo } from "@/lib/cluster/memo";
import type { KubeObject, Ref } from "@/lib/cluster/object";
import { compareRefs, refId, refTo, sameRef } from "@/lib/cluster/ref";
import { isFlux } from "@/lib/flux/kinds";
import { parentOf } from "@/lib/flux/links";
import { type FluxObject, fluxObjects, readFlux } from "@/lib/flux/model";
import type { Scene } from "@/lib/triage/scene";
import { findingsAbout } from "@/lib/triage/triage";
import { type Page, pageOf } from "@/lib/views/params";
import { type Standing, standingOf } from "./standing";

/** What the earlier object is to the later one. */
export type Tie = "parent" | "source" | "dependency" | "health check" | "values" | "owner" | "blocker";

export interface Relation extends Standing {
  tie: Tie;
}

type Link = [Tie, Ref | undefined];

function healthChecksOf({ object, ref }: FluxObject): Link[] {
  if (flagAt(object, "spec", "wait")) return [];
  return listAt(object, "spec", "healthChecks").map((check): Link => {
    const [kind, name] = [textAt(check, "kind"), textAt(check, "name")];
    const namespace = textAt(check, "namespace") ?? ref.namespace;
    return ["health check", kind && name ? { kind, namespace, name } : undefined];
  });
}

function valuesOf({ object, ref }: FluxObject): Link[] {
  return [
    ...listAt(object, "spec", "valuesFrom"),
    ...listAt(object, "spec", "postBuild", "substituteFrom"),
  ].map((entry): Link => {
    const name = textAt(entry, "name");
    const isConfigMap = textAt(entry, "kind") === "ConfigMap";
    return ["values", name && isConfigMap ? refTo(KINDS.ConfigMap, ref.namespace, name) : undefined];
  });
}

const inputsOf = memo((flux: FluxObject): Link[] => [
  ["source", flux.source],
  ["source", flux.chart],
  ...flux.dependsOn.map((ref): Link => ["dependency", ref]),
  ...healthChecksOf(flux),
  ...valuesOf(flux),
]);

function ownersOf(scene: Scene, { metadata: { namespace, ownerReferences = [] } }: KubeObject): Link[] {
  return ownerReferences.map(({ apiVersion, kind, name }): Link => {
    const clusterWide = { apiVersion, kind, name };
    return ["owner", scene.cluster.find(clusterWide) ? clusterWide : { ...clusterWide, namespace }];
  });
}

export function waitsFor(scene: Scene, ref: Ref, object: KubeObject): Relation[] {
  const links: Link[] = [
    ["parent", parentOf(object)],
    ...ownersOf(scene, object),
    ...(isFlux(object) ? inputsOf(readFlux(object)) : []),
    ...findingsAbout(scene, ref).map(({ heldBy }): Link => ["blocker", heldBy]),
  ];
  const others = links.flatMap(([tie, other]) => (other && !sameRef(other, ref) ? [{ tie, other }] : []));
  return uniqueBy(others, ({ other }) => refId(other)).map(({ tie, other }) => ({
    ...standingOf(scene, other),
    tie,
  }));
}

function tieTo(scene: Scene, ref: Ref, waiter: FluxObject): Tie | undefined {
  const isIt = (other: Ref | undefined): boolean => other !== undefined && sameRef(other, ref);
  if (isIt(waiter.ref)) return undefined;
  if (isIt(waiter.parent)) return "parent";
  const declared = inputsOf(waiter).find(([, input]) => isIt(input));
  if (declared || waiter.state === "ready") return declared?.[0];
  return findingsAbout(scene, waiter.ref).some(({ heldBy }) => isIt(heldBy)) ? "blocker" : undefined;
}

/** The Flux objects one hop after this one, which need not exist. Those that are not ready come first. */
export function waitedForBy(scene: Scene, ref: Ref, limit: number): Page<Relation> {
  const waiters = fluxObjects(scene.cluster).flatMap((waiter) => {
    const tie = tieTo(scene, ref, waiter);
    return tie ? [{ waiter, tie }] : [];
  });
  const rank = ({ state }: FluxObject): number => Number(state === "ready");
  waiters.sort(
    (left, right) => rank(left.waiter) - rank(right.waiter) || compareRefs(left.waiter.ref, right.waiter.ref),
  );
  const page = pageOf(waiters, { offset: 0, limit });
  return { ...page, items: page.items.map(({ waiter, tie }) => ({ ...standingOf(scene, waiter.ref), tie })) };
}
