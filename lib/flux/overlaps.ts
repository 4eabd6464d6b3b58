import { listAt, textAt } from "@/lib/cluster/fields";
import type { Cluster } from "@/lib/cluster/cluster";
import type { KubeObject, Ref } from "@/lib/cluster/object";
import { parseInventoryId } from "./inventory";
import { LAYER_KINDS } from "./kinds";
import { type FluxObject, readFlux } from "./model";
import { NOTHING, selection } from "./select";

/** Two layers, and the objects that both of their inventories list. */
export interface Overlap {
  layers: [FluxObject, FluxObject];
  objects: Ref[];
}

// A map of all inventory ids would take a tenth of a second to build on a large estate, after every change.
// So each layer keeps only the hashes of its ids, and the ids are read again for the few pairs whose hashes meet.

function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash ^ (hash >>> 15)) | 1;
}

function idsOf(layer: KubeObject): string[] {
  return listAt(layer, "status", "inventory", "entries").flatMap((entry) => textAt(entry, "id") ?? []);
}

/** Empty for this cluster. */
export function targetClusterOf(layer: KubeObject): string {
  const name = ["secretRef", "configMapRef"].flatMap(
    (field) => textAt(layer, "spec", "kubeConfig", field, "name") ?? [],
  )[0];
  return name ? `${layer.metadata.namespace}/${name}` : "";
}

const selectHashed = selection((object) => {
  const target = targetClusterOf(object);
  const hashes = Int32Array.from(idsOf(object), (id) => hashOf(target + id));
  return hashes.length > 0 ? [{ layer: readFlux(object), hashes }] : NOTHING;
});

function suspectedPairs(
  hashed: readonly { layer: FluxObject; hashes: Int32Array }[],
): [FluxObject, FluxObject][] {
  const total = hashed.reduce((sum, { hashes }) => sum + hashes.length, 0);
  const mask = 2 ** Math.ceil(Math.log2(total * 1.5 + 2)) - 1;
  // Open addressing. A slot is a hash, which is never 0, and beside it the index of the first layer that has it.
  const slots = new Int32Array(2 * (mask + 1));
  const pairs = new Map<number, [FluxObject, FluxObject]>();
  hashed.forEach(({ layer, hashes }, index) => {
    for (const hash of hashes) {
      let slot = (hash >>> 1) & mask;
      while (slots[2 * slot] !== 0 && slots[2 * slot] !== hash) slot = (slot + 1) & mask;
      if (slots[2 * slot] === 0) {
        slots[2 * slot] = hash;
        slots[2 * slot + 1] = index;
        continue;
      }
      const first = slots[2 * slot + 1] ?? index;
      const other = hashed[first]?.layer;
      if (other && first !== index) pairs.set(first * hashed.length + index, [other, layer]);
    }
  });
  return [...pairs.values()];
}

/** Among the layers that are applying. The inventory of any other is only a memory. */
export function overlaps(cluster: Cluster): Overlap[] {
  const applying = selectHashed(cluster, LAYER_KINDS).filter(
    ({ layer }) => layer.state === "ready" || layer.state === "progressing",
  );
  return suspectedPairs(applying).flatMap((layers) => {
    const [one, other] = layers;
    if (targetClusterOf(one.object) !== targetClusterOf(other.object)) return [];
    const ids = new Set(idsOf(one.object));
    const objects = idsOf(other.object).flatMap((id) => (ids.has(id) && parseInventoryId(id)) || []);
    return objects.length > 0 ? { layers, objects } : [];
  });
}
