import type { Cluster } from "@/lib/cluster/cluster";
import { uniqueBy } from "@/lib/cluster/collections";
import { refId } from "@/lib/cluster/ref";
import { formatTime } from "@/lib/cluster/time";
import { clip, count } from "@/lib/cluster/words";
import { type Evidence, type Finding, SEVERITIES, type Severity } from "@/lib/triage/finding";
import type { Fault } from "@/lib/triage/rule";
import { recoverySteps } from "./recovery";
import type { Reached } from "./victims";

const LONGEST_SUMMARY = 300;
const LONGEST_CHAIN = 40;

/** A root with all that the walk found behind it. */
export interface Case {
  fault: Fault;
  victims: readonly Reached[];
  /** The faults that gave way to it, nearest first. */
  symptoms: readonly Fault[];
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

function severityOf({ fault, victims, symptoms }: Case): Severity {
  if (fault.passing) return "info";
  if (victims.length > 0) return "critical";
  const all = [fault, ...symptoms];
  return SEVERITIES.find((severity) => all.some((one) => one.severity === severity)) ?? fault.severity;
}

function summaryOf({ fault, symptoms }: Case): string {
  const consequence = symptoms.find((symptom) => symptom.consequence)?.consequence;
  if (!consequence) return clip(fault.summary, LONGEST_SUMMARY);
  const ending = clip(consequence, LONGEST_SUMMARY / 2);
  return `${clip(fault.summary, LONGEST_SUMMARY - ending.length - 1)} ${ending}`;
}

function sinceOf({ fault, symptoms }: Case): string | undefined {
  const earliest = symptoms.reduce((time, { since }) => Math.min(time, since ?? Infinity), Infinity);
  const since = fault.since ?? earliest;
  return Number.isFinite(since) ? formatTime(since) : undefined;
}

export function assemble(cluster: Cluster, found: Case): Finding {
  const { fault, victims, symptoms } = found;
  const telling = symptoms.filter((symptom) => symptom.consequence).slice(0, 3);
  const evidence = [...chainOf(victims), ...telling.flatMap((one) => one.evidence), ...fault.evidence];
  const own = [...fault.fix, ...symptoms.flatMap((symptom) => symptom.alsoFix ?? [])];
  return {
    id: [fault.code, refId(fault.subject), fault.aspect].filter(Boolean).join(":"),
    code: fault.code,
    title: fault.title,
    severity: severityOf(found),
    subject: fault.subject,
    summary: summaryOf(found),
    evidence: uniqueBy(evidence, ({ ref, text }) => `${refId(ref)} ${text}`).filter(({ text }) => text),
    blocked: victims.map(({ hold }) => hold.victim),
    fix: uniqueBy([...own, ...recoverySteps(cluster, fault, victims)], (step) => step.command ?? step.text),
    since: sinceOf(found),
  };
}
