import { fieldsAt, flagAt, isEqual, listAt, textAt, valueAt } from "@/lib/base/fields";
import { bytesIn } from "@/lib/kube/static-volumes";
import { ingest } from "@/lib/store/ingest";
import { isKind, kindOf, KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { isContained } from "./difference";
import type { Build, Desired } from "./proposal";
import { awaitsVariable } from "./variables";

/** Those that the store keeps. Only the API server's dry-run knows them all. */
const IMMUTABLE: Record<string, string[]> = {
  [KINDS.Deployment.id]: ["spec.selector"],
  [KINDS.DaemonSet.id]: ["spec.selector"],
  [KINDS.StatefulSet.id]: ["spec.selector", "spec.podManagementPolicy", "spec.volumeClaimTemplates"],
  [KINDS.Job.id]: ["spec.template.spec.containers"],
  [KINDS.PersistentVolumeClaim.id]: [
    "spec.storageClassName",
    "spec.accessModes",
    "spec.volumeMode",
    "spec.volumeName",
  ],
  [KINDS.PersistentVolume.id]: ["spec.csi", "spec.volumeMode"],
  [KINDS.StorageClass.id]: ["provisioner", "reclaimPolicy", "volumeBindingMode"],
  [KINDS.PriorityClass.id]: ["value"],
  [KINDS.IngressClass.id]: ["spec.controller"],
  [KINDS.RoleBinding.id]: ["roleRef"],
  [KINDS.ClusterRoleBinding.id]: ["roleRef"],
  [KINDS.CustomResourceDefinition.id]: ["spec.scope"],
};

/** Whether an update of it can be refused, or turn into a reinstall, for what the live object holds. */
export const hasFixedFields = (manifest: KubeObject): boolean =>
  kindOf(manifest).id in IMMUTABLE || isKind(manifest, KINDS.HelmRelease);

/** A mutating webhook may have added a container, or put a mirror before an image's name. */
function hasOtherImage(given: unknown, live: unknown): boolean {
  const imageOf = (container: unknown): string | undefined => textAt(container, "image")?.split("/").at(-1);
  return listAt(given).some((container) => {
    const standing = listAt(live).find((one) => textAt(one, "name") === textAt(container, "name"));
    return (
      !imageOf(standing)?.startsWith(`${imageOf(container)}@`) && imageOf(standing) !== imageOf(container)
    );
  });
}

function isAltered(path: string, given: unknown, live: unknown): boolean {
  if (path.endsWith("containers")) return hasOtherImage(given, live);
  if (path === "spec.selector")
    return (
      !isEqual(fieldsAt(given, "matchLabels") ?? {}, fieldsAt(live, "matchLabels") ?? {}) ||
      !isContained(given, live, () => false)
    );
  return !isContained(given, live, () => false);
}

function shrinks(manifest: KubeObject, live: KubeObject): boolean {
  const asked = bytesIn(valueAt(manifest, "spec", "resources", "requests", "storage"));
  return (
    asked < bytesIn(valueAt(live, "spec", "resources", "requests", "storage")) &&
    asked <= bytesIn(valueAt(live, "status", "capacity", "storage"))
  );
}

/** Why the API server will call an update invalid, in its words. */
export function immutableChangeIn(
  { next }: Build,
  { manifest, live, skippedFor }: Desired,
): string | undefined {
  const paths = live && !skippedFor ? IMMUTABLE[kindOf(manifest).id] : undefined;
  if (!live || !paths) return undefined;
  const trimmed = ingest(manifest);
  const altered = paths.find((path) => {
    const [given, standing] = [trimmed, live].map((object) => valueAt(object, ...path.split(".")));
    return (
      given !== undefined &&
      standing !== undefined &&
      !awaitsVariable(next, given) &&
      isAltered(path, given, standing)
    );
  });
  const invalid = `${manifest.kind} "${manifest.metadata.name}" is invalid`;
  if (altered) return `${invalid}: ${altered}: field is immutable`;
  return manifest.kind === "PersistentVolumeClaim" && shrinks(manifest, live)
    ? `${invalid}: spec.resources.requests.storage: Forbidden: field can not be less than status.capacity`
    : undefined;
}

const FORCE = `${KINDS.Kustomization.group}/force`;

/** Whether the controller answers an invalid update by deleting the object. No guard stops that. */
export function isForced({ next }: Build, { manifest, live }: Desired): boolean {
  const marks = [manifest, live].flatMap((object) => [object?.metadata.labels, object?.metadata.annotations]);
  return (
    flagAt(next, "spec", "force") === true || marks.some((one) => one?.[FORCE]?.toLowerCase() === "enabled")
  );
}
