// Why a team's chain of Kustomizations fails.
import type { Manifest } from "@/tests/support/kube-client";
import { failing, KUSTOMIZATION, RETRIES_SPENT } from "@/tests/support/manifests";
import type { Team } from "./estate";
import { waitingStatus } from "./workloads";

export interface Cause {
  /** The team's objects, with the failure in them. */
  (team: Team, healthy: Manifest[]): Manifest[];
  /** What the head of the chain reports. */
  report(team: Team): { reason: string; message: string };
}

export const waitingFor = (place: string) =>
  failing("DependencyNotReady", `dependency '${place}' is not ready`);

const withStatus = (object: Manifest, status?: object): Manifest =>
  status ? { ...object, status: { ...(object.status as object), ...status } } : object;

/** `behind` gives the status of each other object that has a part in it, by its kind and its name within the team. */
export function causeOf(
  reason: string,
  message: (here: string) => string,
  behind: (kind: string, name: string, here: string) => object | undefined = () => undefined,
): Cause {
  const report = ({ namespace, prefix }: Team) => ({ reason, message: message(`${namespace}/${prefix}`) });
  const apply = (team: Team, healthy: Manifest[]) =>
    healthy.map((object) => {
      const name = object.metadata.name.replace(team.prefix, "");
      const isHead = object.kind === "Kustomization" && name === "app-0";
      const here = `${team.namespace}/${team.prefix}`;
      return withStatus(object, isHead ? failing(reason, message(here)) : behind(object.kind, name, here));
    });
  return Object.assign(apply, { report });
}

/** The head of a team's chain fails again, in other words. */
export function retried(team: Team, detail: string) {
  const { reason, message } = team.cause!.report(team);
  const target = { ...KUSTOMIZATION, namespace: team.namespace, name: `${team.prefix}app-0` };
  return { target, reason, message, status: failing(reason, `${message} (${detail})`) };
}

const timedOut = (object: string) => `health check failed after 5m0s: timeout waiting for: [${object}]`;

export const podsWaiting = (reason: string, restarts: number) => (kind: string, name: string) => {
  if (!/^app-0(?:-|$)/.test(name)) return undefined;
  if (kind === "Pod") return waitingStatus(reason, restarts);
  return kind === "Deployment" || kind === "ReplicaSet"
    ? { readyReplicas: 0, availableReplicas: 0, conditions: [] }
    : undefined;
};

export const cannotFetch = (here: string, why: string) => ({
  ...failing(
    "GitOperationFailed",
    `failed to checkout and determine revision: unable to clone 'https://git.example.com/${here}repo': ${why}`,
  ),
  artifact: undefined,
});

export const NO_ARTIFACT = ["ArtifactFailed", () => "Source artifact not found, retrying in 30s"] as const;

export const BUILD_ERROR = causeOf("BuildFailed", () => "kustomize build failed: missing ingress.yaml");

const deploymentTimedOut = (here: string) => timedOut(`Deployment/${here}app-0 status: 'InProgress'`);

export const CAUSES: Cause[] = [
  BUILD_ERROR,
  causeOf("HealthCheckFailed", deploymentTimedOut, podsWaiting("CrashLoopBackOff", 12)),
  causeOf(...NO_ARTIFACT, (kind, _, here) =>
    kind === "GitRepository" ? cannotFetch(here, "authentication required") : undefined,
  ),
  causeOf(
    "HealthCheckFailed",
    (here) => timedOut(`HelmRelease/${here}release-0 status: 'Failed'`),
    (kind, name) => (kind === "HelmRelease" && name === "release-0" ? RETRIES_SPENT : undefined),
  ),
  causeOf(
    "ReconciliationFailed",
    (here) =>
      `Service/${here}web dry-run failed (Forbidden): services "web" is forbidden: exceeded quota: small, requested: services=1, used: services=5, limited: services=5`,
  ),
  causeOf("HealthCheckFailed", deploymentTimedOut, podsWaiting("ImagePullBackOff", 0)),
];
