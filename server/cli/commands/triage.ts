import type { Command } from "commander";
import { z } from "zod";
import type { Checked } from "@/lib/api/triage/checked";
import type { FindingsReply } from "@/lib/api/triage/findings";
import { BadInput } from "@/lib/base/errors";
import { formatAge, parseTime } from "@/lib/base/time";
import { clipMiddle, count, listInWords } from "@/lib/base/words";
import { DUMP_COMMAND, NO_STATUS_ADVICE } from "@/lib/input/advice";
import { refId, sameRef } from "@/lib/store/ref";
import { timingInWords, valuesInWords } from "@/lib/triage/changes/words";
import { confidenceInWords } from "@/lib/triage/confidence";
import type { Finding, Severity } from "@/lib/triage/finding";
import { failOnOption, gate } from "@/server/cli/fail-on";
import { report, reportCommand } from "@/server/cli/report";
import { paint, type Style } from "@/server/cli/terminal";
import { allNamespacesFlag, optionsOf, switchOption } from "@/server/flags";
import { withHelp } from "@/server/cli/help";
import { PROGRAM } from "@/server/program-name";

const options = z.object({
  failOn: failOnOption,
  namespace: z.string().optional(),
  all: switchOption,
});

const STYLES: Record<Severity, Style> = { critical: "red", warning: "yellow", info: "blue" };
const WIDTH = 110;
const MOST_LISTED = 8;
const LONGEST_QUOTE = 240;

function wrap(text: string, indent: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const line = lines.at(-1);
    if (line !== undefined && indent + line.length + word.length < WIDTH)
      lines[lines.length - 1] = `${line} ${word}`;
    else lines.push(word);
  }
  return lines;
}

function section(label: string, lines: string[]): string[] {
  return lines.map((line, index) => `  ${paint("dim", (index === 0 ? label : "").padEnd(8))}${line}`);
}

function heading({ severity, confidence, title, subject, since }: Finding, now: number): string {
  const start = parseTime(since);
  const age = start === undefined ? "" : paint("dim", `  for ${formatAge(now - start)}`);
  const doubt = confidence === "established" ? "" : `  ${paint("bold", `(${confidence})`)}`;
  return `${paint(STYLES[severity], severity.toUpperCase())}  ${paint("bold", title)}  ${refId(subject)}${age}${doubt}`;
}

export function inFull(finding: Finding, now: number, all: boolean, victims = "Blocks"): string {
  const most = all ? Infinity : MOST_LISTED;
  const rest = (length: number): string[] =>
    length > most ? [paint("dim", `and ${length - most} more (--all lists them)`)] : [];
  const evidence = finding.evidence
    .slice(-most)
    .flatMap(({ ref, text }, index, shown) => [
      ...(index > 0 && sameRef(shown[index - 1]?.ref ?? ref, ref) ? [] : [refId(ref)]),
      ...wrap(clipMiddle(text, all ? Infinity : LONGEST_QUOTE), 12).map((line) => `  ${paint("dim", line)}`),
    ]);
  const changes = finding.changes.flatMap((change) => [
    `${refId(change.ref)}  ${paint("dim", timingInWords(change, finding.since))}`,
    ...wrap([change.what, valuesInWords(change)].filter(Boolean).join(": "), 12).map(
      (line) => `  ${paint("dim", line)}`,
    ),
    ...(change.link ? [`  ${paint("dim", change.link)}`] : []),
  ]);
  const fix = finding.fix.flatMap(({ text, command }, index) => [
    ...wrap(text, 13).map((line, row) => `${row === 0 ? `${index + 1}.` : "  "} ${line}`),
    ...(command ? [`   ${paint("green", command)}`] : []),
  ]);
  return [
    heading(finding, now),
    ...wrap(finding.summary, 2).map((line) => `  ${line}`),
    ...section("Cause", [confidenceInWords(finding.confidence)]),
    ...section("Why", [...rest(finding.evidence.length), ...evidence]),
    ...section("Changed", changes),
    ...section(victims, [...finding.blocked.slice(0, most).map(refId), ...rest(finding.blocked.length)]),
    ...section("Fix", fix),
    ...section(
      "Id",
      finding.fix.some(({ step }) => step) ? [paint("dim", `${finding.id}  (for ${PROGRAM} fix)`)] : [],
    ),
  ].join("\n");
}

function coverageInWords(checked: Checked): string {
  const looked = checked
    .filter(({ objects }) => objects > 0)
    .map(({ area, objects }) => `${area} (${objects})`);
  const gaps = checked.flatMap((area) => area.gaps);
  const unchecked = [...new Set(gaps.map(({ state }) => state))].map((state) => {
    const kinds = gaps.filter((gap) => gap.state === state).map(({ kind }) => kind);
    return `Not fully checked (${state.replace("-", " ")}): ${listInWords(kinds, Infinity)}.`;
  });
  return [`Checked: ${looked.join(", ") || "nothing"}.`, ...unchecked]
    .flatMap((line) => wrap(line, 0))
    .map((line) => paint("dim", line))
    .join("\n");
}

export function findingsAsText(
  { findings, counts, checked = [] }: FindingsReply,
  now: number,
  all: boolean,
  lacksStatus = false,
): string {
  const causes = counts.critical + counts.warning;
  const verdict =
    causes === 0
      ? "No root cause found in what could be checked."
      : `${count(causes, "root cause")}: ${counts.critical} critical, ${counts.warning} warning.`;
  const detailed = findings.filter(({ severity }) => all || severity !== "info");
  const notes = findings.slice(detailed.length).map((finding) => heading(finding, now));
  const conclusion = `${paint("bold", verdict)}${notes.length > 0 ? ` ${count(notes.length, "note")}; --all shows details.` : ""}\n${coverageInWords(checked)}`;
  const noStatus = `${paint("bold", "No object in the input has a status.")} ${NO_STATUS_ADVICE}\n  ${paint("green", DUMP_COMMAND)}`;
  return [
    ...detailed.map((finding) => inFull(finding, now, all)),
    notes.join("\n"),
    (causes > 0 || !lacksStatus) && conclusion,
    lacksStatus && noStatus,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export const triageCommand: Command = reportCommand("triage", "root causes, most urgent first")
  .option("--fail-on <severity>", "exit 1 on a finding of this severity or worse: warning or critical")
  .option("-n, --namespace <name>", "only causes that lie in this namespace or block something in it")
  .addOption(allNamespacesFlag())
  .option("--all", "print every victim, whole messages, and the details of info findings")
  .action(async () => {
    const { failOn, namespace, all } = optionsOf(triageCommand, options);
    const { counts, unread } = await report(
      triageCommand,
      "findings",
      { namespace },
      (reply, { now, source }) => findingsAsText(reply, now, all, source.lacksStatus),
      ({ noNamespace }) => {
        if (noNamespace) throw new BadInput(noNamespace);
      },
    );
    gate(failOn, counts, unread);
  });

withHelp(triageCommand, {
  examples: {
    "What is stuck, why, and the fix": "sluice triage",
    "Without access to the cluster, from what kubectl prints":
      "kubectl get kustomizations,helmreleases,gitrepositories -A -o yaml | sluice triage --snapshot -",
    "In CI, with the token in SLUICE_TOKEN":
      "sluice triage --server https://sluice.example.com -n shop --fail-on critical",
    "As it was two hours ago": "sluice triage --at 2h",
  },
  withoutVariable: ["--all-namespaces"],
  failsWhen:
    "--fail-on is given and there is such a finding. With --fail-on it exits 2, never 0, if it could not read what it was to judge",
});
