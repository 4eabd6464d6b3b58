import { joined, NOTHING, sameItems } from "@/lib/base/collections";
import { derived } from "./derived";
import { refuseIfInterrupted } from "./interrupt";
import type { Slot } from "./outcome";
import { AN_ITEM, observed, observedInSteps, refreshed, type WorkOut } from "./refresh";
import type { Steps } from "./steps";
import { clusterOf, isObject, isTrackable, type Tracking, trackingOf } from "./tracking";
import { type Pass, type Watch, Watchlist } from "./watchlist";

/**
 * `itemsOf(source).flatMap(derive)`, where each item is worked out again only when what it read has changed. Use it
 * for long lists: an item that is as it was costs next to nothing.
 */
export function derivedEach<Source extends object, Item extends object, Value>(
  itemsOf: (source: Source) => readonly Item[],
  derive: (source: Source, item: Item) => readonly Value[],
): (source: Source) => readonly Value[] {
  return eachOf(itemsOf, observed(derive));
}

/** As `derivedEach`, where one item may be a long piece of work. */
export function derivedEachInSteps<Source extends object, Item extends object, Value>(
  itemsOf: (source: Source) => readonly Item[],
  derive: (source: Source, item: Item) => Steps<readonly Value[]>,
): (source: Source) => readonly Value[] {
  return eachOf(itemsOf, observedInSteps(derive));
}

function eachOf<Source extends object, Item extends object, Value>(
  itemsOf: (source: Source) => readonly Item[],
  workOut: WorkOut<Source, readonly Value[], [Item]>,
): (source: Source) => readonly Value[] {
  /** One pass over the items, with each item's values and watch at its index. */
  interface Run extends Pass {
    items: readonly Item[];
    parts: (readonly Value[])[];
    watches: Watch[];
    values: readonly Value[];
  }
  interface Kept {
    slots: WeakMap<Item, Slot<Source, readonly Value[]>>;
    watchlist: Watchlist;
    passes: number;
    last?: Run;
    /** One that was broken off. */
    begun?: Run;
  }
  const keptFor = derived<object, Kept>(() => ({
    slots: new WeakMap(),
    watchlist: new Watchlist(),
    passes: 0,
  }));

  function complete(run: Run, kept: Kept, source: Source, tracking: Tracking<Source>): Run {
    const { slots, watchlist, last } = kept;
    const { items, parts, watches } = run;
    const cluster = isTrackable(source) ? source : clusterOf(source);
    const sources = { given: source, cluster: isObject(cluster) ? cluster : source };
    const isStill = (watch: Watch | undefined): watch is Watch =>
      watch !== undefined && last !== undefined && watchlist.isStill(watch, last, run, sources);
    if (items === last?.items && parts.length === 0 && last.watches.every(isStill))
      return { ...last, number: run.number, checked: run.checked, count: run.count };
    const placeOf = placesIn(last?.items ?? NOTHING, parts.length);
    for (let item = items[parts.length]; item; item = items[parts.length]) {
      const at = placeOf(item, slots);
      let part = at === undefined ? undefined : last?.parts[at];
      let watch = at === undefined ? undefined : last?.watches[at];
      if (!part || !isStill(watch)) {
        const slot = slots.get(item) ?? { outcome: undefined };
        slots.set(item, slot);
        part = refreshed(slot, workOut, source, [item], AN_ITEM, tracking, run.checked);
        watch = watchlist.watchOf(slot.outcome?.readings ?? NOTHING, run, sources);
      }
      parts.push(part);
      watches.push(watch);
    }
    const values = joined(parts);
    return { ...run, values: last && sameItems(last.values, values) ? last.values : values };
  }

  function allFor(source: Source): readonly Value[] {
    const tracking = trackingOf(source);
    if (!tracking) return itemsOf(source).flatMap((item) => workOut(source, [item], undefined).value);
    if (tracking.ask) return tracking.ask(allFor, allFor);
    const kept = keptFor(tracking.workspace);
    const checked = tracking.stampOf(source);
    if (kept.last?.checked === checked) return kept.last.values;
    refuseIfInterrupted();
    const { count } = checked;
    const items = itemsOf(source);
    if (kept.begun?.checked !== checked)
      kept.begun = { number: ++kept.passes, checked, count, items, parts: [], watches: [], values: NOTHING };
    kept.last = complete(kept.begun, kept, source, tracking);
    kept.begun = undefined;
    return kept.last.values;
  }
  return allFor;
}

/** Finds the items of a list in an earlier one. Most come right after the same item, which spares looking them up. */
function placesIn<Item extends object>(
  earlier: readonly Item[],
  next: number,
): (item: Item, everSeen: Pick<WeakSet<Item>, "has">) => number | undefined {
  let places: Map<Item, number> | undefined;
  return (item, everSeen) => {
    if (earlier[next] === item) return next++;
    if (earlier[next + 1] === item) return (next += 2) - 1;
    if (!everSeen.has(item)) return undefined;
    const at = (places ??= new Map(earlier.map((one, index) => [one, index]))).get(item);
    if (at !== undefined) next = at + 1;
    return at;
  };
}

