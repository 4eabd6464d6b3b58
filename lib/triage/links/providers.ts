import { append, groupBy } from "@/lib/base/collections";
import { failingObjects, unsettledObjects } from "@/lib/flux/failure";
import { inventoryIdOf, inventoryOf, layersByEntry } from "@/lib/flux/inventory";
import { isLayer, isSource } from "@/lib/flux/kinds";
import { rejectedObject, unknownKind } from "@/lib/flux/messages";
import { findFlux, type FluxObject } from "@/lib/flux/model";
import { hasApplied, isBehindSource, isRemote } from "@/lib/flux/progress";
import { targetNamespaceOf } from "@/lib/flux/release";
import { releaseOfChart } from "@/lib/flux/sources";
import type { Cluster } from "@/lib/store/cluster";
import { isRecent } from "@/lib/store/clock";
import { derived } from "@/lib/store/derived";
import { derivedEach } from "@/lib/store/each";
import type { Ref } from "@/lib/store/object";
import { named, refId, sameRef, shortId } from "@/lib/store/ref";
import { A_MOMENT, PATIENCE } from "@/lib/triage/patience";
import type { Scene } from "@/lib/triage/scene";
import { held, type Hold, probablyHeld } from "@/lib/triage/signals";

/** The layers that are not writing their objects at present. */
export const idleLayers = derivedEach(unsettledObjects, (cluster: Cluster, flux) =>
  isLayer(flux.ref) && flux.state !== "deleting" && !isRemote(flux.object) && !hasApplied(cluster, flux)
    ? [flux]
    : [],
);

/** A build stops before namespaces are settled, so its message has only the name. */
const UNBUILT = /(?:decryption|post build) failed for '(?:[^']*\/)?([^'/]{1,253})'/;
const DEFINITION_NAME = /\b[a-z0-9]{1,63}(?:\.[a-z0-9-]{1,63}){2,8}/g;

/** The object that each layer fails on. */
const owedBy = derived((cluster: Cluster) => {
  const byId = new Map<string, Ref[]>();
  const byName = new Map<string, Ref[]>();
  for (const flux of failingObjects(cluster)) {
    const { message, reason } = flux.failure;
    if (!isLayer(flux.ref) || reason === "PruneFailed" || isRemote(flux.object) || unknownKind(message))
      continue;
    const rejected = rejectedObject(message, targetNamespaceOf(flux));
    if (rejected) append(byId, shortId(rejected), flux.ref);
    const definitions = /CustomResourceDefinition|\bCRD/i.test(message) ? message.match(DEFINITION_NAME) : [];
    for (const name of new Set([...(definitions ?? []), ...(UNBUILT.exec(message)?.slice(1) ?? [])]))
      append(byName, name, flux.ref);
  }
  return { byId, byName, idle: new Set(idleLayers(cluster).map(({ id }) => id)) };
});

const shelfOf = ({ kind, namespace = "" }: Ref): string => `${kind} ${namespace}`;

/** Where a layer has several Namespaces, or several sources of one kind. */
const shelvesOf = derived((layer: FluxObject) => {
  const kept = inventoryOf(layer.object).filter((ref) => ref.kind === "Namespace" || isSource(ref));
  return [...groupBy(kept, shelfOf)].flatMap(([shelf, refs]) => (refs.length > 1 ? shelf : []));
});

const stuckKeepers = derived((cluster: Cluster) => {
  const keepers = new Map<string, Ref[]>();
  for (const layer of idleLayers(cluster))
    if (layer.state !== "waiting" && isBehindSource(cluster, layer))
      for (const shelf of shelvesOf(layer)) append(keepers, shelf, layer.ref);
  return keepers;
});

/** A new object is in no inventory yet. But a layer that keeps its like, and has a commit it cannot apply, may hold it. */
function likelyKeepers(cluster: Cluster, victim: Ref, missing: Ref): Ref[] {
  const reader = findFlux(cluster, victim);
  // Had the victim's own parent held it, both would have come with the same apply.
  const parent =
    reader && (reader.ref.kind === "HelmChart" ? releaseOfChart(cluster, reader) : reader)?.parent;
  const keepers = stuckKeepers(cluster).get(shelfOf(missing)) ?? [];
  // With several to choose from it would be a guess.
  return keepers.length === 1 ? keepers.filter((keeper) => !parent || !sameRef(parent, keeper)) : [];
}

/** Holds an object that lacks another by the layers that are failing to apply that other. */
export function heldByLayers(cluster: Cluster, victim: Ref, missing: Ref, said: string): Hold[] {
  const { byId, byName, idle } = owedBy(cluster);
  const applied = layersByEntry
    .at(cluster, inventoryIdOf(missing))
    .map(({ layer }) => layer)
    .filter((layer) => idle.has(refId(layer)));
  const byNameAlone = /^(?:Secret|ConfigMap|CustomResourceDefinition)$/.test(missing.kind)
    ? byName.get(missing.name)
    : [];
  const known = [...(byId.get(shortId(missing)) ?? []), ...applied, ...(byNameAlone ?? [])].filter(
    (layer) => !sameRef(layer, victim),
  );
  const layers = known.length > 0 ? known : likelyKeepers(cluster, victim, missing);
  const text = `${said.trim()}\nThe next layer ${known.length > 0 ? "should apply" : "keeps others of that kind and is behind, so it probably holds"} ${named(missing)}.`;
  return layers.map((by) => (known.length > 0 ? held : probablyHeld)(victim, by, text));
}

const isRollingOut = derived((cluster: Cluster) => {
  const failing = new Set(failingObjects(cluster).map(({ id }) => id));
  return unsettledObjects(cluster).some(({ id, state }) => state === "progressing" && !failing.has(id));
});

/** Layers apply in no fixed order, so what one of them misses may be on its way from another. */
export function mayStillArrive(scene: Scene, since: number | undefined): boolean {
  const { cluster } = scene;
  return isRecent(scene, A_MOMENT, since) || (isRecent(scene, PATIENCE, since) && isRollingOut(cluster));
}
