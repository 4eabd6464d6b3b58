import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { MEGABYTE } from "@/lib/input/limits";

// Compacting a larger heap stops the server for up to a second.
const LARGEST_COMPACTED = 300 * MEGABYTE;

/** V8's defaults suit a program that may use all of a machine's memory. A Pod has a limit. */
export function keepHeapSmall(synced: Promise<void>): void {
  // Else the heap grows to four times what is live before it is collected.
  setFlagsFromString("--heap-growing-percent=25");
  // Else what the first sync keeps would teach V8 to put every later answer straight into the old generation.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // It compacts half-empty pages, which short-lived answers leave behind. The first sync would only be slower for it.
  void synced.then(() => {
    if (getHeapStatistics().used_heap_size < LARGEST_COMPACTED) setFlagsFromString("--optimize-for-size");
  });
}
