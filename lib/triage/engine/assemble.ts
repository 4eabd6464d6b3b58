import { uniqueBy } from "@/lib/base/collections";
import { earliest, formatTime } from "@/lib/base/time";
import { clip, count } from "@/lib/base/words";
import { derived } from "@/lib/store/derived";
import { refId, sameRef } from "@/lib/store/ref";
import { CAUSES } from "@/lib/triage/catalogue";
import {
  type Confidence,
  type Evidence,
  type Finding,
  type FixStep,
  SEVERITIES,
  type Severity,
} from "@/lib/triage/finding";
import type { Fault } from "@/lib/triage/signals";
import { cutInMiddle } from "@/lib/triage/summarize";
import type { Reached } from "./victims";

const LONGEST_SUMMARY = 300;
const LONGEST_CHAIN = 40;
const MOST_ADDED_STEPS = 10;

/** What the engine asks of the systems that it knows nothing about. */
export interface Aftermath {
  /** What the victims need once the cause is fixed. */
  stepsFor(fault: Fault, victims: readonly Reached[]): FixStep[];
  /** The steps of a whole fix, so that each can finish before the next. */
  sequence(steps: readonly FixStep[]): FixStep[];
  /** A sentence on who is affected, for when nothing is red. */
  greenVictimInWords(victims: readonly Reached[]): string | undefined;
}

/** A root with all that the walk found behind it. */
export interface Case {
  fault: Fault;
  victims: readonly Reached[];
  /** The faults that gave way to it, nearest first. */
  symptoms: readonly Fault[];
  /** The symptoms that complain of this root, and of nothing else. */
  witnesses: readonly Fault[];
}

/** The longest way from a victim to the root, since the far end is where people first notice. */
function chainOf(victims: readonly Reached[]): Evidence[] {
  let farthest = victims[0];
  for (const victim of victims)
    if (farthest && victim.quiet === farthest.quiet && victim.distance > farthest.distance) farthest = victim;
  const chain: Evidence[] = [];
  for (let step = farthest; step; step = step.from)
    chain.push({ ref: step.hold.victim, text: step.hold.text });
  const skipped = chain[LONGEST_CHAIN / 2];
  if (chain.length <= LONGEST_CHAIN + 1 || !skipped) return chain;
  const text = `The first of ${count(chain.length - LONGEST_CHAIN, "link")} left out here. All are listed as blocked.`;
  return [
    ...chain.slice(0, LONGEST_CHAIN / 2),
    { ref: skipped.ref, text },
    ...chain.slice(-LONGEST_CHAIN / 2),
  ];
}

export function severityOf({ fault, victims, symptoms }: Case, listed: readonly Reached[]): Severity {
  if (fault.passing) return "info";
  if (listed.length > 0) return "critical";
  // Its victims may all be listed for causes of their own, and it still holds them up.
  const all = [fault, ...symptoms]
    .map(({ severity }) => severity)
    .concat(victims.length > 0 ? "warning" : []);
  return SEVERITIES.find((severity) => all.includes(severity)) ?? fault.severity;
}

function confidenceOf({ fault, victims }: Case): Confidence {
  const own =
    fault.confidence ?? (fault.role === "fallback" && !fault.passing ? "unexplained" : "established");
  const nearest = victims.filter(({ distance, quiet }) => distance === 1 && !quiet);
  return own === "established" && nearest.length > 0 && nearest.every(({ hold }) => hold.inferred)
    ? "likely"
    : own;
}

/** Whole sentences go before a word is cut. */
function shorten(summary: string, length: number): string {
  const text = summary.replaceAll("….", "…");
  const end = text.lastIndexOf(". ", length - 1);
  return text.length > length && end > length / 2 ? text.slice(0, end + 1) : cutInMiddle(text, length);
}

function summaryOf(aftermath: Aftermath, { fault, symptoms, victims }: Case): string {
  const consequence = symptoms.find((symptom) => symptom.consequence)?.consequence;
  if (consequence) {
    const ending = clip(
      consequence,
      Math.max(LONGEST_SUMMARY / 2, LONGEST_SUMMARY - fault.summary.length - 1),
    );
    return `${shorten(fault.summary, LONGEST_SUMMARY - ending.length - 1)} ${ending}`;
  }
  const own = shorten(fault.summary, LONGEST_SUMMARY);
  const longer = [own, aftermath.greenVictimInWords(victims)].filter(Boolean).join(" ");
  return longer.length <= LONGEST_SUMMARY ? longer : own;
}

/** A Pod may be minutes old in a loop of hours. Those whose own complaint names the root know how long it has lasted. */
function sinceOf({ fault, symptoms, witnesses }: Case): string | undefined {
  const timesOf = (faults: readonly Fault[]): (number | undefined)[] => faults.map(({ since }) => since);
  const since = earliest(timesOf([fault, ...witnesses])) ?? earliest(timesOf(symptoms));
  return since === undefined ? undefined : formatTime(since);
}

/** What people must do comes before what Sluice can run. */
function fixOf({ fault, symptoms }: Case): FixStep[] {
  const firstRunnable = fault.fix.findIndex(({ step }) => step);
  const at = firstRunnable < 0 ? fault.fix.length : firstRunnable;
  return fault.fix.toSpliced(
    at,
    0,
    ...symptoms.flatMap(({ alsoFix = [] }) => alsoFix).slice(0, MOST_ADDED_STEPS),
  );
}

export const idOf = derived(({ code, subject, aspect }: Fault): string =>
  [code, refId(subject), aspect].filter(Boolean).join(":"),
);

export function assemble(aftermath: Aftermath, found: Case, listed: readonly Reached[]): Finding {
  const { fault, victims, symptoms } = found;
  const telling = symptoms.filter(
    ({ subject, consequence }) => consequence && sameRef(subject, fault.subject),
  );
  const evidence = [...chainOf(victims), ...telling.flatMap((one) => one.evidence), ...fault.evidence];
  const steps = [...fixOf(found), ...aftermath.stepsFor(fault, victims)];
  return {
    id: idOf(fault),
    code: fault.code,
    title: CAUSES[fault.code].title,
    severity: severityOf(found, listed),
    confidence: confidenceOf(found),
    subject: fault.subject,
    summary: summaryOf(aftermath, found),
    evidence: uniqueBy(evidence, ({ ref, text }) => `${refId(ref)} ${text}`).filter(({ text }) => text),
    blocked: listed.map(({ hold }) => hold.victim),
    fix: aftermath.sequence(uniqueBy(steps, (step) => step.command ?? step.text)),
    since: sinceOf(found),
    changes: [],
    log: fault.log,
  };
}
