export interface Difference {
  /** Places in the earlier list, ascending. */
  gone: number[];
  /** Places in the later list, ascending. */
  come: number[];
}

/** By identity. All other items are in both lists, in the same order, so an item that has moved is gone and come. */
export function differenceOf<Item>(before: readonly Item[], after: readonly Item[]): Difference {
  let [next, endBefore, endAfter] = [0, before.length, after.length];
  while (next < endBefore && next < endAfter && before[next] === after[next]) next++;
  while (next < endBefore && next < endAfter && before[endBefore - 1] === after[endAfter - 1]) {
    endBefore--;
    endAfter--;
  }
  const places = new Map<Item | undefined, number>();
  for (let at = endBefore - 1; at >= next; at--) places.set(before[at], at);
  const [gone, come]: [number[], number[]] = [[], []];
  for (let at = next; at < endAfter; at++) {
    const place = places.get(after[at]) ?? -1;
    if (place < next) come.push(at);
    else {
      while (next < place) gone.push(next++);
      next++;
    }
  }
  while (next < endBefore) gone.push(next++);
  return { gone, come };
}

/** For a list that has one entry for each item of the earlier list: the same for the later one. */
export function carriedOver<Item, Entry>(
  entries: readonly Entry[],
  { gone, come }: Difference,
  after: readonly Item[],
  make: (item: Item) => Entry,
): Entry[] {
  let [next, left, added] = [0, 0, 0];
  return after.map((item, at) => {
    if (come[added] === at) {
      added++;
      return make(item);
    }
    for (; gone[left] === next; left++) next++;
    return entries[next++] ?? make(item);
  });
}
