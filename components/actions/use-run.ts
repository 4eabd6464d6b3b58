import { useEffect, useRef, useState } from "react";
import { readEvents } from "@/components/live/events";
import { useLive } from "@/components/live/provider";
import { request } from "@/components/live/request";
import type { Plan } from "@/lib/actions/plan";
import type { PlanEnd, PlanProgress, StepProgress } from "@/lib/actions/progress";
import { messageOf } from "@/lib/base/errors";
import { textAt } from "@/lib/base/fields";

export interface Run {
  /** As it was shown, whatever the cluster has done since. */
  plan: Plan;
  progress: readonly (StepProgress | undefined)[];
  end?: PlanEnd;
  /** Why there will be no end. */
  interruption?: string;
}

export interface Runner {
  run?: Run;
  isRunning: boolean;
  start: (plan: Plan, reason: string) => void;
  stop: () => void;
  clear: () => void;
}

const STANDS = "Requests already written still stand; later steps were not run.";

function isProgress(data: unknown): data is PlanProgress {
  return textAt(data, "type") === "step" || textAt(data, "type") === "end";
}

/** A plan lives as long as its request, so closing the tab or leaving Sluice stops it. */
export function useRun(): Runner {
  const { cluster } = useLive();
  const [run, setRun] = useState<Run>();
  const connection = useRef<AbortController>(undefined);
  const isRunning = run !== undefined && !run.end && !run.interruption;

  useEffect(() => () => connection.current?.abort(), []);
  useEffect(() => {
    if (!isRunning) return;
    const askFirst = (event: BeforeUnloadEvent): void => event.preventDefault();
    window.addEventListener("beforeunload", askFirst);
    return () => window.removeEventListener("beforeunload", askFirst);
  }, [isRunning]);

  const interrupt = (interruption: string): void =>
    setRun((last) => (last && !last.end ? { interruption, ...last } : last));

  const receive = (_name: string, data: unknown): void => {
    if (!isProgress(data)) return;
    setRun(
      (last) =>
        last &&
        (data.type === "end"
          ? { ...last, end: data }
          : { ...last, progress: last.progress.with(data.index, data) }),
    );
  };

  const start = (plan: Plan, reason: string): void => {
    const { signal } = (connection.current = new AbortController());
    setRun({ plan, progress: plan.steps.map(() => undefined) });
    const steps = plan.steps.map(({ action, ref, force, reset, asParent, after }) => ({
      action,
      ref,
      force,
      reset,
      asParent,
      after,
    }));
    const lost = (): void => {
      if (!signal.aborted) interrupt(`The connection to Sluice was lost. ${STANDS}`);
    };
    request("actions/run", { cluster }, { body: { steps, reason }, signal }).then(
      (response) => readEvents(response, receive).then(lost, lost),
      (error: unknown) => signal.aborted || interrupt(messageOf(error)),
    );
  };

  const stop = (): void => {
    connection.current?.abort();
    interrupt(`You stopped the plan. ${STANDS}`);
  };

  return { run, isRunning, start, stop, clear: () => setRun(undefined) };
}
