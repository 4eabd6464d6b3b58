import type { Ref } from "./object";

export interface Kind {
  /** `Kind.group`, or the bare kind in the core group. */
  readonly id: string;
  readonly group: string;
  readonly kind: string;
}

export interface KnownKind extends Kind {
  readonly plural: string;
  readonly namespaced: boolean;
  /** The version whose fields Sluice reads. Others are used only when the server does not serve this one. */
  readonly version: string;
  /** Sluice asks the API server for no more than the metadata of this kind. */
  readonly metadataOnly: boolean;
}

export function kindNamed(group: string, kind: string): Kind {
  return { id: group ? `${kind}.${group}` : kind, group, kind };
}

// Few are in use, and each is asked for all the time.
const groups = new Map<string, string>();
const MOST_GROUPS = 5000;

export function groupOf(apiVersion: string): string {
  let group = groups.get(apiVersion);
  if (group !== undefined) return group;
  if (groups.size >= MOST_GROUPS) groups.clear();
  group = apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));
  groups.set(apiVersion, group);
  return group;
}

export function kindOf(object: { apiVersion: string; kind: string }): Kind {
  return kindNamed(groupOf(object.apiVersion), object.kind);
}

export function isKind(object: { apiVersion: string; kind: string }, kind: Kind): boolean {
  return object.kind === kind.kind && groupOf(object.apiVersion) === kind.group;
}

export function apiVersionOf({ group, version }: { group: string; version: string }): string {
  return group ? `${group}/${version}` : version;
}

function known(
  apiVersion: string,
  kind: string,
  plural: string,
  ...traits: ("cluster" | "metadata")[]
): KnownKind {
  return {
    plural,
    ...kindNamed(groupOf(apiVersion), kind),
    version: apiVersion.slice(apiVersion.indexOf("/") + 1),
    namespaced: !traits.includes("cluster"),
    metadataOnly: traits.includes("metadata"),
  };
}

const SOURCE = "source.toolkit.fluxcd.io/v1";
const IMAGE = "image.toolkit.fluxcd.io/v1";
const FLUX_OPERATOR = "fluxcd.controlplane.io/v1";
const ADMISSION = "admissionregistration.k8s.io/v1";
const RBAC = "rbac.authorization.k8s.io/v1";
const TENANCY = "tenantoperator.stakater.com";

