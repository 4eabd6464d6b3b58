import { groupBy } from "@/lib/base/collections";
import { listInWords } from "@/lib/base/words";
import { sameRef } from "@/lib/store/ref";
import { outageSentences } from "@/lib/tenants/explain-state";
import { type Registration, registrationsOf } from "@/lib/tenants/registration";
import { type Finding, isAlarm } from "@/lib/triage/finding";
import type { Scene } from "@/lib/triage/scene";
import { triage } from "@/lib/triage/triage";

export interface Alarm {
  id: string;
  severity: "critical" | "warning";
  /** What it means for the cluster's users. */
  text: string;
  causes: string[];
  /** The id of the finding that has the fix. */
  finding?: string;
}

const MOST_CAUSES = 3;

function alarmIdOf({ state, definition }: Registration): string | undefined {
  if (state === "failing-open" || state === "failing-closed") return definition ? "operator" : "others";
  if (state === "missing" && definition?.set === "static") return "operator";
  return state === "missing" || state === "invalid-rule" ? "rules" : undefined;
}

function causeOf({ name, state, definition, live, tenants }: Registration): string {
  if (live) {
    const failed = live.backend.checks
      .filter(({ obstacle }) => obstacle === live.backend.failure?.obstacle)
      .map(({ text }) => text);
    return definition ? failed.join(" ") : `${name}: ${failed.join(" ")}`;
  }
  return state === "invalid-rule"
    ? `Go rejects the hostname regex of ${listInWords(tenants.map((tenant) => tenant.name))}.`
    : `${name} is not registered.`;
}

/** Triage may have followed the outage further, so its finding is known by the evidence and not by its code. */
function findingFor(scene: Scene, { live, tenants }: Registration): string | undefined {
  const subject = live?.webhook.configuration ?? tenants[0]?.ref;
  const tellsOf = ({ code, severity, evidence }: Finding): boolean =>
    subject
      ? isAlarm({ severity }) && evidence.some(({ ref }) => sameRef(ref, subject))
      : code === "tenant-webhooks-gone";
  return triage(scene).find(tellsOf)?.id;
}

function alarmOf(scene: Scene, id: string, broken: Registration[]): Alarm {
  const causes = [...new Set(broken.map(causeOf))];
  const rest = causes.length > MOST_CAUSES ? [`And ${causes.length - MOST_CAUSES} more.`] : [];
  return {
    id,
    severity: id === "rules" ? "warning" : "critical",
    text: id === "rules" ? "Some tenant rules are set and not enforced." : outageSentences(broken).join(" "),
    causes: [...causes.slice(0, MOST_CAUSES), ...rest],
    finding: broken[0] && findingFor(scene, broken[0]),
  };
}

/** At most three, worst first: the operator's outage, other products' outages, and rules that never took effect. */
export function alarmsOf(scene: Scene): Alarm[] {
  const groups = groupBy(registrationsOf(scene), alarmIdOf);
  return ["operator", "others", "rules"].flatMap((id) => {
    const broken = groups.get(id);
    return broken ? alarmOf(scene, id, broken) : [];
  });
}
