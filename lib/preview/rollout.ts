import { graphOf } from "@/lib/flux/graph/graph";
import { checkedBy } from "@/lib/flux/health-check";
import type { Survey } from "@/lib/flux/impact/survey";
import { inventoryIdOf } from "@/lib/flux/inventory";
import { findFlux, type FluxObject, fluxObjects } from "@/lib/flux/model";
import { hasReadyExpression, isRemote } from "@/lib/flux/progress";
import { productsOf } from "@/lib/kube/references";
import type { Cluster } from "@/lib/store/cluster";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refId, refOf } from "@/lib/store/ref";
import { mapInSteps, resumably, type Steps } from "@/lib/store/steps";
import type { Scene } from "@/lib/triage/scene";
import { asStored, withInventory } from "./future";
import {
  checkFails,
  deletedChecks,
  missingGround,
  missingReferences,
  type Obstacle,
  waitsFor,
} from "./obstacles";
import { type Desired, isLocal, type Proposal } from "./proposal";
import { likelyProvider } from "./unrendered";
import type { World } from "./world";

export interface Setting {
  /** With every Flux object Ready. */
  calm: Scene;
  survey: Survey;
  proposal: Proposal;
  /** By layer: what is wrong with its manifests, in any order of events. */
  flaws: ReadonlyMap<string, readonly Obstacle[]>;
  opaque: readonly Ref[];
}

export interface Lack {
  layer: FluxObject;
  obstacle: Obstacle;
  /** What may bring it, and was not rendered. Without one, another build brings it. */
  provider?: Ref;
}

export interface Rollout {
  /** Once nothing moves any more. Every Flux object still has the status Ready. */
  cluster: Cluster;
  /** By layer: why it never applies, or never becomes Ready. */
  obstacles: ReadonlyMap<string, readonly Obstacle[]>;
  /** The layers that never apply. */
  stuck: ReadonlySet<string>;
  /** What a layer lacks at first, and not in the end. */
  lacks: Lack[];
}

const SIMULATED = [KINDS.Kustomization, KINDS.HelmRelease];

function* loopsIn(cluster: Cluster): Steps<string[][]> {
  const { nodes, schedule } = yield* resumably(() => graphOf(cluster));
  return [...schedule.cycles, ...schedule.deadlocks].map((loop) => loop.flatMap((at) => nodes[at]?.id ?? []));
}

/** What a pass of each layer puts into the cluster. A Kustomization comes with the inventory that it will have. */
function writesOf({ calm, proposal }: Setting): (objects: readonly Desired[]) => KubeObject[] {
  return (objects) =>
    objects
      .flatMap((desired) => asStored(calm, desired))
      .map((object) => {
        const build = proposal.builds.get(refId(refOf(object)));
        return build ? withInventory(object, build) : object;
      });
}

/** The layers whose next pass may differ from their last. */
function* layersAtStake({ proposal }: Setting, end: World, oldLoops: string[][]): Steps<Set<string>> {
  const touched = [
    ...[...proposal.appliers.values()].flat().map(({ desired }) => desired),
    ...proposal.byHand,
  ];
  const ids = new Set([
    ...proposal.builds.keys(),
    ...touched.flatMap(({ ref, isNew, isChanged }) => (isNew || isChanged ? refId(ref) : [])),
  ]);
  const known = new Set(oldLoops.map(String));
  // A HelmRelease that is Ready stays so in a cycle, and triage has a rule for that.
  for (const id of (yield* loopsIn(end.cluster)).filter((loop) => !known.has(String(loop))).flat())
    if (id.startsWith("Kustomization/")) ids.add(id);
  const changesAccess = touched.some(
    ({ ref, isChanged }) =>
      isChanged && /^(?:Deployment|.*RoleBinding|CustomResourceDefinition)$/.test(ref.kind),
  );
  const layers = fluxObjects(end.cluster, SIMULATED);
  const isHit = (layer: FluxObject): boolean =>
    [...missingReferences(end, layer), ...missingGround(end, layer, undefined), ...deletedChecks(end, layer)]
      .length > 0;
  const atStake = yield* mapInSteps(layers, (layer) =>
    ids.has(layer.id) || ((end.gone.size > 0 || changesAccess) && isHit(layer)) ? [layer.id] : [],
  );
  return new Set(atStake.flat());
}

