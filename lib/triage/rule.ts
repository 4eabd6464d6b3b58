import { messageOf } from "@/lib/base/errors";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refOf } from "@/lib/store/ref";
import type { Scene } from "./scene";
import { type Fault, notice, type Signal } from "./signals";

/** A rule looks one hop far and knows no other rule. The engine follows the links. */
export type Rule<Where extends Scene = Scene> = (scene: Where) => Iterable<Signal>;

export function checkFailed(subject: Ref, error: unknown): Fault {
  return notice("check-failed", {
    subject,
    summary: `One of Sluice's checks broke on ${subject.kind} ${subject.name}, so a fault may be missing from this list. The other checks ran.`,
    evidence: [{ ref: subject, text: messageOf(error) }],
    fix: [{ text: "Report this as a bug in Sluice, with a redacted snapshot.", command: "sluice snapshot" }],
  });
}

/** Inspects objects one by one, so that one which makes a rule throw costs only its own signals. */
export function inspectEach<Item extends KubeObject | { object: KubeObject }>(
  items: Iterable<Item>,
  inspect: (item: Item) => Iterable<Signal>,
): Signal[] {
  const signals: Signal[] = [];
  for (const item of items) {
    try {
      for (const signal of inspect(item)) signals.push(signal);
    } catch (error) {
      signals.push(checkFailed(subjectOf(item), error));
    }
  }
  return signals;
}

function subjectOf(item: KubeObject | { object: KubeObject }): Ref {
  return refOf("metadata" in item ? item : item.object);
}
