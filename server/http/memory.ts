import { setFlagsFromString } from "node:v8";

/** V8's defaults suit a program that may use all of a machine's memory. A Pod has a limit. */
export function keepHeapSmall(): void {
  // Else the heap grows to four times what is live before it is collected.
  setFlagsFromString("--heap-growing-percent=25");
  // Else what the first sync keeps would teach V8 to put every later answer straight into the old generation.
  setFlagsFromString("--no-allocation-site-pretenuring");
}
