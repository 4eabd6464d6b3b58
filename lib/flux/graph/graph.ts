import { LAYER_KINDS, SOURCE_KINDS } from "@/lib/flux/kinds";
import { type FluxObject, fluxObjects, readFlux } from "@/lib/flux/model";
import type { Cluster } from "@/lib/store/cluster";
import { derived, derivedInSteps } from "@/lib/store/derived";
import { derivedEach } from "@/lib/store/each";
import { index } from "@/lib/store/indexes";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { resumably, type Steps } from "@/lib/store/steps";
import { buildGraph, declaredBy, type Graph } from "./build";

export const GRAPH_KINDS = [...LAYER_KINDS, ...SOURCE_KINDS];

/** Every layer and source, with its present status. */
export const graphObjects = derived((cluster: Cluster): readonly FluxObject[] =>
  fluxObjects(cluster, GRAPH_KINDS),
);

/** Each object without what its controller writes. */
const declarations = index(GRAPH_KINDS, ({ apiVersion, kind, metadata, spec }): KubeObject[] => {
  const { name, namespace, labels, annotations = {}, ownerReferences } = metadata;
  const markers = Object.fromEntries(
    Object.entries(annotations).filter(
      ([key]) => key.startsWith(KINDS.Kustomization.group) || key.startsWith(KINDS.ResourceSet.group),
    ),
  );
  return [
    { apiVersion, kind, metadata: { name, namespace, labels, annotations: markers, ownerReferences }, spec },
  ];
});

const declared = derivedEach(declarations.all, (cluster: Cluster, object) => [
  declaredBy(cluster, readFlux(object)),
]);

/** Nearly every change is one of status, and then this is the very same graph as before. */
export const graphOf = derivedInSteps(function* (cluster: Cluster): Steps<Graph> {
  return yield* buildGraph(cluster, yield* resumably(() => declared(cluster)));
});

export const objectsById = derived(
  (cluster: Cluster): ReadonlyMap<string, FluxObject> =>
    new Map(graphObjects(cluster).map((flux) => [flux.id, flux])),
);
