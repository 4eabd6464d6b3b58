import pLimit from "p-limit";

export interface Row {
  measure: string;
  target: string;
  measured: string;
  baseline?: string;
  /** Absent for a figure that has no target of its own. */
  met?: boolean;
}

export function percentile(values: number[], share: number) {
  if (values.length === 0) throw new Error("Nothing was measured.");
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))]!;
}

export const median = (values: number[]) => percentile(values, 0.5);
export const duration = (ms: number) =>
  ms === Infinity ? "never" : ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`;
export const number = (amount: number) => Math.round(amount).toLocaleString("en");

export async function timed(work: () => Promise<unknown>) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export async function repeat<Result>(runs: number, work: (run: number) => Promise<Result>) {
  const results = [];
  for (let run = 0; run < runs; run++) results.push(await work(run));
  return results;
}

export function inParallel<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>) {
  const limit = pLimit(8);
  return Promise.all(items.map((item) => limit(work, item)));
}

export const say = (text: string) => console.error(`· ${text}`);

export function tableOf(rows: Row[]) {
  const verdict = (met?: boolean) => (met === undefined ? "" : met ? "yes" : "**no**");
  return [
    ["Measure", "Target", "Measured", "Baseline", "Met"],
    Array(5).fill("---"),
    ...rows.map(({ measure, target, measured, baseline = "", met }) => [
      measure,
      target,
      measured,
      baseline,
      verdict(met),
    ]),
  ]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}
