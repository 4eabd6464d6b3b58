import { count } from "@/lib/base/words";
import { fluxControllers } from "@/lib/flux/controllers";
import { discover } from "@/lib/operators/discover";
import {
  isFull,
  notDrainingSince,
  queueOf,
  type QueueSeries,
  type Report,
  reportKey,
} from "@/lib/operators/queues/report";
import { runtimeFor } from "@/lib/operators/runtimes";
import type { Ref } from "@/lib/store/object";
import { refId, refName } from "@/lib/store/ref";
import { readLogs } from "@/lib/triage/fixes";
import { queueReportsOf, type Scene } from "@/lib/triage/scene";
import { type Fault, notice } from "@/lib/triage/signals";

interface Owner {
  ref: Ref;
  report: Report;
  /** The percentage of the limit at which items are dropped. */
  threshold?: number;
  moreWorkers: string;
}

function* inspect(queue: QueueSeries, { ref, report, threshold, moreWorkers }: Owner): Generator<Fault> {
  const latest = queue.samples.at(-1);
  const since = notDrainingSince(queue);
  const full = isFull(queue, threshold);
  if (report.problem || !latest || (!full && since === undefined)) return;
  const { depth, workers, errorRate } = latest;
  const figures = [
    `depth ${depth}${queue.limit ? ` of ${queue.limit}` : ""}`,
    workers !== undefined && count(workers, "worker"),
    errorRate !== undefined && `${errorRate.toFixed(1)}% errors`,
  ];
  const name = `The ${queue.name} queue of ${refName(ref)}`;
  yield notice(full ? "queue-full" : "queue-not-draining", {
    summary: full
      ? `${name} is at its limit, so new triggers may be dropped until the next resync.`
      : `${name} has neither emptied nor shrunk for five minutes, so every reconcile waits its turn.`,
    subject: ref,
    aspect: queue.name,
    since,
    evidence: [{ ref, text: `Reported by ${report.from}: ${figures.filter(Boolean).join(", ")}.` }],
    fix: [
      ...(ref.kind === "Deployment"
        ? [readLogs(ref, "Look for reconciles that hang or keep failing.", "--all-pods", "--tail=100")]
        : []),
      { text: moreWorkers },
    ],
  });
}

export function* stuckOperatorQueues(scene: Scene): Generator<Fault> {
  const { cluster, settings } = scene;
  for (const operator of discover(cluster, settings).operators) {
    const report = queueReportsOf(scene)?.get(reportKey(operator));
    const queue = queueOf(report, operator);
    if (!report || !queue) continue;
    yield* inspect(queue, {
      ref: runtimeFor(cluster, operator.deployedIn)?.ref ?? operator.origin.ref,
      report,
      threshold: operator.queue.threshold,
      moreWorkers: `If they are merely many, narrow the broadcasts or raise workers for ${operator.name} in the Katalog.`,
    });
  }
}

export function* stuckControllerQueues(scene: Scene): Generator<Fault> {
  const { cluster } = scene;
  for (const { ref } of fluxControllers(cluster)) {
    const report = queueReportsOf(scene)?.get(refId(ref));
    if (!report) continue;
    const moreWorkers =
      "If they are merely many, raise the controller's --concurrent, lengthen intervals, or shard it.";
    for (const queue of report.queues) yield* inspect(queue, { ref, report, moreWorkers });
  }
}
