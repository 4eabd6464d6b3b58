import { groupBy } from "@/lib/base/collections";
import { listInWords } from "@/lib/base/words";
import { sameRef } from "@/lib/store/ref";
import { outageSentences } from "@/lib/tenants/explain-state";
import { type Registration, registrationsOf } from "@/lib/tenants/registration";
import { type Finding, isAlarm } from "@/lib/triage/finding";
import type { Scene } from "@/lib/triage/scene";
import { findingsAbout, triage } from "@/lib/triage/triage";
import { installationOf } from "@/lib/tenants/installation";
import type { Ref } from "@/lib/store/object";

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

/** Other findings may name the same Tenant, and their fix would not end this alarm. */
function findingFor(
  scene: Scene,
  { name, state, definition, live, tenants }: Registration,
): Finding | undefined {
  const alarms = triage(scene).filter(isAlarm);
  // Triage may have followed an outage further, so its finding is known by the evidence and not by its code.
  if (live)
    return alarms.find(({ evidence }) =>
      evidence.some(({ ref }) => sameRef(ref, live.webhook.configuration)),
    );
  if (definition?.set === "static") return alarms.find(({ code }) => code === "tenant-webhooks-gone");
  const about = (ref: Ref): Finding[] => findingsAbout(scene, ref).map(({ finding }) => finding);
  const ofTenants = tenants.flatMap(({ ref }) => about(ref));
  if (state === "invalid-rule") return ofTenants.find(({ code }) => code === "tenant-regex-invalid");
  const { controller } = installationOf(scene.cluster);
  if (controller?.ailment) return about(controller.ref).find(isAlarm);
  return ofTenants.find(({ code, id }) => code === "tenant-webhook-missing" && id.endsWith(`:${name}`));
}

function alarmOf(scene: Scene, id: string, broken: Registration[]): Alarm {
  const causes = [...new Set(broken.map(causeOf))];
  const rest = causes.length > MOST_CAUSES ? [`And ${causes.length - MOST_CAUSES} more.`] : [];
  return {
    id,
    severity: id === "rules" ? "warning" : "critical",
    text: id === "rules" ? "Some tenant rules are set and not enforced." : outageSentences(broken).join(" "),
    causes: [...causes.slice(0, MOST_CAUSES), ...rest],
    finding: broken[0] && findingFor(scene, broken[0])?.id,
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
