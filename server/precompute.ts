import type { ViewContext } from "@/lib/api/view";
import { SECOND } from "@/lib/base/time";
import { FULL_SCOPE } from "@/lib/store/scope";
import { log } from "./log";
import type { Runtime } from "./runtime";
import { answerInSlices } from "./slices";
import { Throttle } from "./throttle";

const SHORTEST_GAP = SECOND;
const PAUSE_RATIO = 9;

/** An answer costs what has changed since the last one. The summary needs triage and the graph, so it brings both up to date. */
export async function warmUp(context: ViewContext): Promise<void> {
  try {
    await answerInSlices(context, "summary");
  } catch (error) {
    log.error({ err: error }, "The summary could not be worked out");
  }
}

/** Now and then, also while nobody is looking, so that the first viewer of an incident need not wait. */
export function keepWarm(runtime: Runtime, signal: AbortSignal): void {
  const throttle = new Throttle(PAUSE_RATIO);
  const warm = async (): Promise<void> => {
    if (signal.aborted) return;
    const started = performance.now();
    await warmUp(runtime.recentContextFor(FULL_SCOPE));
    throttle.pauseAfter(started);
    setTimeout(() => void warm(), Math.max(SHORTEST_GAP, throttle.until - performance.now())).unref();
  };
  void runtime.source.synced.then(() => setTimeout(() => void warm(), SHORTEST_GAP).unref());
}
