import { clip, listInWords } from "@/lib/cluster/words";
import type { GateTrace } from "./gate";
import type { Check } from "./verdict";

const quoted = (text: string): string => JSON.stringify(clip(text, 80));

export function explainCheck({ subject, operator, wanted, actual, negate, remark }: Check): string {
  if (remark) return `${clip(subject, 120)}: ${remark}`;
  const wants = [negate && "not", operator, wanted !== undefined && quoted(wanted)].filter(Boolean).join(" ");
  return `${clip(subject, 120)} is ${actual ? quoted(actual) : "empty"}; wanted: ${wants}`;
}

/** The checks that gave a gate its verdict. None, for one that passed or that only a call leaves open. */
export function decidingChecks({ verdict, when, or }: GateTrace): Check[] {
  const unmet = [
    ...when,
    ...(or.every((check) => check.verdict === "fail") || verdict === "unknown" ? or : []),
  ];
  const orPassed = or.some((check) => check.verdict === "pass");
  return verdict === "pass"
    ? []
    : unmet.filter((check) => check.verdict === verdict && !(orPassed && or.includes(check)));
}

export function explainGate(gate: GateTrace): string {
  const [check] = decidingChecks(gate);
  if (gate.verdict === "pass") return `${gate.name} passes.`;
  if (!check) {
    const effect = gate.onFailedCall === "pass" ? "passes" : "closes";
    return `${gate.name} ${effect} only if the external call ${listInWords(gate.calls)} fails, and Sluice never makes it.`;
  }
  if (gate.verdict === "unknown") return `${gate.name} cannot be evaluated. ${explainCheck(check)}.`;
  const among =
    gate.or.length > 1 && gate.or.includes(check) ? `, as none of ${gate.or.length} alternatives holds` : "";
  return `${gate.name} fails${among}. ${explainCheck(check)}.`;
}
