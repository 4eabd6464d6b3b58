import { listAt, textAt } from "@/lib/base/fields";
import type { KubeObject } from "@/lib/store/object";

/** Of a Pod, or of something with a Pod template: each container's image, by the container's name. */
export function imagesOf(object: KubeObject): Map<string | undefined, string | undefined> {
  const path = object.kind === "Pod" ? ["spec"] : ["spec", "template", "spec"];
  const containers = listAt(object, ...path, "containers");
  return new Map(containers.map((container) => [textAt(container, "name"), textAt(container, "image")]));
}
