import { uniqueBy } from "@/lib/base/collections";
import { earliest, formatTime, formatTimeIfAny, parseTime } from "@/lib/base/time";
import type { Ref } from "@/lib/store/object";
import { refId, sameRef } from "@/lib/store/ref";
import type { Change, Confidence, Finding, Severity } from "@/lib/triage/finding";
import type { Account, IncidentRecord } from "./records";

/** One root cause, from when Sluice first saw it until it ended. */
export interface Incident {
  id: string;
  /** The id of its finding, on the Triage page at `describedAt`. */
  finding: string;
  code: string;
  title: string;
  severity: Severity;
  confidence: Confidence;
  subject: Ref;
  summary: string;
  /** All that it blocked at any time. */
  blocked: Ref[];
  /** What moved shortly before it began. */
  changes: Change[];
  /** When the trouble began, which may be before Sluice was there to see it. */
  since?: string;
  openedAt: string;
  resolvedAt?: string;
  /** The moment that its texts are from: its latest while it lasts, and then its worst. */
  describedAt: string;
  /** How often it ended and came back. */
  returns: number;
}

const MOST_EVIDENCE = 12;

export function accountOf(finding: Finding, at: number): Account {
  const { id, code, title, severity, confidence, subject, summary, since, changes } = finding;
  const evidence = finding.evidence.slice(-MOST_EVIDENCE);
  const told = { code, title, severity, confidence, subject, summary, since, changes, evidence };
  return { at, finding: id, ...told, blockedTotal: finding.blocked.length };
}

export const headlineOf = (record: IncidentRecord): Account =>
  record.resolvedAt === undefined ? record.latest : record.worst;

/** Sluice may have begun to watch long after the trouble began. */
export function beganAt({ since, openedAt }: Incident): number {
  return earliest([parseTime(since), parseTime(openedAt)]) ?? 0;
}

export function incidentOf(record: IncidentRecord): Incident {
  const { id, openedAt, resolvedAt, returns, reached, worst } = record;
  const { at, finding, code, title, severity, confidence, subject, summary, ...told } = headlineOf(record);
  return {
    id,
    ...{ finding, code, title, severity, confidence, subject, summary },
    blocked: reached.flatMap(({ ref }) => (sameRef(ref, subject) ? [] : ref)),
    changes: uniqueBy(
      [...told.changes, ...worst.changes],
      ({ ref, what, to }) => `${refId(ref)} ${what} ${to}`,
    ),
    since: told.since,
    openedAt: formatTime(openedAt),
    resolvedAt: formatTimeIfAny(resolvedAt),
    describedAt: formatTime(at),
    returns,
  };
}
