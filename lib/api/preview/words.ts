import { type ImpactSection, sectionsOf, totalsOf } from "@/lib/api/layers/impact-sections";
import { count, listInWords } from "@/lib/base/words";
import type { Ref } from "@/lib/store/object";
import { named } from "@/lib/store/ref";
import type { PreviewReply } from "./view";

// A preview as people read it: in a terminal, in a pull request and on the page.

export function verdictOf({ findings, counts, unread }: PreviewReply): string {
  const problems = counts.critical + counts.warning;
  if (problems === 0)
    return unread ? "This change could not be judged." : "No problem found in what could be checked.";
  const losses = findings.filter(({ code }) => code === "data-loss");
  const isSure = losses.some(({ confidence }) => confidence === "established");
  if (losses.length > 0) return `Merging this ${isSure ? "loses" : "may lose"} data.`;
  const critical =
    counts.critical > 0 ? `, ${problems === 1 ? "which is" : `${counts.critical} of them`} critical` : "";
  return `This change has ${count(problems, "problem")}${critical}.`;
}

export function tallyOf({ layers, added, changed, moved, deleted, unknown }: PreviewReply): string {
  const amounts = Object.entries({ added, changed, moved, deleted, "perhaps deleted": unknown })
    .filter(([, { length }]) => length > 0)
    .map(([what, { length }]) => `${length} ${what}`);
  const [only, other] = layers;
  const where = only && !other ? named(only.ref) : count(layers.length, "Kustomization");
  return `Objects of ${where}: ${listInWords(amounts, Infinity) || "none is added, moved or deleted"}.`;
}

export interface PreviewSection extends Pick<ImpactSection, "title"> {
  tone: ImpactSection["tone"] | "info";
  entries: { ref: Ref; reason: string }[];
  /** All of them are in the cluster today. */
  exist?: boolean;
}

/** The lists of a preview, data loss first. Empty ones are left out. */
export function listsOf(preview: PreviewReply): PreviewSection[] {
  const { added, changed, moved, notRendered, dryRun } = preview;
  const lists = { ...preview, stranded: [] };
  const bare = (refs: Ref[]): PreviewSection["entries"] => refs.map((ref) => ({ ref, reason: "" }));
  const sections: PreviewSection[] = [
    ...sectionsOf({ ...lists, totals: totalsOf(lists) }).map((section) => ({ ...section, exist: true })),
    {
      title: "Moved",
      exist: true,
      tone: "info",
      entries: moved.map(({ ref, from, to }) => ({ ref, reason: `From ${named(from)} to ${named(to)}.` })),
    },
    { title: "Added", tone: "info", entries: bare(added) },
    { title: "Changed", exist: true, tone: "info", entries: bare(changed) },
    { title: "Refused by the dry-run", tone: "critical", entries: dryRun?.refused ?? [] },
    { title: "Not checked by the dry-run", tone: "unknown", entries: dryRun?.unchecked ?? [] },
    { title: "Not rendered", tone: "unknown", entries: notRendered },
  ];
  return sections.filter(({ entries }) => entries.length > 0);
}

export function remarksOn({ notes, dryRun, unread, incomplete }: PreviewReply): string[] {
  const gap = unread ?? incomplete;
  return [
    ...(gap ? [`This preview is incomplete: ${gap}`] : []),
    ...notes,
    dryRun
      ? `The API server's dry-run accepted ${count(dryRun.accepted, "object")}.`
      : "The API server was not asked for a dry-run, so schemas and most admission policies are not checked.",
  ];
}
