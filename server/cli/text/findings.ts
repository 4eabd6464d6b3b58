import type { Checked } from "@/lib/api/triage/checked";
import type { FindingsReply, SeverityCounts } from "@/lib/api/triage/findings";
import { formatAge, parseTime } from "@/lib/base/time";
import { clipMiddle, count, listInWords } from "@/lib/base/words";
import { DUMP_COMMAND, NO_STATUS_ADVICE } from "@/lib/input/advice";
import { refId } from "@/lib/store/ref";
import { timingInWords, valuesInWords } from "@/lib/triage/changes/words";
import { confidenceInWords } from "@/lib/triage/confidence";
import { type Finding, isAlarm } from "@/lib/triage/finding";
import { paint, TONE_STYLES } from "@/server/cli/terminal";
import type { FleetFindingsReply } from "@/lib/api/fleet/findings";
import type { FleetFinding } from "@/lib/api/fleet/rows";
import { commandLine } from "@/lib/base/command";
import { PROGRAM } from "@/server/program-name";
import { unreadAsText } from "./clusters";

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

type Row = Finding | FleetFinding;

const isOfFleet = (row: Row): row is FleetFinding => "clusters" in row;

/** In a row that spans clusters, each object and step says which one it is in. */
const placeOf = (row: Row, { cluster }: { cluster?: string; text?: string; name?: string }): string =>
  cluster && isOfFleet(row) && row.clusters.length > 1 ? `[${cluster}] ` : "";

function heading(row: Row, now: number): string {
  const { severity, confidence, title, subject, since } = row;
  const where = isOfFleet(row) ? `  in ${paint("bold", listInWords(row.clusters, 5))}` : "";
  const start = parseTime(since);
  const age = start === undefined ? "" : paint("dim", `  for ${formatAge(now - start)}`);
  const doubt = confidence === "established" ? "" : `  ${paint("bold", `(${confidence})`)}`;
  return `${paint(TONE_STYLES[severity], severity.toUpperCase())}  ${paint("bold", title)}  ${refId(subject)}${where}${age}${doubt}`;
}

function idsOf(row: Row): string[] {
  if (!row.fix.some(({ step }) => step)) return [];
  const ids = isOfFleet(row)
    ? row.occurrences
        .filter((one) => row.fix.some(({ step, cluster }) => step && cluster === one.cluster))
        .map(({ id, cluster }) => commandLine(id, "--cluster", cluster))
    : [row.id];
  return ids.slice(0, MOST_LISTED).map((id) => paint("dim", `${id}  (for ${PROGRAM} fix)`));
}

/** `isForecast`: it has not happened yet, so no status or Event says so. */
export function inFull(finding: Row, now: number, all: boolean, isForecast = false): string {
  const most = all ? Infinity : MOST_LISTED;
  const rest = (length: number): string[] =>
    length > most ? [paint("dim", `and ${length - most} more (--all lists them)`)] : [];
  const evidence = finding.evidence
    .slice(-most)
    .map((one) => ({ text: one.text, name: placeOf(finding, one) + refId(one.ref) }))
    .flatMap(({ name, text }, index, shown) => [
      ...(shown[index - 1]?.name === name ? [] : [name]),
      ...wrap(clipMiddle(text, all ? Infinity : LONGEST_QUOTE), 12).map((line) => `  ${paint("dim", line)}`),
    ]);
  const changes = finding.changes.flatMap((change) => [
    `${refId(change.ref)}  ${paint("dim", timingInWords(change, finding.since))}`,
    ...wrap([change.what, valuesInWords(change)].filter(Boolean).join(": "), 12).map(
      (line) => `  ${paint("dim", line)}`,
    ),
    ...(change.link ? [`  ${paint("dim", change.link)}`] : []),
  ]);
  const fix = finding.fix.flatMap((step, index) => [
    ...wrap(placeOf(finding, step) + step.text, 13).map(
      (line, row) => `${row === 0 ? `${index + 1}.` : "  "} ${line}`,
    ),
    ...(step.command ? [`   ${paint("green", step.command)}`] : []),
  ]);
  return [
    heading(finding, now),
    ...wrap(finding.summary, 2).map((line) => `  ${line}`),
    ...section("Cause", isForecast ? [] : [confidenceInWords(finding.confidence)]),
    ...section("Shared", isOfFleet(finding) && finding.shared ? [`The same ${finding.shared}.`] : []),
    ...section("Why", [...rest(finding.evidence.length), ...evidence]),
    ...section("Changed", changes),
    ...section(isForecast ? "Affects" : "Blocks", [
      ...finding.blocked.slice(0, most).map((ref) => placeOf(finding, ref) + refId(ref)),
      ...rest(finding.blocked.length),
    ]),
    ...section("Fix", fix),
    ...section("Id", idsOf(finding)),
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

function listed(
  findings: readonly Row[],
  counts: SeverityCounts,
  now: number,
  all: boolean,
): { rows: string[]; verdict: string } {
  const causes = counts.critical + counts.warning;
  const verdict =
    causes === 0
      ? "No root cause found in what could be checked."
      : `${count(causes, "root cause")}: ${counts.critical} critical, ${counts.warning} warning.`;
  const detailed = findings.filter((finding) => all || isAlarm(finding));
  const notes = findings.slice(detailed.length).map((finding) => heading(finding, now));
  return {
    rows: [...detailed.map((finding) => inFull(finding, now, all)), notes.join("\n")],
    verdict: `${paint("bold", verdict)}${notes.length > 0 ? ` ${count(notes.length, "note")}; --all shows details.` : ""}`,
  };
}

export function findingsAsText(
  { findings, counts, checked = [] }: FindingsReply,
  now: number,
  all: boolean,
  lacksStatus = false,
): string {
  const { rows, verdict } = listed(findings, counts, now, all);
  const noStatus = `${paint("bold", "No object in the input has a status.")} ${NO_STATUS_ADVICE}\n  ${paint("green", DUMP_COMMAND)}`;
  return [
    ...rows,
    (counts.critical + counts.warning > 0 || !lacksStatus) && `${verdict}\n${coverageInWords(checked)}`,
    lacksStatus && noStatus,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function fleetFindingsAsText(
  { findings, counts, clusters }: FleetFindingsReply,
  now: number,
  all: boolean,
): string {
  const { rows, verdict } = listed(findings, counts, now, all);
  const read = clusters.filter(({ problem }) => !problem).map(({ name }) => name);
  const checked = paint("dim", `Checked: ${listInWords(read, MOST_LISTED) || "no cluster in full"}.`);
  return [...rows, [verdict, checked, ...unreadAsText(clusters)].join("\n")].filter(Boolean).join("\n\n");
}
