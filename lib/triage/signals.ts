import { extended } from "@/lib/base/collections";
import type { Cluster } from "@/lib/store/cluster";
import type { Ref } from "@/lib/store/object";
import { type CauseCode, CAUSES } from "./catalogue";
import type { Confidence, Evidence, FixStep, LogSource, Severity } from "./finding";

// What a rule can say: that an object has a fault, or that one object is held up by another.

export interface Details {
  subject: Ref;
  /** Our own plain words. It is cut to 300 characters. */
  summary: string;
  evidence: Evidence[];
  fix: FixStep[];
  since?: number;
  /** Where it differs from the catalogue's. */
  severity?: Severity;
  /** By default `established`, and for a fallback `unexplained`. */
  confidence?: Confidence;
  log?: LogSource;
  /** Tells apart faults of one code on one subject, such as two webhooks in one configuration. */
  aspect?: string;
  /** Roots with one code and `key` are one cause. Their finding is about `subject`, or else the oldest of them. */
  shared?: { key: string; subject?: Ref };
  /** A short sentence that is added to the root's summary when this fault gives way. */
  consequence?: string;
  /** Steps that are added to the root's fix when this fault gives way. */
  alsoFix?: FixStep[];
}

export type Role = "cause" | "symptom" | "fallback" | "notice";

/** Only the functions below make one, and only the engine reads what they add. */
export interface Fault extends Details {
  readonly code: CauseCode;
  readonly role: Role;
  readonly severity: Severity;
  readonly passing?: boolean;
  readonly onlyIfBlocking?: boolean;
  /** Where the engine finds its latest words. */
  readonly serial?: number;
}

const faultAs =
  (role: Role) =>
  (code: CauseCode, details: Details): Fault =>
    extended(details, { code, role, severity: details.severity ?? CAUSES[code].severity });

/** The object's own fault. It is a root unless the subject is held by another. */
export const cause = faultAs("cause");

/** A root only if nothing deeper is found: no cause on its subject, and no root that the subject is held by. */
export const symptom = faultAs("symptom");

/** It says little more than "this is failing", and gives way to symptoms too. */
export const fallback = faultAs("fallback");

/** Always a finding, but no reason why others wait for its subject, unless a hold names this very fault. */
export const notice = faultAs("notice");

/** While it may still end by itself it is `info`, however many wait for it. */
export const passingIf = (mayPass: boolean, fault: Fault): Fault =>
  mayPass ? extended(fault, { severity: "info", passing: true }) : fault;

/** It is worth a finding only if it holds something up, or explains a symptom. */
export const onlyIfBlocking = (fault: Fault, applies = true): Fault =>
  applies ? extended(fault, { onlyIfBlocking: true }) : fault;

/** The victim is folded under the root of `by`, if that has one. */
export interface Hold {
  readonly victim: Ref;
  readonly by: Ref;
  /** What the victim says, or why it is held although it says nothing. */
  readonly text: string;
  readonly only?: Pick<Fault, "code" | "aspect">;
  readonly quiet?: "spreads" | "ends-here";
  readonly inferred?: boolean;
  readonly patient?: boolean;
  /** Where the engine finds its latest text. */
  readonly serial?: number;
}

export const held = (victim: Ref, by: Ref, text: string): Hold => ({ victim, by, text });

/** The victim's trouble is no worse than that of `by`: while that is only on its way, so is the victim. */
export const awaits = (victim: Ref, by: Ref, text: string): Hold => ({ victim, by, text, patient: true });

/** The link is inferred, say from a name, so the root is only `likely` to be the victim's cause. */
export const probablyHeld = (victim: Ref, by: Ref, text: string): Hold => ({
  victim,
  by,
  text,
  inferred: true,
});

/** Held by one fault of `by` and by no other. That fault may be a notice. */
export const heldByFault = (victim: Ref, by: Ref, text: string, code: CauseCode, aspect?: string): Hold => ({
  victim,
  by,
  text,
  only: { code, aspect },
});

/** The victim may be green. It only misses changes, and so do those behind it. That explains no failure of theirs. */
export const missesChanges = (victim: Ref, by: Ref, text: string): Hold => ({
  victim,
  by,
  text,
  quiet: "spreads",
});

/** As `missesChanges`, for a victim that goes on serving those behind it. */
export const missesOwnChanges = (victim: Ref, by: Ref, text: string): Hold => ({
  victim,
  by,
  text,
  quiet: "ends-here",
});

/** Those that miss changes, on request. Nearly every Flux object could, and only those behind a root matter. */
export interface QuietHolds {
  heldBy: (cluster: Cluster) => (holder: Ref) => readonly Hold[];
}

export type Signal = Fault | Hold | QuietHolds;

/** A rule that says nothing until it is asked whom a root holds. */
export function onRequest(heldBy: QuietHolds["heldBy"]): () => readonly Signal[] {
  const signals = [{ heldBy }];
  return () => signals;
}
