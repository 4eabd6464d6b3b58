import { clip } from "@/lib/base/words";
import type { Ref } from "@/lib/store/object";
import { shortId } from "@/lib/store/ref";
import { type CauseCode, CAUSES } from "@/lib/triage/catalogue";
import type { Finding } from "@/lib/triage/finding";

export const LONGEST_SUMMARY = 300;
const MOST_EVIDENCE = 10;

type Parts = Pick<Finding, "summary" | "fix"> &
  Partial<Pick<Finding, "severity" | "confidence" | "evidence" | "blocked">>;

/** A finding about the change itself, for which there is no chain of holds to follow. */
export function findingOf(code: CauseCode, subject: Ref, parts: Parts): Finding {
  const { title, severity } = CAUSES[code];
  return {
    id: `${code}:${shortId(subject)}`,
    code,
    title,
    severity: parts.severity ?? severity,
    confidence: parts.confidence ?? "established",
    subject,
    summary: clip(parts.summary, LONGEST_SUMMARY),
    evidence: parts.evidence?.slice(0, MOST_EVIDENCE) ?? [],
    blocked: parts.blocked ?? [],
    fix: parts.fix,
    changes: [],
  };
}
