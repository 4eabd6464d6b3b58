import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import { z } from "zod";
import type { Plan } from "@/lib/actions/plan";
import type { PlanEnd, StepProgress } from "@/lib/actions/progress";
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

function planAsText(
  { title, subject, summary, fix }: Finding,
  { steps, leftOut, notes }: Plan,
  cluster: string,
): string {
  const manual = fix.flatMap(({ text, command, step, confirms }) =>
    step || confirms ? [] : [`  - ${text}`, ...(command ? [`    ${paint("green", command)}`] : [])],
  );
  const planned = steps.flatMap(({ action, ref, command, caution }, index) => [
    `  ${index + 1}. ${command ?? `${action} ${refId(ref)}`}`,
    ...(caution ? [`     ${paint("yellow", caution)}`] : []),
  ]);
  return [
    `${paint("bold", title)}  ${refId(subject)}\n${summary}`,
    ...block("Manual steps, which Sluice does not run", manual),
    ...block(`Plan for ${cluster}`, planned),
    ...block("Left out", [...leftOut.map(({ ref, reason }) => `  ${refId(ref)}: ${reason}`), ...notes]),
  ].join("\n\n");
}

function progressAsText({ index, state, message, reconcile }: StepProgress, { steps }: Plan): string {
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

const hasWorked = ({ outcome, reconciles }: PlanEnd): boolean =>
  outcome === "done" && reconciles.failed + reconciles.unconfirmed === 0;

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
            `There is no finding "${id}". It may be mended already; \`${PROGRAM} triage\` prints the ids.`,
          );
        const { steps, leftOut, notes } = await reader.ask("actions/plan", { finding: id });
        const plan = { steps, leftOut, notes };
        say(planAsText(finding, plan, reader.source.name));
        if (steps.length === 0) throw new BadInput("Sluice can run no step of this fix, so nothing was run.");
        if (!yes && !(await isConfirmed(`Run ${count(steps.length, "step")}?`)))
          throw new BadInput(`Nothing was run.${process.stdin.isTTY ? "" : " Give --yes to run it."}`);
        say("");
        const results: StepProgress[] = [];
        const end = await reader.run({ steps, reason }, (progress) => {
          results[progress.index] = progress;
          say(progressAsText(progress, plan));
        });
        await print({ finding: finding.id, plan, results, end }, () => `\n${end.message}`);
        if (!hasWorked(end)) process.exitCode = 1;
      },
      { writes: true },
    );
  });

withHelp(fixCommand, {
  examples: {
    "Show the plan, and ask before running it": "sluice fix suspended:Kustomization/shop/web",
    "From a script": 'sluice fix suspended:Kustomization/shop/web --yes --reason "the freeze is over"',
  },
  failsWhen: "the plan ran and did not work",
  withoutVariable: ["--yes"],
});
