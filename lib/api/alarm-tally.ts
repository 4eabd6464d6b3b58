// Apart from the tallies that need triage, so that a page can import it.
import { count } from "@/lib/base/words";
import type { SeverityCounts } from "./triage/findings";

/** The figure beside a screen's name in the navigation. */
export interface Tally {
  count: number;
  tone: "critical" | "warning" | "neutral";
  /** What is counted, for a tooltip and for screen readers: "2 webhooks not enforcing". */
  label: string;
}

export function alarmTally(
  { critical, warning }: SeverityCounts,
  one: string,
  many?: string,
): Tally | undefined {
  const alarms = critical + warning;
  if (alarms === 0) return undefined;
  return { count: alarms, tone: critical > 0 ? "critical" : "warning", label: count(alarms, one, many) };
}
