import type { Params } from "@/lib/api/address";
import type { ReplyOf, ViewName } from "@/lib/api/registry";
import type { SourceInfo } from "@/lib/api/view";
import type { PlanEnd, StepProgress } from "@/lib/actions/progress";

/** What a command asks: a cluster or files that it reads itself, or a running Sluice. */
export interface Reader {
  source: SourceInfo;
  now: number;
  /** `at` takes the place of `--at`, for this question. */
  ask<Name extends ViewName>(name: Name, params?: Params, at?: string): Promise<ReplyOf<Name>>;
  snapshot(): Promise<Iterable<string> | AsyncIterable<Uint8Array>>;
  /** Takes the parameters of `actions/run`. */
  run(request: Params, report: (progress: StepProgress) => void): Promise<PlanEnd>;
}
