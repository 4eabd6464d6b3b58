import { groupBy } from "@/lib/base/collections";
import { numberAt } from "@/lib/base/fields";
import { formatTime, isWithin, MINUTE } from "@/lib/base/time";
import { clip, count, listInWords } from "@/lib/base/words";
import { kubectlIn } from "@/lib/kube/kubectl";
import { createdAt } from "@/lib/kube/times";
import { wantedReplicas } from "@/lib/kube/workloads";
import { discover } from "@/lib/operators/discover";
import { rolesAllowWatchingEvents } from "@/lib/operators/event-access";
import type { Operator } from "@/lib/operators/operator";
import { progressOf } from "@/lib/operators/primary";
import { reportKey } from "@/lib/operators/queues/report";
import { leadershipOf, type Runtime, runtimeFor, runtimesOf } from "@/lib/operators/runtimes";
import { cachedTargets } from "@/lib/operators/trace/cache";
import type { Cluster } from "@/lib/store/cluster";
import { KINDS } from "@/lib/store/kinds";
import { refName, refOf } from "@/lib/store/ref";
import type { Evidence } from "@/lib/triage/finding";
import { readLogs, rollout, scaleUp } from "@/lib/triage/fixes";
import { queueReportsOf, type Scene } from "@/lib/triage/scene";
import { cause, type Fault, held, notice, type Signal, symptom } from "@/lib/triage/signals";

/** Longer than an election takes, and than clocks are likely to differ. */
const ELECTION_PATIENCE = 2 * MINUTE;

function operatorsByRuntime({ cluster, settings }: Scene): Map<Runtime, Operator[]> {
  return groupBy(discover(cluster, settings).operators, ({ deployedIn }) => runtimeFor(cluster, deployedIn));
}

const create = (...words: string[]): string => kubectlIn(undefined, "create", ...words);

export function* blindRuntimes(scene: Scene): Generator<Fault> {
  const { cluster } = scene;
  const byRuntime = operatorsByRuntime(scene);
  for (const runtime of runtimesOf(cluster)) {
    const operators = byRuntime.get(runtime) ?? [];
    const names = operators.flatMap(({ declarations }) =>
      declarations.filter(({ type }) => type === "event").map(({ name }) => name),
    );
    const { ref, serviceAccount } = runtime;
    const reviewed = operators[0] && queueReportsOf(scene)?.get(reportKey(operators[0]))?.mayWatchEvents;
    if (names.length === 0 || (reviewed ?? rolesAllowWatchingEvents(cluster, serviceAccount)) !== false)
      continue;
    const account = `${serviceAccount.namespace}:${serviceAccount.name}`;
    const role = `${serviceAccount.name}-watch-events`;
    const source = reviewed === false ? "An access review refuses it" : "None of its ClusterRoles grants";
    yield notice("runtime-cannot-watch-events", {
      subject: ref,
      summary: `The runtime ${refName(ref)} may not list and watch events.k8s.io Events, so ${count(names.length, "declaration")} can never fire: ${listInWords(names)}. Orkestra's generated RBAC leaves this permission out.`,
      evidence: [
        { ref: serviceAccount, text: `${source} list and watch on events.events.k8s.io in all namespaces.` },
      ],
      fix: [
        {
          text: "Create a role for it, and keep it in Git.",
          command: create("clusterrole", role, "--verb=get,list,watch", "--resource=events.events.k8s.io"),
        },
        {
          text: "Bind it to the runtime's ServiceAccount.",
          command: create("clusterrolebinding", role, `--clusterrole=${role}`, `--serviceaccount=${account}`),
        },
      ],
    });
  }
}

function vacancyOf(
  cluster: Cluster,
  runtime: Runtime,
  now: number,
): (Evidence & { since?: number }) | undefined {
  const { ref, deployment } = runtime;
  if (wantedReplicas(deployment) === 0) return { ref, text: "It is scaled to zero." };
  const isNew = isWithin(ELECTION_PATIENCE, createdAt(deployment), now);
  // A stale Lease looks expired although it is not.
  if (cluster.statusOf(KINDS.Lease).state !== "synced" || isNew) return undefined;
  const leadership = leadershipOf(cluster, runtime);
  if (!leadership) {
    const isUnready = deployment.status !== undefined && !numberAt(deployment, "status", "availableReplicas");
    return isUnready && cluster.isComplete(KINDS.Lease, ref.namespace)
      ? { ref, text: "No Pod is available, and there is no leader's Lease." }
      : undefined;
  }
  const { lease, holder, expiresAt } = leadership;
  if (!holder) return { ref: lease, text: "Nobody holds the Lease.", since: expiresAt };
  if (expiresAt === undefined || now - expiresAt < ELECTION_PATIENCE) return undefined;
  return {
    ref: lease,
    text: `${holder} stopped renewing the Lease, which ran out at ${formatTime(expiresAt)}.`,
    since: expiresAt,
  };
}

export function* leaderlessRuntimes(scene: Scene): Generator<Signal> {
  const { cluster, now } = scene;
  const byRuntime = operatorsByRuntime(scene);
  for (const runtime of runtimesOf(cluster)) {
    const vacancy = vacancyOf(cluster, runtime, now);
    if (!vacancy) continue;
    const { ref } = runtime;
    const operators = byRuntime.get(runtime) ?? [];
    const kinds = listInWords(operators.map(({ primary, name }) => primary?.kind ?? name)) || "CR";
    const isOff = wantedReplicas(runtime.deployment) === 0;
    yield (isOff ? cause : symptom)("runtime-no-leader", {
      subject: ref,
      summary: `The runtime ${refName(ref)} has no leader${isOff ? ", as it is scaled to zero" : ""}, so no ${kinds} is reconciled. Events that arrive meanwhile are lost: a new leader skips them.`,
      evidence: [{ ref: vacancy.ref, text: vacancy.text }],
      since: vacancy.since,

      consequence: `The runtime has no leader, so no ${clip(kinds, 60)} is reconciled.`,
      fix: isOff
        ? [scaleUp(ref, 2)]
        : [
            readLogs(ref, "Find why no Pod takes the Lease.", "--all-pods", "--tail=100"),
            rollout("restart", ref, "Restart the runtime once that is fixed."),
          ],
    });
    for (const { object } of operators.flatMap((operator) => cachedTargets(cluster, operator))) {
      if (object && progressOf(object).lag)
        yield held(refOf(object), ref, "Its latest change waits for a leader.");
    }
  }
}
