import { groupBy, uniqueBy } from "@/lib/base/collections";
import { unsettledObjects } from "@/lib/flux/failure";
import { skipMarkerOf } from "@/lib/flux/generated";
import { checkedBy, checkHealth, type CheckResult, checksAll, qualifyChecked } from "@/lib/flux/health-check";
import { parentOf } from "@/lib/flux/links";
import { type Unhealthy, unhealthyObjects } from "@/lib/flux/messages";
import { findFlux, type FluxObject } from "@/lib/flux/model";
import { countsAsReady, isRemote } from "@/lib/flux/progress";
import { targetNamespaceOf } from "@/lib/flux/release";
import { waitsForAll } from "@/lib/flux/settings";
import { isCustomKind, isUnwell, soundsLikeError } from "@/lib/kube/complaints";
import { healthOf } from "@/lib/kube/health";
import type { Sign } from "@/lib/kube/products/product";
import { hasStatus, WORKLOAD_KINDS } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import { entryIn } from "@/lib/store/filed";
import { indexBy } from "@/lib/store/indexes";
import { kindOf, knownKindOf } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { compareRefs, refId, refOf, sameRef, shortId } from "@/lib/store/ref";
import type { Scene } from "@/lib/triage/scene";
import { awaits, held, type Signal } from "@/lib/triage/signals";
import { unreadyByOwner, unreadyWorkload } from "@/lib/triage/workloads/unready";
import { followObject } from "./objects";

const unsettledChildren = entryIn(
  derived((cluster: Cluster) => groupBy(unsettledObjects(cluster), ({ parent }) => parent && refId(parent))),
);

/** The objects that a layer's message names as unhealthy, with their API groups. */
export function namedUnhealthy(cluster: Cluster, layer: FluxObject, message: string): Unhealthy[] {
  return unhealthyObjects(message, targetNamespaceOf(layer))
    .map((one) => ({ ...one, ref: qualifyChecked(cluster, layer.object, one.ref) }))
    .sort((left, right) => compareRefs(left.ref, right.ref));
}

/** The Flux objects that keep a layer's health check from passing. */
export function unreadyChecked(
  cluster: Cluster,
  layer: FluxObject,
  named: readonly Unhealthy[] = [],
): FluxObject[] {
  if (isRemote(layer.object)) return [];
  // Helm's wait passes over custom resources unless it is the one that names them.
  const checked = layer.ref.kind === "HelmRelease" ? [] : checkedBy(layer.object);
  const listed = [...named.map(({ ref }) => ref), ...checked].flatMap((ref) => findFlux(cluster, ref) ?? []);
  const byLabel =
    checked.length === 0 && waitsForAll(layer.object) ? unsettledChildren(cluster, layer.id) : [];
  return uniqueBy([...listed, ...(byLabel ?? [])], ({ id }) => id).filter(
    (child) =>
      child.id !== layer.id &&
      (!countsAsReady(child) || child.state === "deleting") &&
      !skipMarkerOf(child.object),
  );
}

const unfinishedByLayer = indexBy(WORKLOAD_KINDS, (workload) => {
  const layer = healthOf(workload).status === "Current" ? undefined : parentOf(workload);
  return layer && refId(layer);
});

/** What a check has against an object, where the object itself may see nothing wrong. */
function signOf(object: KubeObject, { status, why }: CheckResult): Sign | undefined {
  if (!hasStatus(object)) return { text: "it has no status", isError: false };
  return why ? { text: why, isError: status === "Failed" || soundsLikeError(why) } : undefined;
}

export function heldByCustom(
  scene: Scene,
  layer: FluxObject,
  refs: readonly Ref[],
  hasFailed: boolean,
  text: string,
): Signal[] {
  return uniqueBy(refs, refId).flatMap((ref) => {
    const object = scene.cluster.find(ref);
    if (!object || !isCustomKind(kindOf(object)) || skipMarkerOf(object)) return [];
    const result = checkHealth(layer.object, object);
    if (
      result.status === "Current" ||
      (result.status === "Unknown" && hasStatus(object) && !isUnwell(object))
    )
      return [];
    return [
      (hasFailed ? held : awaits)(layer.ref, refOf(object), text),
      ...followObject(scene, object, hasFailed, signOf(object, result)).signals,
    ];
  });
}

/**
 * Holds a layer by whatever fails its health check. A message names only some of those, and none while the check
 * still runs. Without `named`, no check has failed yet, and a workload counts only once it is overdue.
 */
export function heldByChecked(
  scene: Scene,
  layer: FluxObject,
  named: readonly Unhealthy[] | undefined,
  text: string,
): Signal[] {
  const { cluster } = scene;
  if (isRemote(layer.object)) return [];
  const refs = (named ?? []).map(({ ref }) => ref);
  const checked = checkedBy(layer.object);
  const applied = checksAll(layer.object) ? unfinishedByLayer.at(cluster, layer.id).map(refOf) : [];
  // A custom resource that cannot be seen may still own workloads that can.
  const unseen = refs.filter((ref) => !cluster.find(ref));
  const workloads = uniqueBy(
    [
      ...[...refs, ...checked].flatMap((ref) => unreadyWorkload(scene, refId(ref)) ?? []),
      ...[...unseen, ...(checksAll(layer.object) ? [layer.ref] : [])].flatMap((ref) =>
        unreadyByOwner(scene, shortId(ref)),
      ),
    ],
    ({ ref }) => refId(ref),
  ).filter(
    ({ ref, overdue }) => overdue || (named && (refs.length === 0 || refs.some((one) => sameRef(one, ref)))),
  );
  const holders = [
    ...[...unreadyChecked(cluster, layer, named), ...workloads].map(({ ref }) => ref),
    ...refs.filter((ref) => !findFlux(cluster, ref)),
    ...applied.filter((ref) => (named && refs.length === 0) || !unreadyWorkload(scene, refId(ref))),
  ];
  const custom =
    layer.ref.kind === "HelmRelease" ? refs : [...refs, ...checked.filter((ref) => !knownKindOf(ref))];
  return [
    ...heldByCustom(scene, layer, custom, named !== undefined, text),
    ...uniqueBy(holders, refId).map((by) => held(layer.ref, by, text)),
    ...workloads.flatMap(({ holds }) => holds),
  ];
}
