import { textAt } from "@/lib/base/fields";
import { owningRelease } from "@/lib/flux/links";
import { driverOf, storageClassOf, volumeOf } from "@/lib/kube/claims";
import { isCustomKind, isUnwell, signsOf, unwellCustomObjects } from "@/lib/kube/complaints";
import { productWords } from "@/lib/kube/operators";
import { isDown } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import { indexBy } from "@/lib/store/indexes";
import { groupOf } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refOf, sameRef } from "@/lib/store/ref";
import type { Scene } from "@/lib/triage/scene";
import { awaits, probablyHeld, type Signal } from "@/lib/triage/signals";
import { type UnreadyWorkload, unreadyWorkloads } from "@/lib/triage/workloads/unready";
import { followObject } from "./objects";

// From a claim to what provides its volume.

const customObjectsByName = indexBy(isCustomKind, (object) =>
  isUnwell(object) ? object.metadata.name : undefined,
);

/** Drivers that keep an object for each volume name it as the PersistentVolume or its handle. */
function driversVolumes(cluster: Cluster, claim: KubeObject): KubeObject[] {
  const names = [
    textAt(claim, "spec", "volumeName") ?? `pvc-${claim.metadata.uid}`,
    textAt(volumeOf(cluster, claim), "spec", "csi", "volumeHandle"),
  ];
  return [...new Set(names)].flatMap((name) => (name ? customObjectsByName.at(cluster, name) : []));
}

function driversWorkloads(scene: Scene, claim: KubeObject, driver: string): Ref[] {
  const storageClass = storageClassOf(scene.cluster, claim);
  const release = storageClass && owningRelease(storageClass);
  const words = productWords(driver);
  const isDrivers = ({ ref, layer }: UnreadyWorkload): boolean =>
    (release !== undefined && layer !== undefined && sameRef(release, layer)) ||
    (/csi|provisioner|driver|manager|plugin/.test(ref.name) &&
      words.some((word) => `${ref.namespace}/${ref.name}`.includes(word)));
  return unreadyWorkloads(scene)
    .filter(
      (one) =>
        isDrivers(one) &&
        one.overdue &&
        one.object &&
        one.holds.length === 0 &&
        (isDown(one.object) || (one.ref.kind === "DaemonSet" && one.fault.role !== "fallback")),
    )
    .map(({ ref }) => ref);
}

/** Holds a claim that gets no volume, or a workload that cannot mount one, by the driver's own objects or workloads. */
export function heldByStorage(scene: Scene, victim: Ref, claim: KubeObject, said: string): Signal[] {
  const { cluster } = scene;
  const volumes = driversVolumes(cluster, claim);
  const driver = driverOf(cluster, claim) ?? "";
  const words = productWords(driver);
  const systems = unwellCustomObjects(cluster).filter(
    (object) =>
      object.kind.endsWith("Cluster") &&
      signsOf(object)[0]?.isError &&
      productWords(groupOf(object.apiVersion)).some((word) => words.includes(word)),
  );
  const text = `${said}\nGoing by its name or release, the next object belongs to the storage driver${driver && ` ${driver}`}.`;
  return [
    ...volumes.map((volume) => awaits(victim, refOf(volume), said)),
    ...[...systems.map(refOf), ...driversWorkloads(scene, claim, driver)].map((by) =>
      probablyHeld(victim, by, text),
    ),
    ...[...volumes, ...systems].flatMap((object) => followObject(scene, object, true).signals),
  ];
}
