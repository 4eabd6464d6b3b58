import { z } from "zod";
import { clipMiddle, LONGEST_FILTER } from "@/lib/base/words";

export const searchParam = z
  .string()
  .default("")
  .transform((text) => clipMiddle(text, LONGEST_FILTER))
  .describe("Keep only what holds every one of these words.");

/** Every word of the query must occur in the lower-case text. */
export function matcher(query: string): (text: string) => boolean {
  const words = query
    .toLowerCase()
    .split(/[\s…]+/)
    .filter(Boolean);
  return (text) => words.every((word) => text.includes(word));
}

const FEWEST_SHARED = 3;
const LEAST_SHARE = 0.4;
const LONGEST_COMPARED = 4000;

/** Each run of three words. It ignores quoting, wrapping and escapes, and numbers, which differ at every retry. */
function phrasesIn(text: string): Set<string> {
  const words = clipMiddle(text, LONGEST_COMPARED)
    .replace(/\\[nt]/g, " ")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => /^\p{L}/u.test(word));
  return new Set(words.slice(2).map((word, index) => `${words[index]} ${words[index + 1]} ${word}`));
}

export interface Filtered<Item> {
  items: readonly Item[];
  /** No item holds every word. These have the message that is most like the query. */
  isClosest: boolean;
}

/**
 * The items whose texts hold every word of the query. If there are none, the query may be an error from an alert,
 * a log or `flux get`, with more around it or from another retry: then the items that share the most of it.
 */
export function filterByText<Item>(
  items: readonly Item[],
  query: string,
  textsOf: (item: Item) => readonly string[],
): Filtered<Item> {
  if (query.trim() === "") return { items, isClosest: false };
  const matches = matcher(query);
  const exact = items.filter((item) => matches(textsOf(item).join(" ").toLowerCase()));
  const pasted = phrasesIn(query);
  if (exact.length > 0 || pasted.size < FEWEST_SHARED) return { items: exact, isClosest: false };

  const likeness = (text: string): number => {
    const phrases = phrasesIn(text);
    const shared = [...phrases].filter((phrase) => pasted.has(phrase)).length;
    return shared >= Math.max(FEWEST_SHARED, LEAST_SHARE * Math.min(pasted.size, phrases.size)) ? shared : 0;
  };
  const highest = (scores: number[]): number => scores.reduce((most, one) => Math.max(most, one), 0);
  const scores = items.map((item) => highest([...new Set(textsOf(item))].map(likeness)));
  const best = highest(scores);
  return { items: items.filter((_, index) => best > 0 && scores[index] === best), isClosest: best > 0 };
}
