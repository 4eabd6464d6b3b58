import { FULL_SCOPE } from "@/lib/cluster/scope";
import { SECOND } from "@/lib/cluster/time";
import { triage } from "@/lib/triage/triage";
import { log } from "@/server/log";
import { Rest } from "./rest";
import type { Runtime } from "./runtime";

const SHORTEST_GAP = SECOND;
const REST_RATIO = 9;

/**
 * Triage costs what has changed since it last ran, in any scope. So it runs now and then while nobody is looking,
 * and the first viewer of an incident need not wait for it to catch up.
 */
export function keepWarm(runtime: Runtime, signal: AbortSignal): void {
  const rest = new Rest(REST_RATIO);
  const warm = (): void => {
    if (signal.aborted) return;
    const started = performance.now();
    try {
      triage(runtime.recentContextFor(FULL_SCOPE));
    } catch (error) {
      log.error({ err: error }, "Triage failed");
    }
    rest.begin(started);
    setTimeout(warm, Math.max(SHORTEST_GAP, rest.until - performance.now())).unref();
  };
  void runtime.source.synced.then(() => setTimeout(warm, SHORTEST_GAP).unref());
}
