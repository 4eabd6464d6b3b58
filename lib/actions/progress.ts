import type { Ref } from "@/lib/store/object";

/** `not-run`: an earlier step did not succeed. `unconfirmed`: the request is written, but no result came. */
export type StepResult = "done" | "skipped" | "failed" | "unconfirmed" | "not-run";

export interface Result<State = StepResult> {
  state: State;
  message: string;
  /** For a resume that was written, and so has happened: the reconcile that it started. */
  reconcile?: { state: "running" | StepResult; message: string };
}

export interface StepProgress extends Result<"running" | StepResult> {
  type: "step";
  index: number;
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
  /** Whether what the plan was made for got a new revision or spec. The message says which. */
  moved: boolean;
  message: string;
  revisions: RevisionChange[];
  /** How the reconciles that resumes started have ended. They are no part of `outcome`. */
  reconciles: Record<"done" | "failed" | "unconfirmed", number>;
}

export type PlanProgress = StepProgress | PlanEnd;

export const hasWorked = ({ outcome, reconciles }: PlanEnd): boolean =>
  outcome === "done" && reconciles.failed + reconciles.unconfirmed === 0;
