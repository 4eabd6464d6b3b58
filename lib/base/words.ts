/** `12,345`, for whole numbers. The first `toLocaleString` of a page would spend 20 ms on loading its locale. */
export function figure(amount: number): string {
  return Number.isSafeInteger(amount)
    ? String(amount).replace(/\B(?=(?:\d{3})+$)/g, ",")
    : amount.toLocaleString("en");
}

/** `1 layer`, `3 layers`. */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${figure(amount)} ${amount === 1 ? singular : plural}`;
}

/** `a, b and c`, or `a, b, c and 4 more`. */
export function listInWords(items: readonly string[], most = 3): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).trimEnd()}…`;
}

/** Keeps both ends, and whole words: an error begins with what failed and ends with why. */
export function clipMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const room = length - " … ".length;
  const headLength = Math.floor(room * 0.4);
  const [head, tail] = [text.slice(0, headLength), text.slice(headLength - room)];
  const wholeWords = head.includes(" ") ? head.slice(0, head.lastIndexOf(" ")) : head;
  return `${wholeWords} … ${tail.slice(tail.indexOf(" ") + 1)}`;
}

/** A filter travels in addresses, and proxies refuse long ones. */
export const LONGEST_FILTER = 500;

/** Orders by code unit: the same on every machine, and much faster than `localeCompare`. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

export const sortedDistinct = (texts: Iterable<string>): string[] => [...new Set(texts)].sort(compareText);
