// A reply goes into a model's context, so it is kept small, and says what it lacks.
import { TooLarge } from "@/lib/base/errors";
import { type Fields, fieldsAt, isFields, valueAt } from "@/lib/base/fields";
import { clipMiddle } from "@/lib/base/words";

/** In characters of JSON: about 10,000 tokens. */
export const LONGEST_REPLY = 40_000;
const LONGEST_TEXT = 2000;
const LONGEST_LIST = 100;
const MOST_CUTS = 20;

/** A list that lacks items, or a text that lacks characters. */
interface Cut {
  path: string;
  shown: number;
  total: number;
}

interface List extends Omit<Cut, "shown"> {
  items: unknown[];
}

// Tag characters and the like carry text that a model reads and a person cannot see.
const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Variation_Selector}]/gu;

const sizeOf = (value: unknown): number => JSON.stringify(value).length;

/** The views give the length of a whole list in one of these ways. */
function totalOf(parent: Fields, key: string, isPaged: boolean): number | undefined {
  const total = isPaged ? parent.total : (parent[`${key}Total`] ?? valueAt(parent, "totals", key));
  return typeof total === "number" ? total : undefined;
}

/** Evidence ends with the cause, so that is the end to keep. */
function shorten({ path, items }: List, length: number): void {
  items.splice(path.endsWith("evidence") ? 0 : length, Math.max(0, items.length - length));
}

function isShown(path: string, lists: readonly List[]): boolean {
  return lists.every((list) => {
    const index = path.startsWith(`${list.path}[`) ? parseInt(path.slice(list.path.length + 1)) : -1;
    return index < list.items.length;
  });
}

/** A copy that fits, with `cut` if anything is missing. `pagedList` is the field that the reply's `total` counts. */
export function bounded(reply: object, pagedList?: string): Fields {
  const lists: List[] = [];
  const texts: Cut[] = [];

  function copy(value: unknown, path: string, total?: number): unknown {
    if (typeof value === "string") {
      const text = value.replace(INVISIBLE, "");
      // Part of a command would do something else than the whole.
      if (text.length <= LONGEST_TEXT || path.endsWith("command")) return text;
      const clipped = clipMiddle(text, LONGEST_TEXT);
      texts.push({ path, shown: clipped.length, total: text.length });
      return clipped;
    }
    if (Array.isArray(value)) {
      const list: List = { path, total: total ?? value.length, items: value.slice() };
      lists.push(list);
      shorten(list, LONGEST_LIST);
      list.items = list.items.map((item, index) => copy(item, `${path}[${index}]`));
      return list.items;
    }
    if (!isFields(value)) return value;
    const fields = Object.entries(value).map(([key, field]): [string, unknown] => {
      const isPaged = path ? key === "items" : key === pagedList;
      return [key, copy(field, path ? `${path}.${key}` : key, totalOf(value, key, isPaged))];
    });
    return Object.fromEntries(fields);
  }

  const fitted = fieldsAt(copy(reply, "")) ?? {};
  for (;;) {
    const shortened = lists.filter(({ items, total }) => items.length < total);
    const cuts = [...shortened.map(({ items, ...list }) => ({ ...list, shown: items.length })), ...texts]
      .filter(({ path }) => isShown(path, shortened))
      .sort((left, right) => left.path.split(".").length - right.path.split(".").length);
    const cutTotal = cuts.length > MOST_CUTS ? cuts.length : undefined;
    const result = cuts.length > 0 ? { cut: cuts.slice(0, MOST_CUTS), cutTotal, ...fitted } : fitted;
    const excess = sizeOf(result) - LONGEST_REPLY;
    if (excess <= 0) return result;

    // The largest list is an outer one, so the items that stay are whole for as long as possible.
    const [largest] = lists
      .filter(({ path, items }) => items.length > 1 && isShown(path, shortened))
      .map((list) => ({ list, size: sizeOf(list.items) }))
      .sort((left, right) => right.size - left.size);
    if (!largest) throw new TooLarge("The answer is too large for a tool's reply. Ask the HTTP API for it.");
    const { list, size } = largest;
    shorten(list, Math.max(1, Math.floor(list.items.length * Math.max(0.5, 1 - excess / size))));
  }
}
