import type { Ref } from "@/lib/cluster/object";

/** `not-run`: an earlier step did not succeed. `unconfirmed`: the request is written, but no result came. */
export type StepResult = "done" | "skipped" | "failed" | "unconfirmed" | "not-run";

export interface StepProgress {
  type: "step";
  index: number;
  state: "running" | StepResult;
  message: string;
}

export interface RevisionChange {
  ref: Ref;
  from?: string;
  to?: string;
  moved: boolean;
}

export interface PlanEnd {
  type: "end";
  outcome: "done" | "failed" | "unconfirmed";
  /** Whether the revision moved on what the plan was made for. The message says the same in words. */
  moved: boolean;
  message: string;
  revisions: RevisionChange[];
}

export type PlanProgress = StepProgress | PlanEnd;
