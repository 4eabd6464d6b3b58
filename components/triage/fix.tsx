"use client";

import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { OffInThePast } from "@/components/actions/off-in-the-past";
import { useOpenPlan } from "@/components/actions/plan-provider";
import { useMayPatch } from "@/components/live/hooks";
import { useIsPast } from "@/components/live/rewind";
import { Button } from "@/components/ui/button";
import { CommandLine } from "@/components/ui/copy";
import { Section } from "@/components/ui/panel";
import type { Finding, FixStep } from "@/lib/triage/finding";

type Fixable = Pick<Finding, "id" | "title" | "fix">;

/** For those who may patch an object of the fix, in the cluster that this stands in. */
export function RunFix({ finding, label }: { finding: Fixable; label?: string }): ReactNode {
  const mayPatch = useMayPatch();
  const openPlan = useOpenPlan();
  return (
    finding.fix.some(({ step }) => step && mayPatch(step.ref)) && (
      <Button
        variant="primary"
        size="small"
        icon={Play}
        aria-label={label}
        onClick={() => openPlan({ finding })}
        className="-my-1.5"
      >
        Run the fix…
      </Button>
    )
  );
}

export function FixSteps({
  label,
  steps,
  from = 0,
}: {
  label: string;
  steps: readonly FixStep[];
  from?: number;
}): ReactNode {
  return (
    <ol aria-label={label} start={from + 1} className="flex flex-col gap-3 pt-1">
      {steps.map(({ text, command }, index) => (
        <li key={index} className="flex gap-2.5">
          <span
            aria-hidden
            className="grid size-5 shrink-0 place-items-center rounded-full bg-accent-tint text-xs font-semibold text-accent"
          >
            {from + index + 1}
          </span>
          <div className="flex min-w-0 flex-1 flex-col gap-1">
            <p className="wrap-anywhere">{text}</p>
            {command && <CommandLine command={command} />}
          </div>
        </li>
      ))}
    </ol>
  );
}

export const fixTitle = (steps: readonly FixStep[]): string =>
  steps.length > 1 ? "The fix, in this order" : "The fix";

export function Fix({ finding }: { finding: Finding }): ReactNode {
  const isPast = useIsPast();
  if (finding.fix.length === 0) return null;
  return (
    <Section title={fixTitle(finding.fix)} actions={isPast ? <OffInThePast /> : <RunFix finding={finding} />}>
      <FixSteps label="The fix" steps={finding.fix} />
    </Section>
  );
}