/** Lets every layer that can apply do so, until none can. `gone` is deleted from the start. */
export function* rolloutOf(setting: Setting, deleted: readonly Ref[]): Steps<Rollout> {
  const { calm, survey, proposal, flaws, opaque } = setting;
  const stored = writesOf(setting);
  const builds = [...proposal.builds.values()].filter(isLocal);
  const all = builds.flatMap(({ objects }) => objects);
  const produced = (objects: readonly Desired[]): string[] =>
    objects.flatMap(({ id, manifest }) => [id, ...productsOf(manifest).map(inventoryIdOf)]);
  const madeAnew = new Set(all.flatMap(({ manifest }) => productsOf(manifest).map(inventoryIdOf)));
  const gone = new Set(deleted.map(inventoryIdOf).filter((id) => !madeAnew.has(id)));
  const survives = ({ id }: Desired): boolean => !gone.has(id);

  // What exists takes its new spec at once. What is new appears when its layer applies.
  const layersWithBuilds = [...proposal.builds.values()].flatMap((build) => {
    const object = calm.cluster.find(build.ref);
    return object ? withInventory(object, build) : [];
  });
  const start = calm.cluster.with({
    put: [...layersWithBuilds, ...stored([...all, ...proposal.byHand].filter(({ isNew }) => !isNew))],
  });
  const remove = deleted.flatMap((ref) => start.find(ref) ?? []);
  const applied = new Set<string>();
  let world: World = { survey, cluster: start.with({ remove }), applied, gone };
  const end = {
    ...world,
    cluster: world.cluster.with({ put: stored(all.filter(survives)) }),
    applied: new Set(produced(all)),
  };

  const oldLoops = yield* loopsIn(calm.cluster);
  const atStake = yield* layersAtStake(setting, end, oldLoops);
  const today: World = { survey, cluster: calm.cluster, applied: new Set(), gone: new Set() };
  const [passed, ready] = [new Set<string>(), new Set<string>()];
  const isAwaited = (layer: FluxObject, other: Ref): boolean =>
    atStake.has(refId(other)) &&
    !ready.has(refId(other)) &&
    !oldLoops.some((loop) => loop.includes(layer.id) && loop.includes(refId(other)));
  const lacks = new Map<string, Lack>();

  const obstaclesTo = (layer: FluxObject): Obstacle[] => {
    const before = findFlux(calm.cluster, layer.ref);
    // What seems to be missing today already is a gap in the view, or is today's trouble.
    const known = before
      ? [...missingReferences(today, before), ...missingGround(today, before, undefined)]
      : [];
    const standing = new Set(known.map(({ message }) => message));
    const references = missingReferences(world, layer).filter(({ message }) => !standing.has(message));
    const waits = layer.dependsOn
      .filter((ref) => isAwaited(layer, ref) && !hasReadyExpression(layer, ref) && world.cluster.find(ref))
      .map((ref) => waitsFor(ref, "is not ready"));
    const ground = missingGround(world, layer, proposal.builds.get(layer.id)).filter((obstacle) => {
      const { lacks: what } = obstacle;
      if (!what || standing.has(obstacle.message)) return !what;
      const present = opaque.filter((ref) => world.cluster.find(ref) ?? applied.has(inventoryIdOf(ref)));
      const provider = likelyProvider(
        world.cluster,
        present,
        layer.ref,
        "kind" in what ? what.kind : undefined,
      );
      if (references.length + waits.length === 0)
        lacks.set(`${layer.id} ${obstacle.message}`, { layer, obstacle, provider });
      return !provider;
    });
    // While it waits for a dependency, that may yet bring what it lacks.
    return [
      ...references,
      ...(flaws.get(layer.id) ?? []),
      ...(waits.length > 0 ? waits.slice(0, 1) : ground),
    ];
  };
  const failingChecks = (layer: FluxObject): Obstacle[] => {
    const checked =
      layer.ref.kind === "Kustomization" && !isRemote(layer.object) ? checkedBy(layer.object) : [];
    const unready = checked.find((ref) => refId(ref) !== layer.id && isAwaited(layer, ref));
    return [...deletedChecks(world, layer), ...(unready ? [checkFails(unready, "InProgress")] : [])];
  };

  const obstacles = new Map<string, Obstacle[]>();
  for (let progress = -1; progress < passed.size + ready.size;) {
    progress = passed.size + ready.size;
    yield;
    const pending = fluxObjects(world.cluster, SIMULATED).filter(
      ({ id }) => atStake.has(id) && !ready.has(id),
    );
    for (const layer of pending)
      obstacles.set(layer.id, passed.has(layer.id) ? failingChecks(layer) : obstaclesTo(layer));
    const written: Desired[] = [];
    for (const { id } of pending.filter((layer) => obstacles.get(layer.id)?.length === 0)) {
      const build = passed.has(id) ? undefined : proposal.builds.get(id);
      (passed.has(id) ? ready : passed).add(id);
      obstacles.delete(id);
      if (build && isLocal(build)) written.push(...build.objects.filter((one) => one.isNew && survives(one)));
    }
    for (const id of produced(written)) applied.add(id);
    world = { ...world, cluster: world.cluster.with({ put: stored(written) }) };
  }
  return {
    cluster: world.cluster,
    obstacles,
    stuck: new Set([...atStake].filter((id) => !passed.has(id))),
    lacks: [...lacks.values()].filter(({ layer }) => passed.has(layer.id)),
  };
}
