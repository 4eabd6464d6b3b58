"use client";

import { Play } from "lucide-react";
import { Fragment, type ReactNode, useEffect, useState } from "react";
import { useQuestion } from "@/components/live/hooks";
import { useLive } from "@/components/live/provider";
import { Button } from "@/components/ui/button";
import { ClusterLabel } from "@/components/ui/cluster";
import { CopyButton } from "@/components/ui/copy";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/inputs";
import { Loaded, Skeleton } from "@/components/ui/states";
import { REASON_LENGTH } from "@/lib/actions/limits";
import type { Plan } from "@/lib/actions/plan";
import { count } from "@/lib/base/words";
import { named } from "@/lib/store/ref";
import { type Intent, VERBS } from "./intent";
import { ManualSteps, Omissions, Outcome } from "./plan-notes";
import { type Options, ReconcileOptions } from "./plan-options";
import { StepList } from "./step-list";
import { type Run, useRun } from "./use-run";
import { hasWorked } from "@/lib/actions/progress";

function titleOf(intent: Intent): string {
  if ("finding" in intent) return `Fix: ${intent.finding.title}`;
  const [only, ...others] = intent.refs;
  const what = only && others.length === 0 ? named(only) : count(intent.refs.length, "object");
  return `${VERBS[intent.action]} ${what}`;
}

function Preview({ plan }: { plan: Plan }): ReactNode {
  return (
    <>
      <ManualSteps part={plan} title="Manual steps" />
      {plan.steps.length > 0 ? (
        <StepList steps={plan.steps} />
      ) : (
        <p className="text-muted">There is nothing to run.</p>
      )}
      {plan.later?.map((part, index) => (
        <Fragment key={index}>
          <ManualSteps
            part={part}
            title={part.steps.length > 0 ? "The plan pauses here for you" : "Afterwards, by hand"}
          />
          {part.steps.length > 0 && <StepList steps={part.steps} />}
        </Fragment>
      ))}
      <Omissions plan={plan} />
    </>
  );
}

function tallyOf({ progress }: Run): string {
  const ended = progress.filter((step) => step && step.state !== "running").length;
  return `${ended} of ${count(progress.length, "step")} ended`;
}

/** Shows a plan, runs exactly that plan, and follows each step to its result. */
export function PlanDialog({ intent, onClose }: { intent: Intent; onClose: () => void }): ReactNode {
  const { cluster } = useLive();
  const [options, setOptions] = useState<Options>({ reach: "whole" });
  const [reason, setReason] = useState("");
  const [triedToClose, setTriedToClose] = useState(false);
  const { run, isRunning, start, stop, clear } = useRun();
  const question = "finding" in intent ? { finding: intent.finding.id } : { ...intent, ...options };
  const preview = useQuestion("actions/plan", run ? undefined : question, { keepPrevious: true });
  const plan = preview.isFetching || preview.isError ? undefined : preview.data;
  const action = "finding" in intent ? undefined : intent.action;
  const canRun = plan !== undefined && plan.steps.length > 0;
  const begin = (): void => {
    setTriedToClose(false);
    if (canRun) start(plan, reason);
  };

  // Back takes the page from under the dialog. A plan that has begun goes on, and stays in sight to its end.
  const hasBegun = run !== undefined;
  useEffect(() => {
    if (hasBegun) return;
    window.addEventListener("popstate", onClose);
    return () => window.removeEventListener("popstate", onClose);
  }, [hasBegun, onClose]);

  const [next, ...later] = run?.end && hasWorked(run.end) ? (run.plan.later ?? []) : [];
  const rest = run && next?.steps.length ? { ...run.plan, ...next, later } : undefined;

  // One button serves all three phases, so the keyboard focus stays on it.
  const main = !run
    ? {
        variant: "primary" as const,
        icon: Play,
        disabled: !canRun,
        onClick: begin,
        children: canRun ? `Run ${count(plan.steps.length, "step")}` : "Run",
      }
    : isRunning
      ? // The second click of a double click on Run lands here.
        { onClick: ({ detail }: { detail: number }) => detail > 1 || stop(), children: "Stop" }
      : rest
        ? { onClick: onClose, children: "Close" }
        : { variant: "primary" as const, onClick: onClose, children: "Done" };

  const footer = (
    <>
      <div className="mr-auto min-w-0 flex-1 text-xs text-muted">
        {!run && canRun && (
          <CopyButton
            worded
            label="Copy commands"
            text={plan.steps.map(({ command }) => command).join("\n")}
          />
        )}
        <span role="status">
          {run &&
            isRunning &&
            (triedToClose ? "The plan runs only while this is open. Stop it to close." : tallyOf(run))}
        </span>
      </div>
      {!run && (
        <Button onClick={onClose} className="max-sm:hidden">
          Cancel
        </Button>
      )}
      {run && !isRunning && run.end?.outcome !== "done" && <Button onClick={clear}>Plan again</Button>}
      <Button {...main} />
      {/* A button of its own, so that a stray Enter does not skip the manual step. */}
      {rest && (
        <Button variant="primary" icon={Play} onClick={() => start(rest, reason)}>
          Continue with {count(rest.steps.length, "step")}
        </Button>
      )}
    </>
  );

  return (
    <Dialog
      title={
        <>
          {titleOf(intent)}
          {cluster && (
            <span className="mt-1.5 block">
              <span className="sr-only"> in </span>
              <ClusterLabel name={cluster} />
            </span>
          )}
        </>
      }
      onClose={isRunning ? () => setTriedToClose(true) : onClose}
      footer={footer}
    >
      {run ? (
        <StepList steps={run.plan.steps} run={run} />
      ) : (
        <>
          {"refs" in intent && action === "reconcile" && (
            <ReconcileOptions refs={intent.refs} plan={preview.data} value={options} onChange={setOptions} />
          )}
          {action === "suspend" && (
            <Field label="Reason (optional, shown to whoever finds it suspended)">
              <Input
                autoFocus
                value={reason}
                maxLength={REASON_LENGTH}
                onChange={(event) => setReason(event.target.value)}
                onKeyDown={({ key, nativeEvent }) => key === "Enter" && !nativeEvent.isComposing && begin()}
              />
            </Field>
          )}
          <Loaded query={preview} skeleton={<Skeleton rows={2} />}>
            {(shown) => <Preview plan={shown} />}
          </Loaded>
        </>
      )}
      <div role="status" className="sticky bottom-0 empty:absolute">
        {run && <Outcome run={run} />}
      </div>
    </Dialog>
  );
}
