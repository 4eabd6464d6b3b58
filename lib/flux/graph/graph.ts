import type { Cluster } from "@/lib/cluster/cluster";
import { memo } from "@/lib/cluster/memo";
import type { KubeObject } from "@/lib/cluster/object";
import type { Scope } from "@/lib/cluster/scope";
import { fluxControllers } from "@/lib/flux/controllers";
import { pruneGuardOf } from "@/lib/flux/impact/guards";
import { LAYER_KINDS, SOURCE_KINDS } from "@/lib/flux/kinds";
import { type FluxObject, fluxObjects } from "@/lib/flux/model";
import { buildGraph, type Graph } from "./build";

const GRAPH_KINDS = [...LAYER_KINDS, ...SOURCE_KINDS];

/** Every layer and source, with its present status. */
export const graphObjects = memo((cluster: Cluster): readonly FluxObject[] =>
  fluxObjects(cluster, GRAPH_KINDS),
);

function declarationOf(object: KubeObject): string {
  const { labels, ownerReferences } = object.metadata;
  return JSON.stringify([object.spec, labels, ownerReferences, pruneGuardOf(object)]);
}

function surroundingsOf(cluster: Cluster): string {
  return JSON.stringify([
    fluxControllers(cluster).map(({ name, ref, flags }) => [name, ref, [...flags]]),
    GRAPH_KINDS.map((kind) => cluster.statusOf(kind)),
  ]);
}

interface Built {
  graph: Graph;
  surroundings: string;
  objects: readonly FluxObject[];
}

function isStillTrue(built: Built, objects: readonly FluxObject[]): boolean {
  return (
    built.objects.length === objects.length &&
    objects.every((flux, index) => {
      const before = built.objects[index];
      if (before === flux) return true;
      return before?.id === flux.id && declarationOf(before.object) === declarationOf(flux.object);
    })
  );
}

const lastBuilt = new WeakMap<Scope, Built>();

/** Nearly every change is one of status, and then this is the very same graph as before. */
export const graphOf = memo((cluster: Cluster): Graph => {
  const objects = graphObjects(cluster);
  const surroundings = surroundingsOf(cluster);
  const last = lastBuilt.get(cluster.scope);
  const graph =
    last?.surroundings === surroundings && isStillTrue(last, objects)
      ? last.graph
      : buildGraph(cluster, objects);
  lastBuilt.set(cluster.scope, { graph, surroundings, objects });
  return graph;
});

export const objectsById = memo(
  (cluster: Cluster): ReadonlyMap<string, FluxObject> =>
    new Map(graphObjects(cluster).map((flux) => [flux.id, flux])),
);
