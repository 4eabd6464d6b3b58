// Small, valid objects for a real API server.
import type { Manifest } from "./kube-client";

export const KUSTOMIZATION = { apiVersion: "kustomize.toolkit.fluxcd.io/v1", kind: "Kustomization" };
export const EVENT = { apiVersion: "events.k8s.io/v1", kind: "Event" };

const now = () => new Date().toISOString();

export function readyStatus(status: "True" | "False", reason: string, message: string) {
  return {
    observedGeneration: 1,
    conditions: [
      { type: "Ready", status, reason, message, observedGeneration: 1, lastTransitionTime: now() },
    ],
  };
}

export const applied = () =>
  readyStatus("True", "ReconciliationSucceeded", "Applied revision: main@sha1:1111111");
export const buildFailed = (message = "kustomize build failed") =>
  readyStatus("False", "BuildFailed", message);

export function gitRepository(namespace: string, name = "fleet"): Manifest {
  return {
    apiVersion: "source.toolkit.fluxcd.io/v1",
    kind: "GitRepository",
    metadata: { namespace, name },
    spec: { interval: "1m", url: "https://git.example.com/fleet" },
    status: readyStatus("True", "Succeeded", "stored artifact for revision 'main@sha1:1111111'"),
  };
}

export function kustomization(
  namespace: string,
  name: string,
  status: object = applied(),
  spec = {},
): Manifest {
  return {
    ...KUSTOMIZATION,
    metadata: { namespace, name },
    spec: { interval: "10m", prune: true, sourceRef: { kind: "GitRepository", name: "fleet" }, ...spec },
    status,
  };
}

export function event(namespace: string, name: string, fields = {}): Manifest {
  return {
    ...EVENT,
    metadata: { namespace, name },
    eventTime: now().replace("Z", "000Z"),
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
