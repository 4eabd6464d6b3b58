import { count } from "@/lib/base/words";
import { isOperatorCause } from "@/lib/triage/catalogue";
import type { Scene } from "@/lib/triage/scene";
import { triage } from "@/lib/triage/triage";
import { alarmTally, type Tally } from "./alarm-tally";
import { countBroken } from "./layers/statuses";
import { countBySeverity } from "./triage/findings";
import type { ViewContext } from "./view";

export const triageTally = (scene: Scene): Tally | undefined =>
  alarmTally(countBySeverity(triage(scene)), "root cause");

export function operatorsTally(scene: Scene): Tally | undefined {
  const findings = triage(scene).filter(({ code }) => isOperatorCause(code));
  return alarmTally(countBySeverity(findings), "problem with operators", "problems with operators");
}

export function layersTally(context: ViewContext): Tally | undefined {
  const broken = countBroken(context);
  const label = `${count(broken, "layer or source", "layers and sources")} broken or held up`;
  return broken > 0 ? { count: broken, tone: "warning", label } : undefined;
}
