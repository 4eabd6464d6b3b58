import { fieldsAt, flagAt, listAt, numberAt, textAt, textMapAt } from "@/lib/base/fields";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import { index, indexWhere } from "@/lib/store/indexes";
import { type Kind, KINDS, type KnownKind } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refOf, refTo } from "@/lib/store/ref";
import { conditionOf } from "./conditions";
import { matchesSelector } from "./selectors";

export const LONG_RUNNING_KINDS: readonly KnownKind[] = [
  KINDS.Deployment,
  KINDS.StatefulSet,
  KINDS.DaemonSet,
];
export const WORKLOAD_KINDS: readonly KnownKind[] = [...LONG_RUNNING_KINDS, KINDS.Job];

export function ownerOf({ metadata: { ownerReferences = [], namespace } }: KubeObject): Ref | undefined {
  const owner = ownerReferences.find(({ controller }) => controller) ?? ownerReferences[0];
  return (
    owner && { apiVersion: owner.apiVersion || undefined, kind: owner.kind, namespace, name: owner.name }
  );
}

/** A dump may leave ReplicaSets out, but their names always begin with their Deployment's. */
export function deploymentBehind(cluster: Cluster, replicaSet: Ref): Ref {
  const object = cluster.find(replicaSet);
  if (object) return ownerOf(object) ?? replicaSet;
  return refTo(KINDS.Deployment, replicaSet.namespace, replicaSet.name.replace(/-[^-]+$/, ""));
}

/** What people deploy and mend: the Deployment, not its ReplicaSet or Pod. An operator's Pod stands for itself. */
export function workloadOf(cluster: Cluster, pod: KubeObject): Ref {
  const owner = ownerOf(pod);
  if (owner?.kind === "ReplicaSet") return deploymentBehind(cluster, owner);
  if (owner) return WORKLOAD_KINDS.some(({ kind }) => kind === owner.kind) ? owner : refOf(pod);
  const selecting = WORKLOAD_KINDS.flatMap((kind) => cluster.listIn(kind, pod.metadata.namespace)).find(
    (workload) => {
      const selector = fieldsAt(workload, "spec", "selector");
      return selector && isShort(workload) && matchesSelector(selector, pod.metadata.labels);
    },
  );
  return refOf(selecting ?? pod);
}

export const wantedReplicas = (workload: KubeObject): number =>
  numberAt(workload, "status", "desiredNumberScheduled") ?? numberAt(workload, "spec", "replicas") ?? 1;

export const readyReplicas = (workload: KubeObject): number =>
  numberAt(workload, "status", "readyReplicas") ??
  numberAt(workload, "status", "numberReady") ??
  numberAt(workload, "status", "availableReplicas") ??
  0;

export const hasStatus = (object: KubeObject): boolean =>
  Object.keys(fieldsAt(object, "status") ?? {}).length > 0;

/** Whether a workload has fewer working Pods than it should, by its own account. */
export const isShort = derived((workload: KubeObject): boolean => {
  if (!hasStatus(workload) || workload.metadata.deletionTimestamp) return false;
  if (workload.kind === "Job")
    return conditionOf(workload, "Complete")?.status !== "True" && !flagAt(workload, "spec", "suspend");
  return (
    readyReplicas(workload) < wantedReplicas(workload) ||
    (numberAt(workload, "status", "unavailableReplicas") ?? 0) > 0 ||
    conditionOf(workload, "Progressing")?.status === "False" ||
    conditionOf(workload, "ReplicaFailure")?.status === "True"
  );
});

export const shortWorkloads = indexWhere(WORKLOAD_KINDS, isShort);

const DERIVED = new Set(
  [KINDS.Pod, KINDS.ReplicaSet, KINDS.Event, KINDS.EndpointSlice, KINDS.Lease].map(({ id }) => id),
);

/** Objects of the other kinds are made by controllers, which copy the labels of what was applied. */
export const isAuthored = ({ id }: Kind): boolean => !DERIVED.has(id);

export const isDown = (workload: KubeObject): boolean =>
  wantedReplicas(workload) === 0 || (hasStatus(workload) && readyReplicas(workload) === 0);

export function lacksAddress(service: KubeObject): boolean {
  const balancer = fieldsAt(service, "status", "loadBalancer");
  return (
    textAt(service, "spec", "type") === "LoadBalancer" &&
    balancer !== undefined &&
    listAt(balancer, "ingress").length === 0
  );
}

const labelKey = (namespace: string | undefined, [name, value]: [string, string]): string =>
  `${namespace} ${name}=${value}`;

const podsByLabel = index(
  [KINDS.Pod],
  (pod) => [pod],
  ({ metadata: { namespace, labels = {} } }) => Object.entries(labels).map((one) => labelKey(namespace, one)),
);

// Up to here, looking at each Pod of a namespace costs less than keeping all Pods by their labels.
const FEW_PODS = 200;

/** The Pods that a `LabelSelector` picks. */
export function podsMatching(
  cluster: Cluster,
  namespace: string | undefined,
  selector: unknown,
): KubeObject[] {
  const wanted = Object.entries(textMapAt(selector, "matchLabels"));
  const isCrowded = cluster.holdsMoreThan(FEW_PODS, KINDS.Pod, namespace);
  const [fewest = cluster.listIn(KINDS.Pod, namespace)] = (isCrowded ? wanted : [])
    .map((label) => podsByLabel.at(cluster, labelKey(namespace, label)))
    .sort((left, right) => left.length - right.length);
  return fewest.filter(({ metadata }) => matchesSelector(selector, metadata.labels));
}

export function podsOf(cluster: Cluster, workload: KubeObject): KubeObject[] {
  const selector = fieldsAt(workload, "spec", "selector");
  const isLabelSelector = selector && ("matchLabels" in selector || "matchExpressions" in selector);
  return isLabelSelector ? podsMatching(cluster, workload.metadata.namespace, selector) : [];
}
