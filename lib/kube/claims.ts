import { textAt } from "@/lib/base/fields";
import type { Cluster } from "@/lib/store/cluster";
import { indexWhere } from "@/lib/store/indexes";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refOf, refTo } from "@/lib/store/ref";
import { eventsAbout } from "./events";
import { claimsOf, type PodProblem } from "./pods";

export const isUnbound = (claim: KubeObject): boolean =>
  /^(?:Pending|Lost)$/.test(textAt(claim, "status", "phase") ?? "") && !claim.metadata.deletionTimestamp;

export const unboundClaims = indexWhere([KINDS.PersistentVolumeClaim], isUnbound);

export const classNameOf = (claim: KubeObject): string | undefined =>
  textAt(claim, "spec", "storageClassName") || undefined;

export function complaintAbout(cluster: Cluster, claim: KubeObject): string | undefined {
  const events = eventsAbout(cluster, refOf(claim));
  return (events.find(({ type }) => type === "Warning") ?? events[0])?.message;
}

/** The StorageClass that a claim names, if there is none of that name. */
export function missingClassOf(cluster: Cluster, claim: KubeObject): Ref | undefined {
  const name = classNameOf(claim);
  if (!name) return undefined;
  const ref = refTo(KINDS.StorageClass, undefined, name);
  const presence = cluster.presenceOf(ref);
  const reported =
    presence !== "present" && /storageclass.{0,300} not found/.test(complaintAbout(cluster, claim) ?? "");
  return presence === "absent" || reported ? ref : undefined;
}

/** Such a claim is meant to be Pending until a Pod that mounts it has been given a node. */
export function awaitsConsumer(cluster: Cluster, claim: KubeObject): boolean {
  const complaint = complaintAbout(cluster, claim);
  if (complaint) return /waiting for (?:first consumer|pod \S+ to be scheduled)/.test(complaint);
  return textAt(storageClassOf(cluster, claim), "volumeBindingMode") === "WaitForFirstConsumer";
}

export const storageClassOf = (cluster: Cluster, claim: KubeObject): KubeObject | undefined =>
  cluster.get(KINDS.StorageClass, undefined, classNameOf(claim) ?? "");

export const volumeOf = (cluster: Cluster, claim: KubeObject): KubeObject | undefined =>
  cluster.get(KINDS.PersistentVolume, undefined, textAt(claim, "spec", "volumeName") ?? "");

export function driverOf(cluster: Cluster, claim: KubeObject): string | undefined {
  return (
    textAt(volumeOf(cluster, claim), "spec", "csi", "driver") ??
    claim.metadata.annotations?.["volume.kubernetes.io/storage-provisioner"] ??
    textAt(storageClassOf(cluster, claim), "provisioner") ??
    /external provisioner ["']([\w./-]+)/.exec(complaintAbout(cluster, claim) ?? "")?.[1]
  );
}

/** Whether it is up to the storage driver, which has not answered or has failed. */
export const awaitsDriver = (cluster: Cluster, claim: KubeObject): boolean =>
  /waiting for a volume to be created|failed to provision|is provisioning volume/i.test(
    complaintAbout(cluster, claim) ?? "",
  );

export const hasProvisioningError = (cluster: Cluster, claim: KubeObject): boolean =>
  eventsAbout(cluster, refOf(claim)).some(({ type }) => type === "Warning");

/** The scheduler also leaves a claim Pending when it is the Pod that fits nowhere. */
export function blockingClaim(cluster: Cluster, { pod, type, said }: PodProblem): KubeObject | undefined {
  if (type !== "unscheduled" && type !== "starting") return undefined;
  return claimsOf(pod)
    .flatMap((name) => cluster.get(KINDS.PersistentVolumeClaim, pod.metadata.namespace, name) ?? [])
    .find(
      (claim) =>
        isUnbound(claim) && (/unbound|volumes? to bind/i.test(said) || !awaitsConsumer(cluster, claim)),
    );
}
