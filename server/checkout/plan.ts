// What to build next, given what has been built. A build can add, change and remove the Kustomizations after it.
import { closure } from "@/lib/base/closure";
import { kustomizeSkipMarkerOf } from "@/lib/flux/generated";
import { impactOf } from "@/lib/flux/impact/impact";
import { Survey } from "@/lib/flux/impact/survey";
import { inventoryHas } from "@/lib/flux/inventory";
import { isSource } from "@/lib/flux/kinds";
import { declaredSourceOf, owningKustomization } from "@/lib/flux/links";
import { isRemote } from "@/lib/flux/progress";
import { mayBecome } from "@/lib/preview/variables";
import type { Cluster } from "@/lib/store/cluster";
import { isKind, KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refId, refOf } from "@/lib/store/ref";
import type { Artifact, Artifacts } from "./artifacts";
import type { Built } from "./flux";
import { type Spec, specOfDeclared, specOfLive } from "./specs";
import type { Tree } from "./tree";
import { type Variables, variablesOf } from "./variables";

export interface Planned extends Spec {
  live?: KubeObject;
  /** Or why it is not built. */
  artifact: Artifact | string;
  variables: Variables;
}

export interface Result extends Planned {
  built: Built;
  /** What the build holds, without the values of Secrets. */
  objects: KubeObject[];
}

export interface Setting {
  cluster: Cluster;
  artifacts: Artifacts;
  checkout: Tree;
}

export const idOf = (object: KubeObject): string => refId(refOf(object));

const isNamed = ({ metadata: { name, namespace } }: KubeObject): boolean =>
  Boolean(namespace) && !`${namespace}/${name}`.includes("${");

/** What the builds apply to this cluster, by id. */
function declaredBy(cluster: Cluster, results: Iterable<Result>): Map<string, KubeObject> {
  const applied = [...results]
    .flatMap(({ layer, objects }) => (isRemote(layer) ? [] : objects))
    .filter(isNamed);
  const isSkipped = (object: KubeObject): boolean => {
    const live = cluster.find(refOf(object));
    return live !== undefined && Boolean(kustomizeSkipMarkerOf(object) ?? kustomizeSkipMarkerOf(live));
  };
  return new Map(applied.filter((object) => !isSkipped(object)).map((object) => [idOf(object), object]));
}

/** The Kustomizations that go because their parent's build no longer holds them. One that is spared still reads the commit. */
function prunedBy(cluster: Cluster, results: ReadonlyMap<string, Result>): Set<string> {
  const isDropped = (ref: Ref, owner: Ref | undefined): boolean => {
    const parent = owner && results.get(refId(owner));
    if (!parent?.live || !("manifests" in parent.built) || !inventoryHas(parent.live, ref)) return false;
    return !parent.objects.some((object) => mayBecome(parent.layer, refOf(object), ref));
  };
  const dropped = cluster
    .list(KINDS.Kustomization)
    .filter((live) => isDropped(refOf(live), owningKustomization(live)));
  return new Set(
    dropped.flatMap((live) =>
      impactOf(new Survey(cluster), refOf(live), "drop").deleted.map(({ ref }) => refId(ref)),
    ),
  );
}

export function planAfter(
  { cluster, artifacts, checkout }: Setting,
  results: ReadonlyMap<string, Result>,
): Planned[] {
  const declared = declaredBy(cluster, results.values());
  const pruned = prunedBy(cluster, results);
  const withNewSources = cluster.with({
    put: [...declared.values()].filter(
      (object) =>
        isSource(object) &&
        !(cluster.find(refOf(object)) && JSON.stringify(object.spec ?? "").includes("${")),
    ),
  });
  const readsToday = (live: KubeObject): boolean =>
    artifacts.of(cluster, declaredSourceOf(live)) !== undefined;
  const parentsOf = (live: KubeObject): KubeObject[] => {
    const owner = owningKustomization(live);
    return (owner && [cluster.find(owner) ?? []].flat()) ?? [];
  };
  const awaitsParent = (live: KubeObject): boolean =>
    parentsOf(live).some(
      (parent) =>
        readsToday(parent) &&
        !results.has(idOf(parent)) &&
        !pruned.has(idOf(parent)) &&
        !closure([parent], parentsOf).has(live),
    );

  const planned = (spec: Spec, live: KubeObject | undefined, otherwise?: string): Planned[] => {
    const artifact = otherwise ?? artifacts.of(withNewSources, declaredSourceOf(spec.layer));
    const left = live && readsToday(live) ? "After this change it no longer reads this checkout." : undefined;
    const variables = variablesOf(spec.layer, (ref) => declared.get(refId(ref)));
    const found = artifact ?? left;
    return found ? [{ ...spec, live, artifact: found, variables }] : [];
  };
  const fromBuilds = [...declared.values()]
    .filter((object) => isKind(object, KINDS.Kustomization))
    .flatMap((object) => {
      const live = cluster.find(refOf(object));
      const spec = specOfDeclared(object, live);
      return spec
        ? planned(spec, live)
        : planned({ layer: object }, live, "Its path or source awaits a variable that cannot be read.");
    });
  const standing = cluster
    .list(KINDS.Kustomization)
    .filter(
      (live) => !declared.has(idOf(live)) && !pruned.has(idOf(live)) && !live.metadata.deletionTimestamp,
    )
    .filter(
      (live) =>
        (readsToday(live) || artifacts.of(withNewSources, declaredSourceOf(live))) && !awaitsParent(live),
    );
  return [...standing.flatMap((live) => planned(specOfLive(live, checkout), live)), ...fromBuilds];
}
