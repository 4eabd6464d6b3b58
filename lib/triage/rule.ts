import type { Ref } from "@/lib/cluster/object";
import type { Evidence, FixStep, Severity } from "./finding";
import type { Scene } from "./scene";

/** "This object has this fault." */
export interface Fault {
  subject: Ref;
  /** Stable and kebab-case, one per kind of cause. */
  code: string;
  title: string;
  /** Its severity alone. The engine raises it to critical when others are blocked. */
  severity: Severity;
  /** Our own plain words, at most 300 characters. */
  summary: string;
  evidence: Evidence[];
  fix: FixStep[];
  since?: number;
  /** Tells apart faults of one code on one subject, such as two webhooks in one configuration. */
  aspect?: string;
}

/** "This object is held up by that one." The victim is then folded under that one's root. */
export interface Hold {
  victim: Ref;
  by: Ref;
  /** What the victim says, or why it is held although it says nothing. */
  text: string;
}

/** A rule looks one hop far and knows no other rule. The engine follows the links. */
export type Rule = (scene: Scene) => Iterable<Fault | Hold>;
