import { Hand } from "lucide-react";
import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import type { Tone } from "@/components/ui/tone";
import type { Plan, PlanPart } from "@/lib/actions/plan";
import { hasWorked, type PlanEnd } from "@/lib/actions/progress";
import { groupBy } from "@/lib/base/collections";
import { count, listInWords } from "@/lib/base/words";
import { refId } from "@/lib/store/ref";
import type { Run } from "./use-run";
import { CommandLine } from "@/components/ui/copy";

export function Omissions({ plan: { leftOut, notes } }: { plan: Plan }): ReactNode {
  if (leftOut.length + notes.length === 0) return null;
  return (
    <Callout tone="unknown" title="Left out">
      {[...groupBy(leftOut, ({ reason }) => reason)].map(([reason, objects]) => (
        <p key={reason}>
          <span className="font-medium">{listInWords(objects.map(({ ref }) => refId(ref)))}</span>: {reason}
        </p>
      ))}
      {notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
    </Callout>
  );
}

/** The steps of a fix that only a person can take, and without which what follows changes nothing. */
export function ManualSteps({ part: { manual }, title }: { part: PlanPart; title: string }): ReactNode {
  if (!manual) return null;
  return (
    <Callout tone="warning" icon={Hand} title={title}>
      {manual.map(({ text, command }, index) => (
        <div key={index} className="mt-1 flex flex-col gap-1">
          <p>{text}</p>
          {command && <CommandLine command={command} />}
        </div>
      ))}
    </Callout>
  );
}

const ENDINGS: Record<PlanEnd["outcome"] | "unready" | "paused", { tone: Tone; title: string }> = {
  done: { tone: "ok", title: "Finished" },
  paused: { tone: "info", title: "Paused" },
  unready: { tone: "warning", title: "Resumed, but not all is Ready" },
  failed: { tone: "critical", title: "Stopped at a failure" },
  unconfirmed: { tone: "warning", title: "No result from Flux" },
};

export function Outcome({ run: { plan, end, interruption, progress } }: { run: Run }): ReactNode {
  if (interruption)
    return (
      <Callout tone="warning" title="Not finished">
        {interruption}
      </Callout>
    );
  if (!end) return null;
  const isUnready = end.outcome === "done" && !hasWorked(end);
  const next = plan.later?.[0];
  const isPaused = hasWorked(end) && next !== undefined && next.steps.length > 0;
  const { tone, title } = ENDINGS[isPaused ? "paused" : isUnready ? "unready" : end.outcome];
  const failures = progress.filter((step) => step?.state === "failed").length;
  // Success on old input is no cause for green.
  const unmoved = tone === "ok" && end.revisions.length > 0 && !end.moved;
  const ending = (
    <Callout
      tone={unmoved ? "info" : tone}
      title={failures > 1 ? `${count(failures, "step")} failed` : title}
    >
      {end.message}
    </Callout>
  );
  return (
    <div className="flex flex-col gap-3">
      {ending}
      {next && hasWorked(end) && (
        <ManualSteps
          part={next}
          title={isPaused ? "Do this by hand, then continue" : "Afterwards, by hand"}
        />
      )}
    </div>
  );
}
