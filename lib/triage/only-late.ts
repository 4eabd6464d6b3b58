import type { CauseCode } from "./catalogue";

/** Nothing is known to be broken: the next pass may end it. */
export const ONLY_LATE: ReadonlySet<string> = new Set<CauseCode>([
  "retry-asleep",
  "webhook-retry-pending",
  "source-behind",
  "layer-behind",
  "not-reconciled",
  "values-not-picked-up",
  "workers-busy",
]);
