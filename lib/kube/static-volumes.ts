import { textAt, textsAt, valueAt } from "@/lib/base/fields";
import { compareText, listInWords } from "@/lib/base/words";
import type { Cluster } from "@/lib/store/cluster";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { classNameOf, storageClassOf, volumeOf } from "./claims";
import { matchesSelector } from "./selectors";
import { describeSelector } from "./webhooks/selector";

// Why a claim does not bind to a PersistentVolume that was made by hand. No Event says which requirement is unmet.

export interface Misfit {
  field:
    "released" | "claimRef" | "storageClassName" | "selector" | "capacity" | "accessModes" | "volumeMode";
  /** Completes "PersistentVolume data …". */
  says: string;
}

export function bytesIn(quantity: unknown): number {
  const [, amount, prefix = "", binary] = /^([\d.]+)(?:([kKMGTPE])(i)?)?$/.exec(String(quantity)) ?? [];
  return Number(amount) * (binary ? 1024 : 1000) ** (prefix ? "KMGTPE".indexOf(prefix.toUpperCase()) + 1 : 0);
}

function isReservedFor(claim: KubeObject, volume: KubeObject): boolean {
  const [name, namespace] = ["name", "namespace"].map((field) => textAt(volume, "spec", "claimRef", field));
  return name === claim.metadata.name && namespace === claim.metadata.namespace;
}

function misfitsOf(claim: KubeObject, volume: KubeObject): Misfit[] {
  const holder = textAt(volume, "spec", "claimRef", "name");
  const isReleased = textAt(volume, "status", "phase") === "Released";
  const [hasClass, wantsClass] = [volume, claim].map((one) => classNameOf(one) ?? '""');
  const [hasMode, wantsMode = "Filesystem"] = [volume, claim].map((one) => textAt(one, "spec", "volumeMode"));
  const size = valueAt(volume, "spec", "capacity", "storage");
  const request = valueAt(claim, "spec", "resources", "requests", "storage");
  const modes = textsAt(volume, "spec", "accessModes");
  const lacking = textsAt(claim, "spec", "accessModes").filter((mode) => !modes.includes(mode));
  // A claim that names its volume is bound whatever the labels are.
  const selector = textAt(claim, "spec", "volumeName") ? undefined : valueAt(claim, "spec", "selector");
  const checks: [Misfit["field"], boolean, string][] = [
    ["released", isReleased, "is Released: its claimRef still names a claim that was deleted"],
    [
      "claimRef",
      !isReleased && holder !== undefined && !isReservedFor(claim, volume),
      `is taken by the claim ${textAt(volume, "spec", "claimRef", "namespace")}/${holder}`,
    ],
    ["storageClassName", hasClass !== wantsClass, `has storage class ${hasClass}, not ${wantsClass}`],
    [
      "selector",
      !matchesSelector(selector, volume.metadata.labels),
      `has labels that do not match the claim's selector (${describeSelector(selector)})`,
    ],
    ["capacity", bytesIn(size) < bytesIn(request), `holds ${String(size)}, less than ${String(request)}`],
    ["accessModes", modes.length > 0 && lacking.length > 0, `lacks the access mode ${listInWords(lacking)}`],
    ["volumeMode", (hasMode ?? wantsMode) !== wantsMode, `has volumeMode ${hasMode}, not ${wantsMode}`],
  ];
  return checks.flatMap(([field, fails, says]) => (fails ? { field, says } : []));
}

/** No provisioner makes a volume for such a claim. */
export function needsExistingVolume(cluster: Cluster, claim: KubeObject): boolean {
  return (
    !classNameOf(claim) ||
    Boolean(textAt(claim, "spec", "volumeName")) ||
    describeSelector(valueAt(claim, "spec", "selector")) !== undefined ||
    textAt(storageClassOf(cluster, claim), "provisioner") === "kubernetes.io/no-provisioner"
  );
}

function candidatesFor(cluster: Cluster, claim: KubeObject): KubeObject[] {
  if (textAt(claim, "spec", "volumeName")) return [volumeOf(cluster, claim) ?? []].flat();
  // A class of hand-made volumes needs no StorageClass object.
  const isStatic =
    needsExistingVolume(cluster, claim) ||
    (cluster.isComplete(KINDS.StorageClass) && !storageClassOf(cluster, claim));
  const selector = valueAt(claim, "spec", "selector");
  const isMeant = (volume: KubeObject): boolean =>
    isReservedFor(claim, volume) ||
    (!textAt(volume, "spec", "claimRef", "name") &&
      (classNameOf(volume) === classNameOf(claim) ||
        volume.metadata.name === claim.metadata.name ||
        (describeSelector(selector) !== undefined && matchesSelector(selector, volume.metadata.labels))));
  return isStatic ? cluster.list(KINDS.PersistentVolume).filter(isMeant) : [];
}

/** The volume that comes closest to an unbound claim. Undefined if none is meant for it, or if one fits. */
export function nearestVolume(
  cluster: Cluster,
  claim: KubeObject,
): { volume: KubeObject; misfits: Misfit[] } | undefined {
  const [nearest] = candidatesFor(cluster, claim)
    .map((volume) => ({ volume, misfits: misfitsOf(claim, volume) }))
    .sort(
      (left, right) =>
        left.misfits.length - right.misfits.length ||
        compareText(left.volume.metadata.name, right.volume.metadata.name),
    );
  return nearest?.misfits.length ? nearest : undefined;
}
