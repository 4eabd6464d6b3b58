import type { Command } from "commander";
import { UNPAGED } from "@/lib/api/params";
import type { ReplyOf } from "@/lib/api/registry";
import type { WebhookRow } from "@/lib/api/tenants/webhooks";
import { append } from "@/lib/base/collections";
import { listInWords } from "@/lib/base/words";
import type { WebhookState } from "@/lib/tenants/registration";
import type { Reader } from "@/server/cli/reader";
import { report, reportCommand } from "@/server/cli/report";
import { paint, type Style, table, TONE_STYLES } from "@/server/cli/terminal";
import { withHelp } from "@/server/cli/help";

const STYLES: Record<WebhookState, Style> = {
  enforcing: "green",
  "failing-open": "red",
  "failing-closed": "red",
  missing: "red",
  "invalid-rule": "red",
  pending: "blue",
  leftover: "yellow",
  "not-needed": "dim",
  unknown: "dim",
};

/** Webhooks of one backend share their trouble, so each note is printed once with all whom it concerns. */
function notesOn(rows: WebhookRow[]): string[] {
  const concerned = new Map<string, string[]>();
  for (const { name, state, meaning, drift, registered } of rows) {
    const checks =
      registered?.checks.filter(({ result }) => result === "failed" || result === "warning") ?? [];
    const isExplained = state === "enforcing" || state === "not-needed" || state.startsWith("failing");
    for (const note of [...(isExplained ? [] : [meaning]), ...[...checks, ...drift].map(({ text }) => text)])
      append(concerned, note, name);
  }
  return [...concerned].map(([note, names]) => `${paint("bold", listInWords(names, 2))}: ${note}`);
}

/** A webhook that a selector or a condition switches off still answers, so its state does not tell. */
async function skipsOf(reader: Reader): Promise<string[]> {
  const { findings } = await reader.ask("findings", UNPAGED);
  return findings
    .filter(({ code }) => code === "tenant-webhook-skips")
    .map(({ summary }) => paint("yellow", summary));
}

async function asText(
  { webhooks, alarms, unseen, operator }: ReplyOf<"webhooks">,
  reader: Reader,
): Promise<string> {
  const isInstalled = operator.presence === "installed";
  const rows = webhooks.filter(({ set }) => isInstalled || set === "other");
  const cells = rows.map(({ name, set, state, registered, resources, tenants }) => [
    name,
    set,
    paint(STYLES[state], state),
    registered?.failurePolicy ?? "-",
    listInWords(resources, 2) || "-",
    listInWords(tenants, Infinity) || "-",
  ]);
  const ofOperator = isInstalled
    ? [
        `Tenant controller: ${operator.controller.text}`,
        `Bypass groups: ${operator.bypassedGroups ? operator.bypassedGroups.join(", ") || "none" : "unknown"}`,
      ]
    : [
        operator.presence === "absent"
          ? "The Multi Tenant Operator is not installed."
          : "No sign of the Multi Tenant Operator in what could be listed.",
      ];
  return [
    alarms.map(({ severity, text }) => paint(TONE_STYLES[severity], text)),
    [
      rows.length > 0
        ? table(["WEBHOOK", "SET", "STATE", "POLICY", "INTERCEPTS", "ASKED FOR BY"], cells)
        : "No admission webhook was found.",
    ],
    notesOn(rows),
    isInstalled ? await skipsOf(reader) : [],
    [...ofOperator, ...unseen.map((reason) => paint("dim", reason))],
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

export const webhooksCommand: Command = reportCommand(
  "webhooks",
  "which admission webhooks are enforcing",
).action(async () => {
  await report(webhooksCommand, "webhooks", {}, asText);
});

withHelp(webhooksCommand, {
  examples: {
    "Is each webhook enforcing?": "sluice webhooks",
    "Those that let everything through": `sluice webhooks -o json | jq '.webhooks[] | select(.state == "failing-open")'`,
  },
});
