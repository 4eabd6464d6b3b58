import type { Command } from "commander";
import { z } from "zod";
import type { DecisionRow } from "@/lib/api/operators/decisions";
import type { ReplyOf } from "@/lib/api/registry";
import { count } from "@/lib/base/words";
import type { Outcome } from "@/lib/operators/trace/outcome";
import { refName } from "@/lib/store/ref";
import { report, reportCommand } from "@/server/cli/report";
import { paint, type Style, table, writeText } from "@/server/cli/terminal";
import { optionsOf } from "@/server/flags";
import { withHelp } from "@/server/cli/help";

type Reply = ReplyOf<"decisions">;

const STYLES: Record<Outcome, Style> = {
  reconcile: "green",
  "dropped-at-enqueue-gate": "yellow",
  "held-at-reconcile-gate": "yellow",
  "no-such-object": "red",
  unknown: "dim",
};

function whyOf({ outcomes, reason = "", difference }: DecisionRow, { semantics }: Reply): string {
  const other = semantics === "runtime" ? "documented" : "runtime";
  return difference ? `${paint("blue", `${other}: ${outcomes[other]}.`)} ${difference}` : reason;
}

function whyNothing({ operators, coverage }: Reply): string {
  const needed = operators.length === 0 ? "ConfigMap" : "Event";
  const state = coverage.find(({ kind }) => kind === needed)?.state;
  const gap = state === "synced" ? "" : ` ${needed}s are ${state?.replace("-", " ")}.`;
  return operators.length === 0
    ? `No Orkestra operator was found.${gap} Give a Katalog with --katalog FILE.`
    : `No Event led to a key in ${count(operators.length, "operator")}.${gap}`;
}

function asText(reply: Reply): string {
  const { decisions, semantics, operators } = reply;
  if (decisions.length === 0) return whyNothing(reply);
  const several = operators.length > 1;
  const rows = decisions.map((row) => [
    refName(row.event),
    ...(several ? [row.operator] : []),
    row.declaration,
    row.route,
    row.key,
    paint(STYLES[row.outcome], row.outcome),
    whyOf(row, reply),
  ]);
  const header = ["EVENT", ...(several ? ["OPERATOR"] : []), "DECLARATION", "ROUTE", "KEY", "OUTCOME", "WHY"];
  const reading = semantics === "runtime" ? "as its runtime behaves" : "as documented";
  const footer = `${count(decisions.length, "decision")}, predicted: the runtime reports none. Orkestra is read ${reading}.`;
  return `${table(header, rows)}\n\n${paint("dim", footer)}`;
}

export const decisionsCommand: Command = reportCommand(
  "decisions",
  "Event matches and gate decisions",
).action(async () => {
  const question = optionsOf(decisionsCommand, z.object({ semantics: z.string().optional() }));
  const { unreadable, incomplete } = await report(decisionsCommand, "decisions", question, asText);
  for (const { origin, text } of incomplete)
    writeText(process.stderr, `sluice: ${origin.name} is read only in part. ${text}`);
  for (const { origin, line, reason } of unreadable)
    writeText(
      process.stderr,
      `sluice: unreadable Katalog: ${origin.name}${line ? `, line ${line}` : ""}: ${reason}`,
    );
});

withHelp(decisionsCommand, {
  examples: {
    "What Orkestra's operators did with recent Events": "sluice decisions",
    "By Orkestra's code, where that differs from its docs": "sluice decisions --semantics runtime",
  },
});
