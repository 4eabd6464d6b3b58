import { LAYER_KINDS, SOURCE_KINDS } from "@/lib/flux/kinds";
import { type FluxObject, fluxObjects, readFlux } from "@/lib/flux/model";
import type { Cluster } from "@/lib/store/cluster";
import { derived, derivedInSteps } from "@/lib/store/derived";
import { derivedEach } from "@/lib/store/each";
import { index } from "@/lib/store/indexes";
import { KINDS } from "@/lib/store/kinds";
import { resumably, type Steps } from "@/lib/store/steps";
import { buildGraph, declaredBy, type Graph } from "./build";
import type { Declaration } from "./declared";

export const GRAPH_KINDS = [...LAYER_KINDS, ...SOURCE_KINDS];

/** Every layer and source, with its present status. */
export const graphObjects = derived((cluster: Cluster): readonly FluxObject[] =>
  fluxObjects(cluster, GRAPH_KINDS),
);

const isMarker = ([key]: [string, string]): boolean =>
  key.startsWith(KINDS.Kustomization.group) || key.startsWith(KINDS.ResourceSet.group);

const declarations = index(GRAPH_KINDS, (whole): Declaration[] => {
  const { id, ref, parent, source, chart, dependsOn } = readFlux(whole);
  const { name, namespace, labels, ownerReferences } = whole.metadata;
  const markers = Object.entries(whole.metadata.annotations ?? {}).filter(isMarker);
  const annotations = markers.length > 0 ? Object.fromEntries(markers) : undefined;
  const metadata = { name, namespace, labels, annotations, ownerReferences };
  const object = { apiVersion: whole.apiVersion, kind: whole.kind, metadata, spec: whole.spec };
  return [{ id, ref, object, parent, source, chart, dependsOn }];
});

const declared = derivedEach(declarations.all, (cluster: Cluster, one) => [declaredBy(cluster, one)]);

/** Nearly every change is one of status, and then this is the very same graph as before. */
export const graphOf = derivedInSteps(function* (cluster: Cluster): Steps<Graph> {
  return yield* buildGraph(cluster, yield* resumably(() => declared(cluster)));
});

export const objectsById = derived(
  (cluster: Cluster): ReadonlyMap<string, FluxObject> =>
    new Map(graphObjects(cluster).map((flux) => [flux.id, flux])),
);
