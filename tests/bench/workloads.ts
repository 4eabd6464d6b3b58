// Deployments with their ReplicaSet and Pods, about as large as real ones are.
import type { Manifest } from "@/tests/support/kube-client";
import { ownedBy, THEN } from "@/tests/support/manifests";

const HASH = "6d4cf56db6";
const isTrue = (type: string, reason?: string) => ({
  type,
  status: "True",
  reason,
  lastTransitionTime: THEN,
});
const owner = (kind: string, name: string) => [
  { apiVersion: "apps/v1", kind, name, uid: name, controller: true },
];

function podSpec(image: string) {
  const probe = { httpGet: { path: "/healthz", port: 8080 }, periodSeconds: 10 };
  const container = {
    name: "main",
    image,
    ports: [{ name: "http", containerPort: 8080 }],
    env: ["LOG_LEVEL", "REGION", "DATABASE_HOST", "CACHE_HOST"].map((name) => ({
      name,
      value: "some-value",
    })),
    resources: { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "256Mi" } },
    livenessProbe: probe,
    readinessProbe: probe,
    volumeMounts: [{ name: "scratch", mountPath: "/tmp" }],
  };
  return { containers: [container], volumes: [{ name: "scratch", emptyDir: {} }] };
}

function podStatus(image: string) {
  const state = { running: { startedAt: THEN } };
  return {
    phase: "Running",
    startTime: THEN,
    conditions: ["Initialized", "Ready", "ContainersReady", "PodScheduled"].map((type) => isTrue(type)),
    containerStatuses: [
      {
        name: "main",
        image,
        imageID: `${image}@sha256:${"d".repeat(64)}`,
        ready: true,
        restartCount: 0,
        state,
      },
    ],
  };
}

/** The status of a Pod whose container is not running. */
export function waitingStatus(reason: string, restartCount = 0, since = THEN) {
  const crashed = { terminated: { exitCode: 1, reason: "Error", startedAt: THEN, finishedAt: THEN } };
  const container = { name: "main", image: "app", imageID: "", ready: false, restartCount };
  return {
    phase: restartCount > 0 ? "Running" : "Pending",
    startTime: since,
    conditions: [isTrue("PodScheduled"), { ...isTrue("Ready", "ContainersNotReady"), status: "False" }].map(
      (condition) => ({ ...condition, lastTransitionTime: since }),
    ),
    containerStatuses: [
      { ...container, state: { waiting: { reason } }, lastState: restartCount > 0 ? crashed : {} },
    ],
  };
}

export const podName = (app: string, index: number) => `${app}-${HASH}-${index}`;

export function workload(namespace: string, name: string, replicas: number): Manifest[] {
  const image = `registry.example.com/${namespace}/${name}:1.4.2`;
  const labels = { app: name, "pod-template-hash": HASH };
  const spec = {
    replicas,
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels }, spec: podSpec(image) },
  };
  const counts = { observedGeneration: 1, replicas, readyReplicas: replicas, availableReplicas: replicas };
  const conditions = [
    isTrue("Available", "MinimumReplicasAvailable"),
    isTrue("Progressing", "NewReplicaSetAvailable"),
  ];
  return [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { namespace, name, generation: 1, labels: ownedBy(`${namespace}/${name}`) },
      spec,
      status: { ...counts, updatedReplicas: replicas, conditions },
    },
    {
      apiVersion: "apps/v1",
      kind: "ReplicaSet",
      metadata: { namespace, name: `${name}-${HASH}`, labels, ownerReferences: owner("Deployment", name) },
      spec,
      status: counts,
    },
    ...Array.from({ length: replicas }, (_, index) => ({
      apiVersion: "v1",
      kind: "Pod",
      metadata: {
        namespace,
        name: podName(name, index),
        labels,
        ownerReferences: owner("ReplicaSet", `${name}-${HASH}`),
      },
      spec: { ...podSpec(image), nodeName: `node-${index}` },
      status: podStatus(image),
    })),
  ];
}
