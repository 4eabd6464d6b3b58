import { readFileSync } from "node:fs";
import type { Sluice } from "@/tests/support/sluice";

const TICKS_A_SECOND = 100;

/** User and system time of all its threads, and its resident memory. */
export function usageOf({ program }: Sluice) {
  const fields = readFileSync(`/proc/${program.child.pid}/stat`, "utf8")
    .split(") ")[1]!
    .split(" ")
    .map(Number);
  return { seconds: (fields[11]! + fields[12]!) / TICKS_A_SECOND, megabytes: (fields[21]! * 4096) / 2 ** 20 };
}
