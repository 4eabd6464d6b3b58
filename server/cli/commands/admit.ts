import type { Command } from "commander";
import { z } from "zod";
import type { ReplyOf } from "@/lib/api/registry";
import { questionParams } from "@/lib/api/tenants/admit";
import { BadInput } from "@/lib/base/errors";
import { refId } from "@/lib/store/ref";
import type { Objection } from "@/lib/tenants/admit/objection";
import type { Prediction } from "@/lib/tenants/admit/predict";
import type { AdmissionVerdict, WebhookCall } from "@/lib/tenants/admit/webhook-call";
import { showValue } from "@/lib/tenants/tenant";
import { report, reportCommand } from "@/server/cli/report";
import { paint, type Style } from "@/server/cli/terminal";
import { listOption, optionsOf, repeated, switchOption } from "@/server/flags";
import { readFiles } from "@/server/sources/files";
import { withHelp } from "@/server/cli/help";
import { submittedWithoutSecrets } from "@/lib/preview/input";
import { serverOf } from "@/server/cli/server";

const options = z.object({
  ...questionParams,
  filename: listOption,
  group: listOption,
  snapshot: listOption,
  failIfRefused: switchOption,
});

const STYLES: Record<AdmissionVerdict, Style> = {
  denied: "red",
  "refused-by-outage": "red",
  unknown: "bold",
  "admitted-unchecked": "yellow",
  bypassed: "yellow",
  admitted: "green",
};
const CALLED = { yes: "called", no: "not called", maybe: "may be called" };

const painted = (verdict: AdmissionVerdict): string => paint(STYLES[verdict], verdict.replaceAll("-", " "));

function objectionLines({ text, rule, field, allowed, denied }: Objection): string[] {
  const listed = (label: string, values?: string[]): string[] =>
    values ? [`      ${label}${values.map(showValue).join(", ") || "nothing"}`] : [];
  return [
    `    ${text}`,
    `      rule:    ${rule}`,
    `      field:   ${field}`,
    ...listed("allowed: ", allowed),
    ...listed("denied:  ", denied),
  ];
}

function callLines({ name, called, verdict, reason, objections }: WebhookCall): string[] {
  const isRepeated = objections.some(({ text }) => text === reason);
  return [
    `  ${name} (${CALLED[called]})${verdict ? `: ${painted(verdict)}` : ""}`,
    ...(isRepeated || verdict === "admitted" ? [] : [`    ${reason}`]),
    ...objections.flatMap(objectionLines),
  ];
}

function predictionText({ ref, file, line, verdict, summary, webhooks, notes }: Prediction): string {
  return [
    `${paint("bold", refId(ref))}: ${painted(verdict)} ${paint("dim", `(${file}:${line})`)}`,
    ...(webhooks.some((call) => call.verdict === verdict) ? [] : [`  ${summary}`]),
    ...webhooks.flatMap(callLines),
    ...notes.map((note) => `  Note: ${note}`),
  ].join("\n");
}

function asText({ operation, results }: ReplyOf<"admit">): string {
  const label = paint(
    "dim",
    `A prediction for ${operation}, from webhooks alone. Nothing was sent to them, and nothing was written.`,
  );
  return [...results.map(predictionText), label].join("\n\n");
}

export const admitCommand: Command = reportCommand("admit", "predict whether manifests would be admitted")
  .argument("[files...]", "manifests: files, folders, or - for standard input")
  .option("-f, --filename <file>", "the same, as kubectl takes it; repeatable", repeated)
  .option("-n, --namespace <name>", "for manifests that name none (default: default)")
  .option("--operation <operation>", "create (default), update or delete")
  .option("--group <name>", "a group of the caller; repeatable", repeated)
  .option("--user <name>", "the caller's name")
  .option("--fail-if-refused", "exit 1 if a manifest would be denied, or refused by an outage")
  .action(async (files: string[]) => {
    const { filename, group, snapshot, failIfRefused, ...question } = optionsOf(admitCommand, options);
    const paths = [...files, ...filename];
    if (paths.length === 0)
      throw new BadInput("Name the manifests to check: a file, a folder, or - for standard input.");
    if (paths.includes("-") && snapshot.includes("-"))
      throw new BadInput("Standard input can hold the manifests or the snapshot, not both.");
    const read = await readFiles(paths);
    const manifests = serverOf(admitCommand) ? submittedWithoutSecrets(read) : read;
    const { verdict, unread } = await report(
      admitCommand,
      "admit",
      { ...question, groups: group, manifests },
      asText,
    );
    if (failIfRefused && (verdict === "denied" || verdict === "refused-by-outage")) process.exitCode = 1;
    else if (failIfRefused && unread) throw new BadInput(`--fail-if-refused cannot pass: ${unread}`);
  });

withHelp(admitCommand, {
  examples: {
    "Would the tenant's rules admit this?": "sluice admit -n shop-orders deployment.yaml",
    "In CI": "kustomize build apps/shop | sluice admit - --fail-if-refused",
  },
  failsWhen:
    "--fail-if-refused is given and a manifest would be refused. With that flag it exits 2, never 0, if it could not read the rules",
});
