import type { KubeClient, Manifest, Target } from "@/tests/support/kube-client";
import { condition, event, KUSTOMIZATION, OLD } from "@/tests/support/manifests";
import { retried } from "./causes";
import { APPS, CHAIN, DEPLOYED, PODS_EACH, RELEASES, type Team, teamOf, WEBSITES } from "./estate";
import { say } from "./figures";
import { podName, waitingStatus, workload } from "./workloads";

/** A real API server, or what stands in for one. */
export interface Writable {
  apply(object: Manifest): Promise<unknown>;
  patchStatus(target: Target, status: object): Promise<unknown>;
  delete: KubeClient["delete"];
}

const STATUS_CHANGES_A_SECOND = 50;
const EVENTS_A_SECOND = 100;
const POD_WRITES_A_SECOND = 15;
// If the API server falls behind, writes are left out and the report shows the rate that was reached.
const MOST_IN_FLIGHT = 64;

const HELM_RELEASE = { apiVersion: "helm.toolkit.fluxcd.io/v2", kind: "HelmRelease" };

function ready(status: string, reason: string, message: string) {
  return {
    conditions: [
      { ...condition("Ready", status, reason, message), lastTransitionTime: new Date().toISOString() },
    ],
  };
}

type TeamAt = (index: number) => Team;

/** A release reconciles, a layer starts or ends a reconcile, or a failure is retried with new words. */
export function statusChange(turn: number, teams: number, teamAt: TeamAt = teamOf) {
  const team = teamAt((turn * 7) % teams);
  const { namespace, prefix } = team;
  const round = Math.floor(turn / teams);
  if (turn % 3 === 0 && team.cause) return retried(team, `attempt ${turn}`);
  if (turn % 3 === 1) {
    const status = ready("True", "UpgradeSucceeded", `Helm upgrade succeeded for release v${turn}`);
    // The first is left alone, since it may be a team's cause.
    const name = `${prefix}release-${1 + (round % (RELEASES - 1))}`;
    return { target: { ...HELM_RELEASE, namespace, name }, status };
  }
  const status =
    round % 2 === 0
      ? ready("Unknown", "Progressing", "Reconciliation in progress")
      : ready("True", "ReconciliationSucceeded", `Applied revision: ${OLD}`);
  const name = `${prefix}app-${CHAIN + 1 + (Math.floor(round / 2) % (APPS - CHAIN - 1))}`;
  return { target: { ...KUSTOMIZATION, namespace, name }, status };
}

/** Of ten, one is for the operator, one is from Flux and the rest are about Pods. Two are Warnings, or one in a healthy team. */
export function nextEvent(turn: number, teams: number, teamAt: TeamAt = teamOf) {
  const team = teamAt(Math.floor(turn / 10) % teams);
  const { namespace, prefix } = team;
  const name = `event-${turn}`;
  if (turn % 10 === 0) {
    const regarding = { apiVersion: "databases.example.com/v1", kind: "Database", namespace, name: "main" };
    const labels = { website: `${prefix}site-${Math.floor(turn / 10 / teams) % WEBSITES}` };
    return event(namespace, name, {
      reason: "DatabaseReady",
      regarding,
      metadata: { namespace, name, labels },
    });
  }
  if (turn % 10 === 1 && team.cause) {
    const { target, reason, message } = retried(team, `attempt ${turn}`);
    return event(namespace, name, {
      type: "Warning",
      reason,
      note: message.slice(0, 1024),
      regarding: target,
    });
  }
  if (turn % 10 === 1) {
    const regarding = { ...KUSTOMIZATION, namespace, name: `${prefix}app-${CHAIN}` };
    return event(namespace, name, {
      reason: "ReconciliationSucceeded",
      note: "Reconciliation finished",
      regarding,
    });
  }
  const pod = podName(`${prefix}app-${turn % DEPLOYED}`, turn % PODS_EACH);
  return event(namespace, name, {
    regarding: { apiVersion: "v1", kind: "Pod", namespace, name: pod },
    ...(turn % 10 === 2 && PROBE_FAILED),
  });
}

const PROBE_FAILED = {
  type: "Warning",
  reason: "Unhealthy",
  note: "Readiness probe failed: HTTP probe failed with statuscode: 503",
};

// So many Pods come between two steps of one, so that a slow API server has finished the first.
const POD_LAG = 20;

/** One Pod more than its Deployment wants is created, becomes ready, and is deleted. */
function podWrite(cluster: Writable, turn: number, teams: number, teamAt: TeamAt) {
  const step = turn % 3;
  const serial = Math.floor(turn / 3) - step * POD_LAG;
  if (serial < 0) return Promise.resolve();
  const { namespace, prefix } = teamAt((serial * 11) % teams);
  const app = `${prefix}app-${1 + (serial % (DEPLOYED - 1))}`;
  const like = workload(namespace, app, 1).at(-1)!;
  const metadata = { ...like.metadata, name: podName(app, PODS_EACH + serial) };
  const pod = { ...like, metadata: { ...metadata, creationTimestamp: new Date().toISOString() } };
  if (step === 0)
    return cluster.apply({ ...pod, status: waitingStatus("ContainerCreating", 0, new Date().toISOString()) });
  return step === 1 ? cluster.patchStatus(pod, like.status!) : cluster.delete(pod);
}

/** Each sort of write, with how many are made in a second. */
export function loadOn(cluster: Writable, teams: number, teamAt: TeamAt = teamOf) {
  const writeStatus = (turn: number) => {
    const { target, status } = statusChange(turn, teams, teamAt);
    return cluster.patchStatus(target, status);
  };
  return [
    { what: "status changes", rate: STATUS_CHANGES_A_SECOND, write: writeStatus },
    {
      what: "Events",
      rate: EVENTS_A_SECOND,
      write: (turn: number) => cluster.apply(nextEvent(turn, teams, teamAt)),
    },
    {
      what: "Pod writes",
      rate: POD_WRITES_A_SECOND,
      write: (turn: number) => podWrite(cluster, turn, teams, teamAt),
    },
  ];
}

class Pace {
  done = 0;
  failure?: unknown;
  private due = 0;
  private turn = 0;
  private inFlight = 0;

  constructor(
    private readonly rate: number,
    private readonly write: (turn: number) => Promise<unknown>,
  ) {}

  catchUp(seconds: number) {
    for (; this.due < seconds * this.rate; this.due++) {
      if (this.inFlight >= MOST_IN_FLIGHT) continue;
      this.inFlight++;
      this.write(this.turn++)
        .then(
          () => this.done++,
          (error) => (this.failure = error),
        )
        .finally(() => this.inFlight--);
    }
  }
}

/** The steady load under which everything is measured. */
export function startChurn(cluster: Writable, teams: number) {
  const load = loadOn(cluster, teams).map(({ what, rate, write }) => ({ what, pace: new Pace(rate, write) }));
  const started = performance.now();
  const seconds = () => (performance.now() - started) / 1000;
  const timer = setInterval(() => load.forEach(({ pace }) => pace.catchUp(seconds())), 10);
  return {
    stop() {
      clearInterval(timer);
      for (const { what, pace } of load)
        if (pace.failure) say(`Some ${what} failed, such as: ${pace.failure}`);
      return `${load.map(({ what, pace }) => `${Math.round(pace.done / seconds())} ${what}`).join(", ")} a second`;
    },
  };
}
