import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import { hasAppliedLatest, type Lookup } from "@/lib/actions/applied";
import type { OrderedStep } from "@/lib/actions/order";
import { clearsTheWay, endOf } from "@/lib/actions/plan-end";
import type { PlanEnd, Result, StepProgress } from "@/lib/actions/progress";
import type { RunRequest } from "@/lib/actions/request";
import type { Written } from "@/lib/actions/request-outcome";
import type { BeforeAndAfter } from "@/lib/actions/revisions";
import { Forbidden, messageOf } from "@/lib/base/errors";
import { SECOND } from "@/lib/base/time";
import { shortRevision } from "@/lib/flux/revision";
import { isStatic } from "@/lib/flux/state";
import type { Step } from "@/lib/flux/steps";
import { knownKindOf } from "@/lib/store/kinds";
import { named, refId } from "@/lib/store/ref";
import { covers } from "@/lib/store/scope";
import type { Actor } from "./actor";
import { logAction } from "./audit";
import { awaitResult } from "./await";
import { lookupFor } from "./lookup";
import { writeStep } from "./write";

const WRITES_AT_ONCE = 8;
const STOPPED: Result = { state: "not-run", message: "The plan was stopped." };
const NOT_RUN: Result = { state: "not-run", message: "An earlier step did not succeed." };
const RESUMED = "Resumed.";

/** Progress repeats what an object's status says, so a step needs `list` as well. The refusal is the same whether or not it exists. */
function requireVisible({ scope }: Actor, { ref }: Step): void {
  const kind = knownKindOf(ref);
  if (kind && covers(scope.list(kind), ref.namespace)) return;
  throw new Forbidden(`You lack permission to list ${named(ref)}, so its result cannot be followed.`);
}

/** Call it before the first write: a new source revision wakes its readers before their own steps begin. */
function watchRevisions(steps: readonly Step[], lookup: Lookup): () => BeforeAndAfter[] {
  const starts = new Map(
    steps.flatMap(({ action, ref, asParent }) => {
      const before = action === "suspend" ? undefined : lookup(ref);
      return before ? [[refId(ref), { before, asParent }]] : [];
    }),
  );
  return () =>
    [...starts.values()].flatMap((start) => {
      const after = lookup(start.before.ref);
      return after ? [{ ...start, after }] : [];
    });
}

/**
 * Runs each step once those before it have succeeded. A failure stops whatever follows from it, and nothing else.
 * A plan of resumes alone writes them all first: its order is only that in which the reconciles are followed.
 */
export async function runPlan(
  actor: Actor,
  { steps, reason, timeoutSeconds }: RunRequest,
  report: (progress: StepProgress) => void,
  signal: AbortSignal,
): Promise<PlanEnd> {
  setMaxListeners(0, signal);
  const lookup = lookupFor(actor);
  const revisions = watchRevisions(steps, lookup);
  const inTurn = pLimit(WRITES_AT_ONCE);

  const tell = ({ action }: Step, index: number, message: string): void => {
    const progress: Result<"running"> = { state: "running", message };
    report({
      type: "step",
      index,
      ...progress,
      ...(action === "resume" && { message: RESUMED, reconcile: progress }),
    });
  };

  /** A result, or a request whose result is yet to come. */
  const write = async (step: Step, index: number): Promise<Result | Written> => {
    try {
      requireVisible(actor, step);
      const parent = step.asParent && step.action === "reconcile" ? lookup(step.ref) : undefined;
      if (parent && hasAppliedLatest(parent, lookup)) {
        const revision = shortRevision(parent.attemptedRevision ?? parent.revision ?? "");
        return { state: "skipped", message: `Already current: it has applied ${revision}.` };
      }
      const result = await inTurn(async () => (signal.aborted ? undefined : writeStep(actor, step, reason)));
      if (!result) return STOPPED;
      if ("skipped" in result) return { state: "skipped", message: result.skipped };
      if (step.action === "suspend")
        return { state: "done", message: `Suspended. ${result.caution ?? ""}`.trim() };
      if (isStatic(result.written.object)) return { state: "done", message: RESUMED };
      if (step.action === "resume") tell(step, index, "Requested.");
      return result.written;
    } catch (error) {
      return { state: "failed", message: messageOf(error) };
    }
  };

  const follow = async (written: Written, index: number): Promise<Result> => {
    const { step } = written;
    const timeout = timeoutSeconds && timeoutSeconds * SECOND;
    const result = await awaitResult(actor, written, {
      signal,
      timeout,
      report: (message) => tell(step, index, message),
    });
    if (step.action !== "resume") {
      logAction(actor, step, { outcome: result.state });
      return result;
    }
    logAction(actor, step, { outcome: "done", reconcile: result.state });
    return { state: "done", message: RESUMED, reconcile: result };
  };

  const resumesOnly = steps.every(({ action, asParent }) => action === "resume" && !asParent);
  const writtenFirst = resumesOnly ? await Promise.all(steps.map(write)) : [];
  const pending: Promise<Result>[] = [];
  const run = async (step: OrderedStep, index: number): Promise<Result> => {
    const earlier = await Promise.all(step.after.flatMap((position) => pending[position] ?? []));
    const begun = writtenFirst[index] ?? (earlier.every(clearsTheWay) ? await write(step, index) : NOT_RUN);
    const result = "token" in begun ? await follow(begun, index) : begun;
    report({ type: "step", index, ...result });
    return result;
  };
  steps.forEach((step, index) => pending.push(run(step, index)));
  return endOf(steps, await Promise.all(pending), revisions());
}
