import type { Step } from "@/lib/flux/steps";
import type { Ref } from "@/lib/store/object";
import type { Finding } from "@/lib/triage/finding";

/** What a button asks for. The server turns it into a plan. */
export type Intent =
  { action: Step["action"]; refs: Ref[] } | { finding: Pick<Finding, "id" | "title" | "fix"> };

export const VERBS: Record<Step["action"], string> = {
  reconcile: "Reconcile",
  suspend: "Suspend",
  resume: "Resume",
};
