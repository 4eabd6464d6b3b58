import { LRUCache } from "lru-cache";
import { SECOND } from "@/lib/base/time";

/** Open streams ask again every 5 s, which leaves 10 s of the promised 30 for the reviews themselves. */
export const DECISION_LIFETIME = 15 * SECOND;

export const MOST_ENTRIES = 5000;

export type Cached<Value> = (key: string, work: () => Promise<Value>) => Promise<Value>;

/** Keeps each answer for a while. Callers who ask meanwhile share one attempt, and a failure is not kept. */
export function cacheFor<Value extends object>(lifetime: number): Cached<Value> {
  const cache = new LRUCache<string, Value, () => Promise<Value>>({
    max: MOST_ENTRIES,
    ttl: lifetime,
    ttlResolution: 0,
    perf: { now: () => performance.now() },
    ignoreFetchAbort: true,
    async fetchMethod(_key, _stale, { context: work, options }) {
      const began = performance.now();
      const value = await work();
      // An answer is as old as its first question. A very late one stays a little, for those who gave up on it.
      options.ttl = Math.ceil(Math.max(lifetime / 2.5, lifetime - (performance.now() - began)));
      return value;
    },
  });
  return (key, work) => cache.forceFetch(key, { context: work });
}
