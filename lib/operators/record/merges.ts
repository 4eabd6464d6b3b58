import { boxFor } from "@/lib/operators/operator";
import type { Semantics } from "@/lib/operators/settings";
import type { Decision } from "@/lib/operators/trace/decide";
import { type Outcome, resultOf } from "@/lib/operators/trace/outcome";
import type { Observation } from "./observation";

function isQueued(outcome: Outcome): boolean {
  return outcome !== "dropped-at-enqueue-gate" && outcome !== "unknown";
}

function markMerges(decision: Decision, waiting: Set<string>, semantics: Semantics): Decision {
  const { operator, occurrence, targets } = decision;
  if (boxFor(operator, occurrence.object).preReconcile?.reconcileGate?.eventAware) return decision;
  const results = decision.results.map((result, index) => {
    const key = targets[index]?.key ?? "";
    if (!isQueued(result[semantics])) return result;
    if (waiting.has(key)) return resultOf(result.runtime, result.documented, true);
    waiting.add(key);
    return result;
  });
  return { ...decision, results };
}

/** A queue holds a waiting key only once. `waiting` is the keys taken to be there already, and gains the new ones. */
export function withMerges(
  observation: Observation,
  waiting: Set<string>,
  semantics: Semantics,
): Observation {
  if (observation.decisions.length === 0) return observation;
  return {
    ...observation,
    decisions: observation.decisions.map((decision) => markMerges(decision, waiting, semantics)),
  };
}
