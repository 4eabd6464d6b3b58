import { groupBy } from "@/lib/base/collections";
import { fieldsAt } from "@/lib/base/fields";
import { latest } from "@/lib/base/time";
import { compareText, listInWords } from "@/lib/base/words";
import { kustomizeSkipMarkerOf } from "@/lib/flux/generated";
import { inventoryHas } from "@/lib/flux/inventory";
import { owningKustomization, owningRelease } from "@/lib/flux/links";
import { findFlux, type FluxObject, readFlux } from "@/lib/flux/model";
import { type Overlap, overlaps, kubeConfigNameOf } from "@/lib/flux/overlaps";
import { isBehindSource, upstreamOf } from "@/lib/flux/progress";
import { storedAs } from "@/lib/flux/release";
import { sameRevision } from "@/lib/flux/revision";
import { createdAt } from "@/lib/kube/times";
import { isAuthored } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import { isRecent } from "@/lib/store/clock";
import { indexBy, indexWhere } from "@/lib/store/indexes";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { compareRefs, named, refId, refOf } from "@/lib/store/ref";
import { deliverThrough } from "@/lib/triage/fixes";
import { PATIENCE } from "@/lib/triage/patience";
import type { Scene } from "@/lib/triage/scene";
import { cause, type Fault, notice, passingIf, type Signal } from "@/lib/triage/signals";

/** The newer of two is taken for the intruder. */
function newerFirst(left: FluxObject, right: FluxObject): number {
  const [one, other] = [left.object, right.object];
  return (
    (createdAt(other) ?? 0) - (createdAt(one) ?? 0) ||
    compareText(one.metadata.uid ?? left.id, other.metadata.uid ?? right.id)
  );
}

/** An object that moves between layers is in both inventories until the old owner has seen the commit. */
function mayBeMoving(scene: Scene, layers: readonly FluxObject[]): boolean {
  const { cluster } = scene;
  const [one, other] = layers;
  const fresh = isRecent(
    scene,
    PATIENCE,
    latest(layers.map((layer) => upstreamOf(cluster, layer)?.fetchedAt)),
  );
  const inStep =
    sameRevision(one?.revision, other?.revision) && !layers.some((layer) => isBehindSource(cluster, layer));
  return fresh && !inStep;
}

function isContested(cluster: Cluster, ref: Ref): boolean {
  const object = cluster.find(ref);
  return !object || !kustomizeSkipMarkerOf(object);
}

// Often shared on purpose, and alike in both. The danger is only that one layer prunes what the other needs.
const isCommonGround = ({ kind }: Ref): boolean =>
  kind === "Namespace" || kind === "CustomResourceDefinition";

function twoOwners(scene: Scene, { layers, objects }: Overlap): Fault[] {
  const { cluster } = scene;
  const [intruder, ...owners] = layers.toSorted(newerFirst);
  const contested = objects
    .filter((ref) => isContested(cluster, ref))
    .sort(
      (left, right) =>
        Number(isCommonGround(left)) - Number(isCommonGround(right)) || compareRefs(left, right),
    );
  if (!intruder || contested.length === 0) return [];
  const all = [intruder, ...owners];
  const names = all.map(({ ref }) => named(ref));
  const ids = all.map(({ id }) => id);
  const fault: Fault = notice("two-owners", {
    subject: intruder.ref,
    aspect: contested.map(refId)[0],
    severity: contested.every(isCommonGround) ? "info" : "warning",
    summary: `${listInWords(names, 2)} ${owners.length > 1 ? "all" : "both"} apply ${listInWords(contested.map(named), 1)}. Its owners overwrite each other, and each can prune it.`,
    evidence: contested
      .slice(0, 10)
      .map((ref) => ({ ref, text: `It is applied by ${listInWords(ids, 10)}.` })),
    fix: [
      {
        text: "Leave it in only one layer, in Git. First annotate it with kustomize.toolkit.fluxcd.io/prune: disabled, or the layer that loses it may delete it.",
      },
      ...deliverThrough(cluster, intruder.ref),
    ],
  });
  return [passingIf(mayBeMoving(scene, layers), fault)];
}

const releasesByStorage = indexBy([KINDS.HelmRelease], (object) => {
  const { namespace, name } = storedAs(readFlux(object));
  return `${kubeConfigNameOf(object)} ${namespace}/${name}`;
});

function sharedRelease(alike: readonly KubeObject[]): Fault[] {
  const active = alike.map(readFlux).filter(({ state }) => state !== "suspended" && state !== "deleting");
  const [intruder, owner] = active.sort(newerFirst);
  if (!intruder || !owner) return [];
  const { namespace, name } = storedAs(owner);
  return [
    cause("two-owners", {
      subject: intruder.ref,
      summary: `${named(intruder.ref)} and ${named(owner.ref)} both own the Helm release ${namespace}/${name}, and overwrite each other.`,
      evidence: active.map(({ ref }) => ({ ref, text: `It is stored as release ${name} in ${namespace}.` })),
      fix: [
        {
          text: "Keep one. Suspend the other before removing it, or its deletion uninstalls the release that they share.",
        },
      ],
    }),
  ];
}

const twiceLabelled = indexWhere(
  isAuthored,
  (object) => owningKustomization(object) && owningRelease(object),
);

/** Before Flux 2.8 a release keeps no inventory, and only its labels on the object tell. */
function overlapsByLabel(cluster: Cluster): Overlap[] {
  const found = twiceLabelled(cluster).flatMap((object) => {
    const [layer, release] = [owningKustomization(object), owningRelease(object)].map((ref) =>
      findFlux(cluster, ref),
    );
    if (
      layer?.state !== "ready" ||
      release?.state !== "ready" ||
      fieldsAt(release.object, "status", "inventory")
    )
      return [];
    const ref = refOf(object);
    return inventoryHas(layer.object, ref) ? { layer, release, ref } : [];
  });
  return [...groupBy(found, ({ layer, release }) => `${layer.id} ${release.id}`).values()].map((alike) => ({
    layers: [alike[0].layer, alike[0].release],
    objects: alike.map(({ ref }) => ref),
  }));
}

export function owners(scene: Scene): Signal[] {
  const { cluster } = scene;
  return [
    ...[...overlaps(cluster), ...overlapsByLabel(cluster)].flatMap((overlap) => twoOwners(scene, overlap)),
    ...releasesByStorage
      .sharedKeys(cluster)
      .flatMap((key) => sharedRelease(releasesByStorage.at(cluster, key))),
  ];
}
