// A retry often fails as before in other words. Words decide no root and no victim, so they are kept apart from the
// graph, and a new wording costs one lookup however much trouble hangs together with it.
import { extended } from "@/lib/base/collections";
import { isEqual } from "@/lib/base/fields";
import type { Fault, Hold, Signal } from "@/lib/triage/signals";

/** The latest wording of the signal with this serial, if that differs from its first. */
export type Latest = (serial: number) => Signal | undefined;

/** The graph holds each signal as it was first said. Whoever shows its words must get them here. */
export interface Wording {
  fault: (fault: Fault) => Fault;
  text: (hold: Hold) => string;
}

const NO_WORDS = { serial: 0, text: 0, summary: 0, evidence: 0, fix: 0, log: 0 };

export const isSameButForWords = (left: Signal, right: Signal): boolean =>
  isEqual(extended(left, NO_WORDS), extended(right, NO_WORDS));

/** What a fault says, as the text of a hold. */
export const complaintOf = ({ evidence, summary }: Fault): string => evidence[0]?.text ?? summary;

export function wordingBy(latest: Latest): Wording {
  const latestOf = ({ serial }: Fault | Hold): Signal | undefined =>
    serial === undefined ? undefined : latest(serial);
  return {
    fault(fault) {
      const now = latestOf(fault);
      if (!now || !("subject" in now)) return fault;
      const { summary, evidence, fix, log } = now;
      return extended(fault, { summary, evidence, fix, log });
    },
    text(hold) {
      const now = latestOf(hold);
      if (!now || "heldBy" in now) return hold.text;
      return "subject" in now ? complaintOf(now) : now.text;
    },
  };
}
