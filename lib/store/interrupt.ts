// Long work can be broken off and begun again. What `derived` and `index` have finished is kept, so the next attempt
// comes back quickly to where this one stopped.

const INTERRUPTED = new Error("The work was broken off, to be taken up again.");

let running: { mustStop: () => boolean; hasStopped: boolean } | undefined;

export const isInterruption = (error: unknown): boolean => error === INTERRUPTED;

export function uninterrupted<Value>(work: () => Value): Value {
  const outer = running;
  running = undefined;
  try {
    return work();
  } finally {
    running = outer;
  }
}

/** Call it before keeping a result. A `catch` on the way may have taken the interruption for a failure. */
export function refuseIfInterrupted(): void {
  if (running?.hasStopped) throw INTERRUPTED;
}

/** Call it where some work has just been kept. */
export function mayInterrupt(): void {
  if (running && (running.hasStopped ||= running.mustStop())) throw INTERRUPTED;
}

/** Undefined if it was broken off. `work` must be pure. */
export function attempt<Value>(work: () => Value, mustStop: () => boolean): { value: Value } | undefined {
  const [outer, own] = [running, { mustStop, hasStopped: false }];
  running = own;
  try {
    const value = work();
    return own.hasStopped ? undefined : { value };
  } catch (error) {
    if (own.hasStopped) return undefined;
    throw error;
  } finally {
    running = outer;
  }
}
