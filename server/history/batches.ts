import { setImmediate as yieldToInput } from "node:timers/promises";

// Well under either database's limit on parameters, and short enough not to hold up a viewer: SQLite does not yield.
const BATCH = 400;

export async function inBatches<Item>(
  items: readonly Item[],
  work: (batch: Item[]) => unknown,
): Promise<void> {
  for (let start = 0; start < items.length; start += BATCH) {
    if (start > 0) await yieldToInput();
    await work(items.slice(start, start + BATCH));
  }
}
