import { z } from "zod";
import { defineView, type SourceInfo, type ViewContext } from "@/lib/api/view";
import { formatTime } from "@/lib/base/time";
import { fluxControllers } from "@/lib/flux/controllers";
import { discover } from "@/lib/operators/discover";
import type { Operator } from "@/lib/operators/operator";
import {
  isFull,
  notDrainingSince,
  queueOf,
  type QueueSample,
  type QueueSeries,
  reportKey,
  SAMPLE_INTERVAL,
  SAMPLES_KEPT,
} from "@/lib/operators/queues/report";
import { runtimeFor } from "@/lib/operators/runtimes";
import { derived } from "@/lib/store/derived";
import type { Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";

export interface QueuePoint extends Omit<QueueSample, "at"> {
  /** When it was read. */
  id: string;
}

export interface QueueSummary {
  id: string;
  limit?: number;
  gatedReason?: string;
  trouble?: "full" | "not-draining";
  samples: QueuePoint[];
}

/** One runtime's or controller's own word. Nothing in it is predicted. */
export interface QueueOwner {
  id: string;
  name: string;
  deployment?: Ref;
  from?: string;
  /** Why there are no current figures. Any samples are then from before. */
  problem?: string;
  queues: QueueSummary[];
}

const whyNoHistory = ({ rewound }: SourceInfo): string =>
  rewound
    ? "No queue was recorded at this moment."
    : "Queues are read from a running Pod, and a snapshot has none.";
const NOT_ASKED_YET = "Sluice has not asked yet.";

const pointOf = derived(({ at, ...figures }: QueueSample): QueuePoint => ({
  id: formatTime(at),
  ...figures,
}));

function summaryOf(queue: QueueSeries, threshold?: number): QueueSummary {
  const { name, limit, gatedReason, samples } = queue;
  const trouble = isFull(queue, threshold)
    ? "full"
    : notDrainingSince(queue) === undefined
      ? undefined
      : "not-draining";
  return { id: name, limit, gatedReason, trouble, samples: samples.map(pointOf) };
}

function ofOperator({ cluster, recent, source }: ViewContext, operator: Operator): QueueOwner {
  const { id, name, primary, deployedIn } = operator;
  const owner = {
    id,
    name: primary?.kind ?? name,
    deployment: runtimeFor(cluster, deployedIn)?.ref,
    queues: [],
  };
  if (!recent.operators) return { ...owner, problem: whyNoHistory(source) };
  const report = recent.operators.reports.get(reportKey(operator));
  if (report?.withheld?.includes(id))
    return {
      ...owner,
      problem: `This queue is shown only to those who may list ${owner.name} in all namespaces.`,
    };
  const queue = queueOf(report, operator);
  const absence = report?.from
    ? `The runtime reports no entry named ${name}. It reads its Katalog only at start, so it may run an older one.`
    : NOT_ASKED_YET;
  return {
    ...owner,
    from: report?.from,
    problem: report?.problem ?? (queue ? undefined : absence),
    queues: queue ? [summaryOf(queue, operator.queue.threshold)] : [],
  };
}

function ofControllers({ cluster, recent, source }: ViewContext): QueueOwner[] {
  return fluxControllers(cluster).map(({ ref }) => {
    const owner = { id: refId(ref), name: ref.name, deployment: ref, queues: [] };
    if (!recent.operators) return { ...owner, problem: whyNoHistory(source) };
    const report = recent.operators.reports.get(refId(ref));
    const queues = (report?.queues ?? []).map((queue) => summaryOf(queue));
    return { ...owner, from: report?.from, problem: report ? report.problem : NOT_ASKED_YET, queues };
  });
}

export const queuesView = defineView(
  z.object({ operator: z.string().optional().describe("Only this Orkestra operator's queues.") }),
  (context, { operator: only }) => {
    const operators = discover(context.cluster, context.settings).operators.filter(
      ({ id }) => !only || id === only,
    );
    return {
      operators: operators.map((operator) => ofOperator(context, operator)),
      controllers: only ? [] : ofControllers(context),
      interval: SAMPLE_INTERVAL,
      window: SAMPLE_INTERVAL * SAMPLES_KEPT,
    };
  },
);
