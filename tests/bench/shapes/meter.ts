import { existsSync, readFileSync } from "node:fs";
import { setImmediate as turn } from "node:timers/promises";
import { GCProfiler, getHeapStatistics } from "node:v8";

export interface Cost {
  /** In milliseconds, of all threads. */
  cpu: number;
  /** The most that the main thread ran without a turn of the event loop, in milliseconds. */
  stall: number;
  /** In bytes, whether kept or not. */
  allocated: number;
}

function cpuNow() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const SCHEDULING = "/proc/thread-self/schedstat";

/** How long this thread has run, to a few milliseconds. Only Linux tells that from how long it has waited for a core. */
const ranFor = existsSync(SCHEDULING)
  ? () => Number.parseInt(readFileSync(SCHEDULING, "utf8")) / 1e6
  : () => performance.now();

export async function costOf(work: () => unknown): Promise<Cost> {
  const collections = new GCProfiler();
  collections.start();
  const heap = getHeapStatistics().used_heap_size;
  const started = cpuNow();
  let [stall, isDone, ran] = [0, false, ranFor()];
  const watching = (async () => {
    while (!isDone) {
      await turn();
      const before = ran;
      ran = ranFor();
      stall = Math.max(stall, ran - before);
    }
  })();
  try {
    await work();
  } finally {
    isDone = true;
    await watching;
  }
  let allocated = getHeapStatistics().used_heap_size - heap;
  for (const { beforeGC, afterGC } of collections.stop().statistics)
    allocated += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
  return { cpu: cpuNow() - started, stall, allocated };
}
