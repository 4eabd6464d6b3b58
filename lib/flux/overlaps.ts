import { groupBy } from "@/lib/base/collections";
import { textAt } from "@/lib/base/fields";
import type { Cluster } from "@/lib/store/cluster";
import type { KubeObject, Ref } from "@/lib/store/object";
import { layersByEntry, parseInventoryId } from "./inventory";
import { findFlux, type FluxObject } from "./model";

/** Objects that the inventories of all these layers list. */
export interface Overlap {
  layers: FluxObject[];
  objects: Ref[];
}

/** `namespace/name` of the Secret or ConfigMap in `spec.kubeConfig`. Empty for a layer that applies to this cluster. */
export function kubeConfigNameOf(layer: KubeObject): string {
  const name = ["secretRef", "configMapRef"].flatMap(
    (field) => textAt(layer, "spec", "kubeConfig", field, "name") ?? [],
  )[0];
  return name ? `${layer.metadata.namespace}/${name}` : "";
}

/** Among the layers that are applying. The inventory of any other is only a memory. */
export function overlaps(cluster: Cluster): Overlap[] {
  const found = new Map<string, Overlap>();
  for (const id of layersByEntry.sharedKeys(cluster)) {
    const ref = parseInventoryId(id);
    const applying = layersByEntry
      .at(cluster, id)
      .flatMap(({ layer }) => findFlux(cluster, layer) ?? [])
      .filter(({ state }) => state === "ready" || state === "progressing");
    for (const layers of groupBy(applying, ({ object }) => kubeConfigNameOf(object)).values()) {
      if (!ref || layers.length < 2) continue;
      const key = layers.map((layer) => layer.id).join();
      const overlap = found.get(key) ?? { layers, objects: [] };
      overlap.objects.push(ref);
      found.set(key, overlap);
    }
  }
  return [...found.values()];
}
