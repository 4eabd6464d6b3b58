import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import { z } from "zod";
import type { Plan, PlanPart } from "@/lib/actions/plan";
import { hasWorked, type PlanEnd, type StepProgress } from "@/lib/actions/progress";
import { BadInput } from "@/lib/base/errors";
import { count } from "@/lib/base/words";
import { refId } from "@/lib/store/ref";
import type { Finding } from "@/lib/triage/finding";
import { printerOf, reportCommand, withReader } from "@/server/cli/report";
import { paint, type Style, writeText } from "@/server/cli/terminal";
import { optionsOf } from "@/server/flags";
import { withHelp } from "@/server/cli/help";
import { PROGRAM } from "@/server/program-name";

const options = z.object({ reason: z.string().optional(), output: z.string().optional() });

const PAUSED = "Stopped before a manual step. The rest of the fix was not run.";

const STYLES: Record<StepProgress["state"], Style> = {
  running: "dim",
  done: "green",
  skipped: "dim",
  failed: "red",
  unconfirmed: "yellow",
  "not-run": "dim",
};

const block = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [[paint("bold", title), ...lines].join("\n")] : [];

function partAsText({ manual = [], steps }: PlanPart, cluster: string, isLater: boolean): string[] {
  const byHand = manual.flatMap(({ text, command }) => [
    `  - ${text}`,
    ...(command ? [`    ${paint("green", command)}`] : []),
  ]);
  const planned = steps.flatMap(({ action, ref, command, caution }, index) => [
    `  ${index + 1}. ${command ?? `${action} ${refId(ref)}`}`,
    ...(caution ? [`     ${paint("yellow", caution)}`] : []),
  ]);
  return [
    ...block(isLater ? "Then, by hand" : "Manual steps, which Sluice does not run", byHand),
    ...block(isLater ? `Only after that, in ${cluster}` : `Plan for ${cluster}`, planned),
  ];
}

function planAsText({ title, subject, summary }: Finding, plan: Plan, cluster: string): string {
  const { later = [], leftOut, notes } = plan;
  return [
    `${paint("bold", title)}  ${refId(subject)}\n${summary}`,
    ...[plan, ...later].flatMap((part) => partAsText(part, cluster, part !== plan)),
    ...block("Left out", [...leftOut.map(({ ref, reason }) => `  ${refId(ref)}: ${reason}`), ...notes]),
  ].join("\n\n");
}

function progressAsText({ index, state, message, reconcile }: StepProgress, { steps }: PlanPart): string {
  const step = steps[index];
  const place = `[${index + 1}/${steps.length}] ${step ? `${step.action} ${refId(step.ref)}` : ""}`;
  return `${place}: ${paint(STYLES[state], state.replace("-", " "))}. ${message}${reconcile ? ` ${reconcile.message}` : ""}`;
}

async function isConfirmed(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`\n${question} [y/N] `).catch(() => "");
  terminal.close();
  return /^y(?:es)?$/i.test(answer.trim());
}

export const fixCommand: Command = reportCommand("fix", "show a finding's plan, and run it")
  .argument("<finding>", `its id, as ${PROGRAM} triage prints it`)
  .option("--yes", "run it without asking")
  .option("--reason <text>", "why, for the Event and the history")
  .action(async (id: string, { yes }: { yes?: boolean }) => {
    const { reason, output } = optionsOf(fixCommand, options);
    const print = printerOf(fixCommand);
    const say = (text: string): void => writeText(output === "json" ? process.stderr : process.stdout, text);
    await withReader(
      fixCommand,
      async (reader) => {
        if (reader.source.mode === "snapshot")
          throw new BadInput(
            `Nothing can be run on ${reader.source.rewound ? "the past" : "a snapshot"}. \`${PROGRAM} triage\` prints the steps.`,
          );
        const { finding } = await reader.ask("finding", { id, limit: 0 });
        if (!finding)
          throw new BadInput(
            `There is no finding "${id}". It may be fixed already; \`${PROGRAM} triage\` prints the ids.`,
          );
        const { manual, steps, later, leftOut, notes } = await reader.ask("actions/plan", { finding: id });
        const plan = { manual, steps, later, leftOut, notes };
        const cluster = reader.source.name;
        say(planAsText(finding, plan, cluster));
        if (steps.length === 0) throw new BadInput("Sluice can run no step of this fix, so nothing was run.");
        if (!yes && !(await isConfirmed(`Run ${count(steps.length, "step")}?`)))
          throw new BadInput(`Nothing was run.${process.stdin.isTTY ? "" : " Give --yes to run it."}`);
        const results: StepProgress[] = [];
        const run = (part: PlanPart): Promise<PlanEnd> => {
          const from = results.length;
          say("");
          return reader.run({ steps: part.steps, reason }, (progress) => {
            results[from + progress.index] = { ...progress, index: from + progress.index };
            say(progressAsText(progress, part));
          });
        };
        let end = await run(plan);
        const left = [...(later ?? [])];
        // Only a person can say that a manual step is done, so --yes does not.
        for (let next = left[0]; !yes && hasWorked(end) && next?.steps.length; next = left[0]) {
          say(`\n${[end.message, ...partAsText(next, cluster, true)].join("\n\n")}`);
          if (!(await isConfirmed(`Is that done? Run ${count(next.steps.length, "more step")}?`))) break;
          end = await run(next);
          left.shift();
        }
        const isPaused = left.some((part) => part.steps.length > 0);
        const rest = hasWorked(end) ? left.flatMap((part) => partAsText(part, cluster, true)) : [];
        await print({ finding: finding.id, plan, results, end, left }, () =>
          [`\n${end.message}`, ...(isPaused && rest.length > 0 ? [PAUSED] : []), ...rest].join("\n\n"),
        );
        if (!hasWorked(end) || isPaused) process.exitCode = 1;
      },
      { writes: true },
    );
  });

withHelp(fixCommand, {
  examples: {
    "Show the plan, and ask before running it": "sluice fix suspended:Kustomization/shop/web",
    "From a script": 'sluice fix suspended:Kustomization/shop/web --yes --reason "the freeze is over"',
  },
  failsWhen: "the plan ran and did not work, or stopped before a manual step",
  withoutVariable: ["--yes"],
});