/** Every kind that Sluice watches with its own account, apart from those that an Orkestra Katalog names. */
export const KINDS = {
  Kustomization: known("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "kustomizations"),
  HelmRelease: known("helm.toolkit.fluxcd.io/v2", "HelmRelease", "helmreleases"),
  GitRepository: known(SOURCE, "GitRepository", "gitrepositories"),
  OCIRepository: known(SOURCE, "OCIRepository", "ocirepositories"),
  Bucket: known(SOURCE, "Bucket", "buckets"),
  HelmRepository: known(SOURCE, "HelmRepository", "helmrepositories"),
  HelmChart: known(SOURCE, "HelmChart", "helmcharts"),
  ExternalArtifact: known(SOURCE, "ExternalArtifact", "externalartifacts"),
  ArtifactGenerator: known("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "artifactgenerators"),
  ImageRepository: known(IMAGE, "ImageRepository", "imagerepositories"),
  ImagePolicy: known(IMAGE, "ImagePolicy", "imagepolicies"),
  ImageUpdateAutomation: known(IMAGE, "ImageUpdateAutomation", "imageupdateautomations"),
  Receiver: known("notification.toolkit.fluxcd.io/v1", "Receiver", "receivers"),
  FluxInstance: known(FLUX_OPERATOR, "FluxInstance", "fluxinstances"),
  ResourceSet: known(FLUX_OPERATOR, "ResourceSet", "resourcesets"),
  ResourceSetInputProvider: known(FLUX_OPERATOR, "ResourceSetInputProvider", "resourcesetinputproviders"),

  Tenant: known(`${TENANCY}/v1beta3`, "Tenant", "tenants", "cluster"),
  Quota: known(`${TENANCY}/v1beta1`, "Quota", "quotas", "cluster"),
  IntegrationConfig: known(`${TENANCY}/v1beta1`, "IntegrationConfig", "integrationconfigs"),
  ValidatingWebhookConfiguration: known(
    ADMISSION,
    "ValidatingWebhookConfiguration",
    "validatingwebhookconfigurations",
    "cluster",
  ),
  MutatingWebhookConfiguration: known(
    ADMISSION,
    "MutatingWebhookConfiguration",
    "mutatingwebhookconfigurations",
    "cluster",
  ),

  Deployment: known("apps/v1", "Deployment", "deployments"),
  ReplicaSet: known("apps/v1", "ReplicaSet", "replicasets"),
  StatefulSet: known("apps/v1", "StatefulSet", "statefulsets"),
  DaemonSet: known("apps/v1", "DaemonSet", "daemonsets"),
  Job: known("batch/v1", "Job", "jobs"),
  Pod: known("v1", "Pod", "pods"),
  PersistentVolumeClaim: known("v1", "PersistentVolumeClaim", "persistentvolumeclaims"),
  PersistentVolume: known("v1", "PersistentVolume", "persistentvolumes", "cluster"),
  StorageClass: known("storage.k8s.io/v1", "StorageClass", "storageclasses", "cluster"),
  Service: known("v1", "Service", "services"),
  EndpointSlice: known("discovery.k8s.io/v1", "EndpointSlice", "endpointslices"),
  IngressClass: known("networking.k8s.io/v1", "IngressClass", "ingressclasses", "cluster"),
  PriorityClass: known("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", "cluster"),
  NetworkPolicy: known("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies"),

  HorizontalPodAutoscaler: known("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers"),

  Node: known("v1", "Node", "nodes", "cluster"),
  APIService: known("apiregistration.k8s.io/v1", "APIService", "apiservices", "cluster"),
  Namespace: known("v1", "Namespace", "namespaces", "cluster"),
  Event: known("events.k8s.io/v1", "Event", "events"),
  Lease: known("coordination.k8s.io/v1", "Lease", "leases"),
  CustomResourceDefinition: known(
    "apiextensions.k8s.io/v1",
    "CustomResourceDefinition",
    "customresourcedefinitions",
    "cluster",
  ),
  ConfigMap: known("v1", "ConfigMap", "configmaps", "metadata"),
  ServiceAccount: known("v1", "ServiceAccount", "serviceaccounts", "metadata"),
  RoleBinding: known(RBAC, "RoleBinding", "rolebindings"),
  ClusterRoleBinding: known(RBAC, "ClusterRoleBinding", "clusterrolebindings", "cluster"),
} as const;

export const KNOWN_KINDS: readonly KnownKind[] = Object.values(KINDS);

const knownByName = new Map(KNOWN_KINDS.map((kind) => [kind.kind, kind]));

export type KindRef = Pick<Ref, "apiVersion" | "group" | "kind">;

/** The group that a reference names. Without one, a kind that Sluice knows has its own. */
export function groupOfRef({ apiVersion, group, kind }: KindRef): string | undefined {
  return apiVersion === undefined ? (group ?? knownByName.get(kind)?.group) : groupOf(apiVersion);
}

export function knownKindOf(ref: KindRef): KnownKind | undefined {
  const candidate = knownByName.get(ref.kind);
  return candidate?.group === groupOfRef(ref) ? candidate : undefined;
}

/** `NetworkPolicies`. In lower case, it is the likeliest name of the kind's resource. */
export function pluralOf(kind: string): string {
  if (/^endpoints$/i.test(kind)) return kind;
  return /(?:s|x|ch|sh)$/i.test(kind) ? `${kind}es` : `${kind.replace(/(?<![aeiou])y$/, "ie")}s`;
}

/** What the CRD of a kind may be called, likeliest first. Authors choose their plurals. */
export function possibleCrdNames({ kind, group }: Pick<Kind, "kind" | "group">): string[] {
  const word = kind.toLowerCase();
  const plurals = [pluralOf(word), word, `${word}s`, `${word}es`, word.replace(/y$/, "ies")];
  return [...new Set(plurals)].map((plural) => `${plural}.${group}`);
}

const BUILT_IN_GROUP =
  /^(?:|apps|batch|policy|extensions|autoscaling|(?:networking|rbac\.authorization|storage|scheduling|node|discovery|coordination|certificates|events|admissionregistration|apiextensions|apiregistration|flowcontrol\.apiserver|resource)\.k8s\.io)$/;

/** Whether the API server itself serves the group, with no CRD. */
export const isBuiltInGroup = (group: string): boolean => BUILT_IN_GROUP.test(group);
