import { extended } from "@/lib/cluster/collections";
import { MINUTE } from "@/lib/cluster/time";
import type { Fault } from "./rule";

/** Behind or waiting for longer than this is no longer a rollout. */
export const PATIENCE = 5 * MINUTE;

/** Two retries of a dependency, or one poll of a source. */
export const A_MOMENT = MINUTE;

export const isWithin = (span: number, since: number | undefined, now: number): boolean =>
  since !== undefined && now - since < span;

/** The same fault as a note, while it may still end by itself. */
export function passingIf(mayPass: boolean, fault: Fault): Fault {
  return mayPass ? extended(fault, { severity: "info", passing: true }) : fault;
}
