import { code, evidenceItem, name, oneLine, plain, refsByKind } from "@/lib/api/markdown";
import { count } from "@/lib/base/words";
import { timingInWords, valuesInWords } from "@/lib/triage/changes/words";
import { confidenceInWords } from "@/lib/triage/confidence";
import type { Finding } from "@/lib/triage/finding";

function victimsOf({ blocked }: Finding): string {
  return [`**Blocks ${count(blocked.length, "object")}**`, ...refsByKind(blocked)].join("\n");
}

function changesOf({ changes, since }: Finding): string {
  const lines = changes.map((change) => {
    const values = valuesInWords(change);
    const parts = [plain(change.what), values && code(oneLine(values)), change.link];
    return `- ${plain(timingInWords(change, since))}, ${name(change.ref)}: ${parts.filter(Boolean).join(" ")}`;
  });
  return ["**What changed**", ...lines].join("\n");
}

/** A finding for an incident channel. What it blocks comes last, since a chat folds or cuts a long message. */
export function findingAsMarkdown(
  finding: Finding,
  { cluster, at, link }: { cluster?: string; at?: string; link: string },
): string {
  const { severity, confidence, title, subject, summary, since, evidence, fix } = finding;
  const where = [
    name(subject),
    cluster && `in ${code(cluster)}`,
    since && `since ${since}`,
    at && `(as it was at ${at})`,
  ]
    .filter(Boolean)
    .join(" ");
  const chain = evidence.map(evidenceItem);
  const steps = fix.map(
    ({ text, command }, index) => `${index + 1}. ${plain(text)}${command ? `\n   ${code(command)}` : ""}`,
  );
  return [
    `**${severity.toUpperCase()}: ${plain(title)}**\n${where}`,
    `${plain(summary)}\n_${confidenceInWords(confidence)}_`,
    chain.length > 0 && ["**From symptom to cause**", ...chain].join("\n"),
    finding.changes.length > 0 && changesOf(finding),
    steps.length > 0 && ["**Fix**", ...steps].join("\n"),
    link,
    finding.blocked.length > 0 && victimsOf(finding),
  ]
    .filter(Boolean)
    .join("\n\n");
}
