// Objects that a real API server accepts, healthy unless told otherwise.
import type { Manifest } from "./kube-client";

export const OLD = `main@sha1:${"a".repeat(40)}`;
export const NEW = `main@sha1:${"b".repeat(40)}`;
export const THEN = "2026-03-01T10:00:00Z";

export const KUSTOMIZATION = { apiVersion: "kustomize.toolkit.fluxcd.io/v1", kind: "Kustomization" };
export const EVENT = { apiVersion: "events.k8s.io/v1", kind: "Event" };

interface Parts {
  spec?: object;
  status?: object;
  metadata?: object;
  /** `namespace/name` of the Kustomization that applies it. */
  parent?: string;
}

export function condition(
  type: string,
  status: string,
  reason: string,
  message = "",
  observedGeneration = 1,
) {
  return { type, status, reason, message, observedGeneration, lastTransitionTime: THEN };
}

export const ready = () => condition("Ready", "True", "Succeeded");
export const failing = (reason: string, message: string) => ({
  conditions: [condition("Ready", "False", reason, message)],
});
export const readyStatus = (status: string, reason: string, message: string) => ({
  observedGeneration: 1,
  conditions: [condition("Ready", status, reason, message)],
});

export const buildFailed = (message = "kustomize build failed") => failing("BuildFailed", message);

export function artifact(revision: string) {
  const digest = `sha256:${"0".repeat(64)}`;
  return {
    revision,
    digest,
    lastUpdateTime: THEN,
    path: "artifact.tar.gz",
    url: "http://source.example.com/a",
  };
}

export function ownedBy(place: string, group = "kustomize.toolkit.fluxcd.io") {
  const [namespace, name] = place.split("/");
  return { [`${group}/namespace`]: namespace, [`${group}/name`]: name };
}

function manifest(
  type: string,
  kind: string,
  place: string,
  spec: object,
  status: object,
  parts: Parts,
): Manifest {
  const [namespace, name = ""] = place.split("/");
  const labels = parts.parent ? ownedBy(parts.parent) : undefined;
  return {
    apiVersion: type,
    kind,
    metadata: { namespace, name, generation: 1, labels, ...parts.metadata },
    spec: { interval: "10m", ...spec, ...parts.spec },
    status: { observedGeneration: 1, conditions: [ready()], ...status, ...parts.status },
  };
}

const SOURCE = "source.toolkit.fluxcd.io/v1";

export function gitRepository(place: string, parts: Parts = {}) {
  const spec = { url: `https://git.example.com/${place}`, ref: { branch: "main" } };
  return manifest(SOURCE, "GitRepository", place, spec, { artifact: artifact(OLD) }, parts);
}

/** It reads the GitRepository `repo` in its own namespace. */
export function kustomization(place: string, parts: Parts = {}) {
  const spec = { path: `./${place}`, prune: true, sourceRef: { kind: "GitRepository", name: "repo" } };
  const status = { lastAppliedRevision: OLD, lastAttemptedRevision: OLD };
  return manifest(KUSTOMIZATION.apiVersion, KUSTOMIZATION.kind, place, spec, status, parts);
}

export function helmRepository(place: string, parts: Parts = {}) {
  const status = { artifact: artifact(`sha256:${"c".repeat(64)}`) };
  return manifest(SOURCE, "HelmRepository", place, { url: "https://charts.example.com" }, status, parts);
}

export function helmChart(place: string, parts: Parts = {}) {
  const spec = { chart: "app", sourceRef: { kind: "HelmRepository", name: "charts" } };
  return manifest(SOURCE, "HelmChart", place, spec, { artifact: artifact("1.0.0") }, parts);
}

export function helmHistory(version: number, chartVersion: string, status = "deployed") {
  const digests = { digest: "sha256:1", configDigest: "sha256:2" };
  const times = { firstDeployed: THEN, lastDeployed: THEN };
  return {
    name: "app",
    namespace: "app",
    chartName: "app",
    chartVersion,
    version,
    status,
    ...digests,
    ...times,
  };
}

/** It reads the HelmRepository `charts` in its own namespace. */
export function helmRelease(place: string, parts: Parts = {}) {
  const spec = { chart: { spec: { chart: "app", sourceRef: { kind: "HelmRepository", name: "charts" } } } };
  const status = { lastAttemptedRevision: "1.0.0", history: [helmHistory(1, "1.0.0")] };
  return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", place, spec, status, parts);
}

export const RETRIES_SPENT = {
  conditions: [
    condition("Stalled", "True", "RetriesExceeded", "Failed to upgrade after 3 attempt(s)"),
    condition("Ready", "False", "RollbackSucceeded", "Helm rollback to previous release succeeded"),
    condition("Released", "False", "UpgradeFailed", "Helm upgrade failed: context deadline exceeded"),
  ],
};

export function event(namespace: string, name: string, fields = {}): Manifest {
  return {
    ...EVENT,
    metadata: { namespace, name },
    eventTime: new Date().toISOString().replace("Z", "000Z"),
    type: "Normal",
    reason: "Pulled",
    action: "Pull",
    note: "The image is present",
    regarding: { apiVersion: "v1", kind: "Pod", namespace, name: "web" },
    reportingController: "example.com/tests",
    reportingInstance: "tests",
    ...fields,
  };
}

/** A layer that waits for a StatefulSet. The fix has a manual step in its middle: deleting the Pod. */
export function stuckStatefulSet(namespace: string): Manifest[] {
  const labels = { app: "db" };
  const image = "registry.example.com/db:9";
  const spec = { containers: [{ name: "db", image }] };
  const waiting = { reason: "ImagePullBackOff", message: `${image}: not found` };
  const owner = { apiVersion: "apps/v1", kind: "StatefulSet", name: "db", uid: "db", controller: true };
  const said = `health check failed after 30s: timeout waiting for: [StatefulSet/${namespace}/db status: 'InProgress']`;
  return [
    gitRepository(`${namespace}/repo`),
    kustomization(`${namespace}/data`, { spec: { wait: true }, status: failing("HealthCheckFailed", said) }),
    {
      apiVersion: "apps/v1",
      kind: "StatefulSet",
      metadata: { namespace, name: "db", labels: ownedBy(`${namespace}/data`) },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
      status: { observedGeneration: 1, replicas: 1 },
    },
    {
      apiVersion: "v1",
      kind: "Pod",
      metadata: { namespace, name: "db-0", labels, ownerReferences: [owner] },
      spec,
      status: {
        phase: "Pending",
        containerStatuses: [
          { name: "db", image, imageID: "", ready: false, restartCount: 0, state: { waiting } },
        ],
      },
    },
  ];
}
