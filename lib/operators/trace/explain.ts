import type { Semantics } from "@/lib/operators/settings";
import type { Target } from "./cache";
import type { Outcome } from "./outcome";
import { admissionSteps, explainStep, outcomeOf, type Step, targetSteps, type Trigger } from "./steps";

export interface Reading {
  outcome: Outcome;
  steps: Step[];
  /** What stopped the key, or left it open. */
  reason?: string;
}

export interface KeyTrace extends Record<Semantics, Reading> {
  /** Why the two readings end differently. */
  difference?: string;
}

function read(trigger: Trigger, target: Target, admission: Step[], semantics: Semantics): Reading {
  const steps =
    admission.at(-1)?.verdict === "fail"
      ? admission
      : [...admission, ...targetSteps(trigger, target, semantics)];
  const outcome = outcomeOf(steps);
  const deciding = steps.find(({ verdict }) => verdict === (outcome === "unknown" ? "unknown" : "fail"));
  return { outcome, steps, reason: deciding && explainStep(deciding) };
}

function differenceOf({ declaration }: Trigger, runtime: Reading, documented: Reading): string | undefined {
  if (runtime.outcome === documented.outcome) return undefined;
  const skipped = documented.steps.find(
    ({ stage, verdict }) => stage === "enqueue-gate" && verdict !== "pass",
  );
  const triggers = declaration?.type === "event" ? "Event" : "watch";
  if (skipped)
    return `The manual sends ${triggers} triggers through preReconcile.enqueueGate, and the runtime skips it. ${explainStep(skipped)}`;
  return `The manual gives .events to preReconcile.reconcileGate, and the runtime never does. ${runtime.reason ?? documented.reason}`;
}

/** Every step of one key in both readings, evaluated as of the occurrence. */
export function traceKey(trigger: Trigger, target: Target): KeyTrace {
  const admission = admissionSteps(trigger);
  const runtime = read(trigger, target, admission, "runtime");
  const documented = read(trigger, target, admission, "documented");
  return { runtime, documented, difference: differenceOf(trigger, runtime, documented) };
}
