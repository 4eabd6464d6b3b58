import type { FleetFinding } from "@/lib/api/fleet/rows";
import { code, evidenceItem, name, oneLine, plain, refsByKind } from "@/lib/api/markdown";
import { groupBy } from "@/lib/base/collections";
import { count, figure } from "@/lib/base/words";
import type { Ref } from "@/lib/store/object";
import { timingInWords, valuesInWords } from "@/lib/triage/changes/words";
import { confidenceInWords } from "@/lib/triage/confidence";
import type { Evidence, Finding, FixStep } from "@/lib/triage/finding";

type InCluster<Item> = Item & { cluster?: string };

/** A row of the fleet's inbox says which cluster each part is in, and may hold only the first of what it blocks. */
interface Told extends Finding, Partial<Pick<FleetFinding, "clusters" | "shared" | "blockedTotal">> {
  evidence: InCluster<Evidence>[];
  blocked: InCluster<Ref>[];
  fix: InCluster<FixStep>[];
}

const inCluster = (cluster: string | undefined): string => (cluster ? ` (in ${code(cluster)})` : "");

function victimsOf({ blocked, blockedTotal = blocked.length }: Told): string {
  const lines = [...groupBy(blocked, ({ cluster }) => cluster ?? "")].flatMap(([cluster, refs]) =>
    refsByKind(refs).map((line) => line + inCluster(cluster)),
  );
  const rest = blockedTotal > blocked.length ? [`- and ${figure(blockedTotal - blocked.length)} more`] : [];
  return [`**Blocks ${count(blockedTotal, "object")}**`, ...lines, ...rest].join("\n");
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
  finding: Told,
  { cluster, at, link }: { cluster?: string; at?: string; link: string },
): string {
  const { severity, confidence, title, subject, summary, since, evidence, fix, clusters, shared } = finding;
  const where = [
    name(subject),
    cluster && `in ${code(cluster)}`,
    since && `since ${since}`,
    at && `(as it was at ${at})`,
  ]
    .filter(Boolean)
    .join(" ");
  const chain = evidence.map((one) => evidenceItem(one) + inCluster(one.cluster));
  const steps = fix.map(
    ({ text, command, cluster }, index) =>
      `${index + 1}. ${plain(text)}${inCluster(cluster)}${command ? `\n   ${code(command)}` : ""}`,
  );
  return [
    `**${severity.toUpperCase()}: ${plain(title)}**\n${where}`,
    `${plain(summary)}\n_${confidenceInWords(confidence)}_`,
    clusters &&
      `**Clusters:** ${clusters.map(code).join(", ")}${shared ? `, with the same ${plain(shared)}` : ""}`,
    chain.length > 0 && ["**From symptom to cause**", ...chain].join("\n"),
    finding.changes.length > 0 && changesOf(finding),
    steps.length > 0 && ["**Fix**", ...steps].join("\n"),
    link,
    finding.blocked.length > 0 && victimsOf(finding),
  ]
    .filter(Boolean)
    .join("\n\n");
}
