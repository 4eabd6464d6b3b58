import { sameItems } from "./collections";

export interface Difference {
  /** Places in the earlier list, ascending. */
  gone: number[];
  /** Places in the later list, ascending. */
  come: number[];
}

// A few changes far apart are usual, and filing all that lies between them would cost much more than passing over it.
const LOOK_AHEAD = 8;
// Up to here the engine's own copying is quicker than a loop.
const FEW_CHANGES = 16;

/** How many items of each list to pass over for them to meet again, if that is only a few. */
function nearestMeeting<Item>(
  before: readonly Item[],
  after: readonly Item[],
  left: number,
  right: number,
): [number, number] | undefined {
  for (let both = 1; both <= 2 * LOOK_AHEAD; both++)
    for (let gone = 0; gone <= both; gone++)
      if (left + gone < before.length && before[left + gone] === after[right + both - gone])
        return [gone, both - gone];
  return undefined;
}

/** By identity. All other items are in both lists, in the same order, so an item that has moved is gone and come. */
export function differenceOf<Item extends NonNullable<unknown>>(
  before: readonly Item[],
  after: readonly Item[],
): Difference {
  const [gone, come]: [number[], number[]] = [[], []];
  if (before === after) return { gone, come };
  let [left, right, endBefore, endAfter] = [0, 0, before.length, after.length];
  for (;;) {
    while (left < endBefore && before[left] === after[right]) {
      left++;
      right++;
    }
    const meeting = nearestMeeting(before, after, left, right);
    if (!meeting) break;
    for (const end = left + meeting[0]; left < end;) gone.push(left++);
    for (const end = right + meeting[1]; right < end;) come.push(right++);
  }
  while (left < endBefore && right < endAfter && before[endBefore - 1] === after[endAfter - 1]) {
    endBefore--;
    endAfter--;
  }
  const places = new Map<Item | undefined, number>();
  for (let at = endBefore - 1; at >= left; at--) places.set(before[at], at);
  for (; right < endAfter; right++) {
    const place = places.get(after[right]) ?? -1;
    if (place < left) come.push(right);
    else {
      while (left < place) gone.push(left++);
      left++;
    }
  }
  while (left < endBefore) gone.push(left++);
  return { gone, come };
}

export function itemsAt<Item>(items: readonly Item[], places: readonly number[]): Item[] {
  return places.map((at) => items[at]).filter((item) => item !== undefined);
}

/** For a list that has one entry for each item of the earlier list: the same for the later one. `added` are those of `come`. */
export function carriedOver<Entry extends object>(
  entries: readonly Entry[],
  { gone, come }: Difference,
  added: readonly Entry[],
): readonly Entry[] {
  if (sameItems(gone, come) && added.every((entry, index) => entry === entries[come[index] ?? -1]))
    return entries;
  if (gone.length + come.length <= FEW_CHANGES) {
    const after = entries.slice();
    for (const at of gone.toReversed()) after.splice(at, 1);
    added.forEach((entry, index) => after.splice(come[index] ?? after.length, 0, entry));
    return after;
  }
  const after: Entry[] = [];
  let [left, right] = [0, 0];
  const addThoseDue = (): void => {
    for (let entry; come[right] === after.length && (entry = added[right]); right++) after.push(entry);
  };
  entries.forEach((entry, at) => {
    addThoseDue();
    if (gone[left] === at) left++;
    else after.push(entry);
  });
  addThoseDue();
  return after;
}
