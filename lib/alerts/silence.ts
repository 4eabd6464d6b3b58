import { type Finding, isAlarm } from "@/lib/triage/finding";
import { causeLabels, matchersOf } from "./labels";

/**
 * Alertmanager's form for a new silence, filled in. It is made from the viewer's own finding, so it tells them nothing
 * new. A finding that only stands in for a cause that they cannot see has no alert.
 */
export function silenceUrl(alertmanager: string, cluster: string, finding: Finding): string | undefined {
  if (!isAlarm(finding) || finding.code === "cause-hidden") return undefined;
  const filter = `{${matchersOf(causeLabels(cluster, finding)).join(",")}}`;
  return `${alertmanager}/#/silences/new?filter=${encodeURIComponent(filter)}`;
}
