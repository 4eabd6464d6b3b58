import type { Cluster } from "@/lib/cluster/cluster";
import { append } from "@/lib/cluster/collections";
import { memo } from "@/lib/cluster/memo";
import type { Ref } from "@/lib/cluster/object";
import { refId, refName, sameRef } from "@/lib/cluster/ref";
import { failingObjects, unsettledObjects } from "@/lib/flux/failure";
import { inventoryOf } from "@/lib/flux/inventory";
import { isLayer } from "@/lib/flux/kinds";
import { rejectedObject, unknownKind } from "@/lib/flux/messages";
import type { FluxObject } from "@/lib/flux/model";
import { hasApplied, isRemote } from "@/lib/flux/progress";
import { targetNamespaceOf } from "@/lib/flux/release";
import { A_MOMENT, isWithin, PATIENCE } from "@/lib/triage/faults";
import type { Hold } from "@/lib/triage/rule";
import type { Scene } from "@/lib/triage/scene";

/** The layers that are not writing their objects at present. */
export const idleLayers = memo((cluster: Cluster) =>
  unsettledObjects(cluster).filter(
    (flux) => isLayer(flux.ref) && flux.state !== "deleting" && !isRemote(flux) && !hasApplied(cluster, flux),
  ),
);

const inventoryRefs = memo((layer: FluxObject) => inventoryOf(layer.object));

// What a layer should have applied: the object that it fails on, and whatever it applied before.
const owedBy = memo((cluster: Cluster) => {
  const owed = new Map<string, Ref[]>();
  const definitions: { name: string; layer: Ref }[] = [];
  const add = (object: Ref | undefined, layer: Ref): void => {
    if (!object) return;
    append(owed, refId(object), layer);
    if (object.kind === "CustomResourceDefinition") definitions.push({ name: object.name, layer });
  };
  for (const flux of failingObjects(cluster))
    if (isLayer(flux.ref) && flux.failure.reason !== "PruneFailed" && !unknownKind(flux.failure.message))
      add(rejectedObject(flux.failure.message, targetNamespaceOf(flux)), flux.ref);
  for (const layer of idleLayers(cluster)) for (const object of inventoryRefs(layer)) add(object, layer.ref);
  return { owed, definitions };
});

function holds(victim: Ref, layers: readonly Ref[], text: string): Hold[] {
  return layers.filter((layer) => !sameRef(layer, victim)).map((by) => ({ victim, by, text }));
}

/** Holds an object that lacks another by the layers that are failing to apply that other. */
export function heldByProviders(cluster: Cluster, victim: Ref, missing: Ref, text: string): Hold[] {
  const layers = owedBy(cluster).owed.get(refId(missing)) ?? [];
  return holds(
    victim,
    layers,
    `${text.trim()}\nThe next layer should apply ${missing.kind} ${refName(missing)}.`,
  );
}

/** The same for a CRD, whose name the message of a missing kind does not give. */
export function heldByDefiners(
  cluster: Cluster,
  victim: Ref,
  defines: (name: string) => boolean,
  text: string,
): Hold[] {
  const layers = owedBy(cluster).definitions.filter(({ name }) => defines(name));
  return holds(
    victim,
    layers.map(({ layer }) => layer),
    text,
  );
}

const isRollingOut = memo((cluster: Cluster) => {
  const failing = new Set(failingObjects(cluster).map(({ id }) => id));
  return unsettledObjects(cluster).some(({ id, state }) => state === "progressing" && !failing.has(id));
});

/** Layers apply in no fixed order, so what one of them misses may be on its way from another. */
export function mayStillArrive({ cluster, now }: Scene, since: number | undefined): boolean {
  return isWithin(A_MOMENT, since, now) || (isWithin(PATIENCE, since, now) && isRollingOut(cluster));
}
