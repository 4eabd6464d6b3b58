import { setImmediate as turn } from "node:timers/promises";
import { GCProfiler, getHeapStatistics } from "node:v8";

export interface Cost {
  /** In milliseconds, of all threads. */
  cpu: number;
  /** The longest time for which the event loop did not turn, in milliseconds. */
  stall: number;
  /** In bytes, whether kept or not. */
  allocated: number;
}

function cpuNow() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Other work on the machine counts for little: a stall is the lesser of the time that passed and the CPU that was used. */
export async function costOf(work: () => unknown): Promise<Cost> {
  const collections = new GCProfiler();
  collections.start();
  const heap = getHeapStatistics().used_heap_size;
  const started = cpuNow();
  let [stall, isDone, cpu, clock] = [0, false, started, performance.now()];
  const watching = (async () => {
    while (!isDone) {
      await turn();
      const [cpuBefore, clockBefore] = [cpu, clock];
      [cpu, clock] = [cpuNow(), performance.now()];
      stall = Math.max(stall, Math.min(cpu - cpuBefore, clock - clockBefore));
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
  return { cpu: cpu - started, stall, allocated };
}
