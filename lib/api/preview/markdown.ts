import { code, evidenceItem, name, plain as escaped } from "@/lib/api/markdown";
import type { Finding } from "@/lib/triage/finding";
import type { PreviewReply } from "./view";
import { listsOf, type PreviewSection, remarksOn, tallyOf, verdictOf } from "./words";

/** GitHub refuses a comment of more than 65,536 characters. */
const LONGEST_COMMENT = 60_000;
const MOST_LISTED = 8;

/** Lets a CI job find its earlier comment, and replace it. */
const MARKER = "<!-- sluice-preview -->";

/** A manifest's text must not mention people, link to issues or load an address. */
const plain = (text: string): string => escaped(text).replace(/[@#](?=\w)|:(?=\/\/)/g, "$&&#8203;");

const rest = (length: number, most: number): string[] =>
  length > most ? [`- and ${length - most} more`] : [];

function findingBlock({
  severity,
  title,
  subject,
  summary,
  confidence,
  evidence,
  blocked,
  fix,
}: Finding): string {
  const steps = fix.map(
    ({ text, command }, at) => `${at + 1}. ${plain(text)}${command ? `\n   ${code(command)}` : ""}`,
  );
  const more = blocked.length > MOST_LISTED ? ` and ${blocked.length - MOST_LISTED} more` : "";
  return [
    `#### ${severity.toUpperCase()}: ${plain(title)}${confidence === "established" ? "" : ` (${confidence})`}`,
    `${name(subject)}: ${plain(summary)}`,
    evidence.slice(0, MOST_LISTED).map(evidenceItem).join("\n"),
    blocked.length > 0 && `Affects ${blocked.slice(0, MOST_LISTED).map(name).join(", ")}${more}.`,
    steps.join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function listBlock({ title, tone, entries }: PreviewSection, most: number): string {
  const items = entries.slice(0, most).map(({ ref, reason }) => `- ${name(ref)} ${plain(reason)}`.trimEnd());
  return [
    `<details${tone === "critical" && entries.length <= MOST_LISTED ? " open" : ""}><summary>${title} (${entries.length})</summary>`,
    [...items, ...rest(entries.length, most)].join("\n"),
    "</details>",
  ].join("\n\n");
}

/** A pull request comment. Long lists are cut until it fits into one. */
export function previewAsMarkdown(preview: PreviewReply, cluster: string, most = 200): string {
  const text = [
    `${MARKER}\n### Sluice preview for ${code(cluster)}`,
    `**${verdictOf(preview)}** ${plain(tallyOf(preview))}`,
    ...preview.findings.slice(0, most).map(findingBlock),
    ...rest(preview.findings.length, most),
    ...listsOf(preview).map((section) => listBlock(section, most)),
    remarksOn(preview)
      .map((remark) => `> ${plain(remark)}`)
      .join("\n>\n"),
  ].join("\n\n");
  return text.length > LONGEST_COMMENT && most > 1
    ? previewAsMarkdown(preview, cluster, Math.floor(most / 2))
    : text;
}
