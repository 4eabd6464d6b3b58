// What the two benchmarks of many viewers share.
import { execFile } from "node:child_process";
import { get, type IncomingMessage } from "node:http";
import { promisify } from "node:util";
import type { Sluice } from "@/tests/support/sluice";
import { times } from "./estate";
import { duration, inParallel, median, number, percentile, type Row } from "./figures";
import { viewerHeaders } from "./lab";
import { Listener } from "./listener";

export const LOST_AFTER = 30_000;

export async function residentMegabytes({ program }: Sluice) {
  const { stdout } = await promisify(execFile)("ps", ["-o", "rss=", "-p", String(program.child.pid)]);
  return Number(stdout) / 1024;
}

export function listenTo(url: string, headers: Record<string, string>) {
  const open = () =>
    new Promise<IncomingMessage>((resolve, reject) => get(url, { headers }, resolve).on("error", reject));
  return new Listener(open).connect();
}

/** Each viewer is a different user. The first is in `scope-1`. */
export function crowdOn(url: string, viewers: number, scopes: number) {
  return inParallel(
    times(viewers, (index) => index + 1),
    (index) => listenTo(url, viewerHeaders(`scope-${index % scopes}`, `viewer-${index}`)),
  );
}

export const spread = (values: number[]) =>
  `p50 ${duration(median(values))}, p95 ${duration(percentile(values, 0.95))}`;

export function memoryRow(samples: number[], seconds: number, most: number): Row {
  const fifth = (which: number) =>
    median(
      samples.slice(Math.floor((samples.length * (which - 1)) / 5), Math.ceil((samples.length * which) / 5)),
    );
  const peak = Math.max(...samples);
  return {
    measure: `Server memory over ${number(seconds)} s`,
    target: `under ${number(most)} MB, and flat`,
    measured: `peak ${number(peak)} MB resident; medians of each fifth ${times(5, (index) => number(fifth(index + 1))).join(", ")} MB`,
    // The first fifth is left out, since Events are still filling their allowance.
    met: peak < most && fifth(5) <= 1.05 * fifth(2),
  };
}
