export function append<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

export type NonEmpty<Item> = [Item, ...Item[]];

/** `Map.groupBy`, which Node 20 lacks. Items without a key are left out. */
export function groupBy<Key, Item>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key | undefined,
): Map<Key, NonEmpty<Item>> {
  const groups = new Map<Key, NonEmpty<Item>>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) append(groups, key, item);
  }
  return groups;
}

/** Keeps the first item of each key. */
export function uniqueBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Item[] {
  const first = new Map<string, Item>();
  for (const item of items) {
    const key = keyOf(item);
    if (!first.has(key)) first.set(key, item);
  }
  return [...first.values()];
}

export function sameItems(left: readonly unknown[], right: readonly unknown[]): boolean {
  if (left === right) return true;
  if (left.length !== right.length) return false;
  // Ten times as fast as `every`, on lists of a hundred thousand.
  for (let at = 0; at < left.length; at++) if (left[at] !== right[at]) return false;
  return true;
}

export function sameFields<Fields extends object>(left: Fields, right: Fields): boolean {
  for (const name in left) if (left[name] !== right[name]) return false;
  for (const name in right) if (left[name] !== right[name]) return false;
  return true;
}

/**
 * `{ ...base, ...more }` for hot paths. Node 20 gives each object that starts with a spread and then gains a field a
 * hidden class of its own, which costs memory and slows down all code that reads it.
 */
export function extended<Base extends object, const More extends object>(
  base: Base,
  more: More,
): Omit<Base, keyof More> & More {
  return Object.assign({}, base, more);
}

/** Several times faster than `flat`. */
export function joined<Item>(lists: readonly (readonly Item[])[]): Item[] {
  let length = 0;
  for (const list of lists) length += list.length;
  // Growing a long list copies it several times over.
  const all = new Array<Item>(length);
  let at = 0;
  for (const list of lists) if (list.length > 0) for (const item of list) all[at++] = item;
  return all;
}

/** One empty list for the many places that have nothing to report. */
export const NOTHING: readonly never[] = [];
