import { SECOND } from "@/lib/base/time";
import { FULL_SCOPE } from "@/lib/store/scope";
import { log } from "./log";
import type { Runtime } from "./runtime";
import { answerInSlices } from "./slices";
import { Throttle } from "./throttle";

const SHORTEST_GAP = SECOND;
const PAUSE_RATIO = 9;

/**
 * An answer costs what has changed since the last one, in any scope. So the summary, which needs triage and the graph,
 * is worked out now and then while nobody is looking, and the first viewer of an incident need not wait for those.
 */
export function keepWarm(runtime: Runtime, signal: AbortSignal): void {
  const throttle = new Throttle(PAUSE_RATIO);
  const warm = async (): Promise<void> => {
    if (signal.aborted) return;
    const started = performance.now();
    try {
      await answerInSlices(runtime.recentContextFor(FULL_SCOPE), "summary");
    } catch (error) {
      log.error({ err: error }, "The summary could not be worked out");
    }
    throttle.pauseAfter(started);
    setTimeout(() => void warm(), Math.max(SHORTEST_GAP, throttle.until - performance.now())).unref();
  };
  void runtime.source.synced.then(() => setTimeout(() => void warm(), SHORTEST_GAP).unref());
}
