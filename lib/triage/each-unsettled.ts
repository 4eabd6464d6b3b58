import { unsettledObjects } from "@/lib/flux/failure";
import type { FluxObject } from "@/lib/flux/model";
import { derivedEach } from "@/lib/store/each";
import { inspectEach, type Rule } from "./rule";
import type { Scene } from "./scene";
import type { Signal } from "./signals";

/** A rule about each Flux object that is not plainly Ready. An object is looked at again only when it must be. */
export function eachUnsettled(inspect: (scene: Scene, flux: FluxObject) => readonly Signal[]): Rule {
  return derivedEach(
    ({ cluster }: Scene) => unsettledObjects(cluster),
    (scene, flux) => inspectEach([flux], () => inspect(scene, flux)),
  );
}
