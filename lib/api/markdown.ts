// Pieces of Markdown in which the cluster's text stays text.
import { groupBy } from "@/lib/base/collections";
import { clipMiddle } from "@/lib/base/words";
import type { Ref } from "@/lib/store/object";
import { refId, refName } from "@/lib/store/ref";
import type { Evidence } from "@/lib/triage/finding";

const LONGEST_QUOTE = 400;

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

/** Longer than any run of backticks in the text, so that the text cannot end it. */
function fenceFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

export function code(text: string): string {
  const fence = fenceFor(text, 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `${fence}${text}${fence}`;
}

/** Sentences quote the cluster too, and must not turn into links, images or markup. */
export const plain = (text: string): string => oneLine(text).replace(/[\\`*[\]<>]|\b_|_\b/g, "\\$&");

export const name = (ref: Ref): string => code(refId(ref));

/** A list item for each kind. */
export function refsByKind(refs: readonly Ref[]): string[] {
  return [...groupBy(refs, ({ kind }) => kind)].map(
    ([kind, some]) => `- ${plain(kind)}: ${some.map((ref) => code(refName(ref))).join(", ")}`,
  );
}

export function evidenceItem({ ref, text }: Evidence): string {
  return `- ${name(ref)}: ${code(clipMiddle(oneLine(text), LONGEST_QUOTE))}`;
}
