import type { Semantics } from "@/lib/operators/settings";

export const OUTCOMES = [
  "reconcile",
  "dropped-at-enqueue-gate",
  "held-at-reconcile-gate",
  "no-such-object",
  "unknown",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export type Outcomes = Readonly<Record<Semantics, Outcome>>;

/** How one key ends. There is one object for each combination, so a broadcast costs a pointer per key. */
export interface Result extends Outcomes {
  /** The same key was queued a moment before, so the two probably became one item. */
  readonly merged: boolean;
}

const RESULTS = OUTCOMES.map((runtime) =>
  OUTCOMES.map((documented) => [false, true].map((merged): Result => ({ runtime, documented, merged }))),
);

export function resultOf(runtime: Outcome, documented: Outcome, merged = false): Result {
  return (
    RESULTS[OUTCOMES.indexOf(runtime)]?.[OUTCOMES.indexOf(documented)]?.[Number(merged)] ?? {
      runtime,
      documented,
      merged,
    }
  );
}

/** How many keys ended each way. */
export type Results = ReadonlyMap<Result, number>;

export function addResult(results: Map<Result, number>, result: Result, amount = 1): void {
  results.set(result, (results.get(result) ?? 0) + amount);
}
