import { flagAt, listAt, textAt } from "@/lib/base/fields";
import { listInWords } from "@/lib/base/words";
import type { Cluster } from "@/lib/store/cluster";
import { apiVersionOf, isBuiltInGroup, type Kind, kindOf, KINDS, knownKindOf } from "@/lib/store/kinds";
import { definitionOf } from "./operators";

const BUILT_IN: Record<string, string> = {
  v1: "Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount",
  "apps/v1": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
  "batch/v1": "CronJob Job",
  "policy/v1": "Eviction PodDisruptionBudget",
  "autoscaling/v2": "HorizontalPodAutoscaler",
  "autoscaling/v1": "HorizontalPodAutoscaler",
  "admissionregistration.k8s.io/v1":
    "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration",
  "apiextensions.k8s.io/v1": "CustomResourceDefinition",
  "apiregistration.k8s.io/v1": "APIService",
  "certificates.k8s.io/v1": "CertificateSigningRequest ClusterTrustBundle PodCertificateRequest",
  "coordination.k8s.io/v1": "Lease",
  "discovery.k8s.io/v1": "EndpointSlice",
  "events.k8s.io/v1": "Event",
  "flowcontrol.apiserver.k8s.io/v1": "FlowSchema PriorityLevelConfiguration",
  "networking.k8s.io/v1": "IPAddress Ingress IngressClass NetworkPolicy ServiceCIDR",
  "node.k8s.io/v1": "RuntimeClass",
  "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
  "resource.k8s.io/v1": "DeviceClass DeviceTaintRule ResourceClaim ResourceClaimTemplate ResourceSlice",
  "scheduling.k8s.io/v1": "PriorityClass",
  "storage.k8s.io/v1":
    "CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment VolumeAttributesClass",
};

interface Type {
  apiVersion: string;
  kind: string;
}

const BUILT_IN_TYPES = Object.entries(BUILT_IN).flatMap(([apiVersion, kinds]) =>
  kinds.split(" ").map((kind): Type => ({ apiVersion, kind })),
);

/** Kubernetes 1.26 had removed all of these. */
const REMOVED =
  /^(?:extensions|apps|batch|policy|autoscaling|(?:rbac\.authorization|apiextensions|apiregistration|discovery|events|node)\.k8s\.io)\/v\d(?:alpha|beta)\d$|^networking\.k8s\.io\/v1beta1 Ingress/;

export interface Serving {
  /** `no-such-type`: no CRD could help. `no-such-version`: the CRD serves others. */
  state: "served" | "no-such-type" | "no-such-version" | "no-definition" | "unknown";
  /** Why the API server refuses it, or may. */
  why?: string;
}

const lettersOf = (kind: string): string => kind.normalize("NFKC").toLowerCase().replace(/\W/g, "");
const sorted = (kind: string): string => [...lettersOf(kind)].sort().join("");
const refusal = (served: string, { apiVersion, kind }: Type): string =>
  `The API server serves ${served}, and refuses ${apiVersion} ${kind}.`;

function builtInServing(type: Type, isDiscovered: boolean): Serving {
  const { apiVersion, kind } = type;
  if (BUILT_IN_TYPES.some((one) => one.apiVersion === apiVersion && one.kind === kind))
    return { state: "served" };
  const meant = BUILT_IN_TYPES.find((one) => sorted(one.kind) === sorted(kind));
  const isRemoved = REMOVED.test(apiVersion) || REMOVED.test(`${apiVersion} ${kind}`);
  if (/v\d+(?:alpha|beta)\d+$/.test(apiVersion) && !isRemoved) {
    const why = `The API server may not serve ${apiVersion}: most alpha and beta versions are removed, or off by default.`;
    return { state: "unknown", why };
  }
  if (meant) return { state: "no-such-type", why: refusal(`${meant.apiVersion} ${meant.kind}`, type) };
  // A later Kubernetes may have more kinds than the table.
  return isDiscovered
    ? { state: "served" }
    : { state: "no-such-type", why: `Kubernetes has no kind ${kind} in ${apiVersion}.` };
}

/** Whether anything provides a type: Kubernetes itself, a CRD or an aggregated API. `discovered`: what a live cluster lists. */
export function servingOf(cluster: Cluster, type: Type, discovered?: readonly Kind[]): Serving {
  const kind = kindOf(type);
  const isDiscovered = discovered?.some(({ id }) => id === kind.id) ?? false;
  if (isBuiltInGroup(kind.group)) return builtInServing(type, isDiscovered);
  const definition = definitionOf(cluster, kind);
  if (definition) {
    const served = listAt(definition, "spec", "versions")
      .filter((entry) => flagAt(entry, "served") !== false)
      .map((entry) => apiVersionOf({ group: kind.group, version: textAt(entry, "name") ?? "" }));
    return served.length === 0 || served.includes(type.apiVersion)
      ? { state: "served" }
      : { state: "no-such-version", why: refusal(`this kind as ${listInWords(served)}`, type) };
  }
  if (isDiscovered || cluster.count(kind) > 0) return { state: "served" };
  const isAggregated = cluster
    .list(KINDS.APIService)
    .some(
      (service) =>
        textAt(service, "spec", "group") === kind.group && textAt(service, "spec", "service", "name"),
    );
  // A dump of some CRDs lacks the others. One that has Flux's own is taken to have them all.
  const seesAll =
    discovered !== undefined ||
    (cluster.isComplete(KINDS.CustomResourceDefinition) && definitionOf(cluster, KINDS.Kustomization));
  const mayExist = knownKindOf(type) && !discovered && cluster.statusOf(kind).state !== "not-installed";
  return !seesAll || isAggregated || mayExist || kind.group.endsWith(".openshift.io")
    ? { state: "unknown" }
    : { state: "no-definition", why: `No CRD defines ${kind.id}, so the API server refuses it.` };
}
