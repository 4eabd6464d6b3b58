import { joined, NOTHING, sameItems } from "@/lib/base/collections";
import { refuseIfInterrupted } from "./interrupt";
import type { Slot } from "./outcome";
import { AN_ITEM, type Observed, observed, observing, plainOf, refreshed, slotFor } from "./refresh";
import { type Steps, stepwise } from "./steps";
import { clusterOf, isObject, isTrackable, type Tracking, trackingOf } from "./tracking";
import { type Pass, type Watch, Watchlist } from "./watchlist";

// The one way to keep a result. Objects, lists and clusters are immutable, so a result holds for as long as what was
// read for it is unchanged. Results hang off their inputs, and go when those do.

const stamps = new WeakMap<object, object>();

/** Stands for a source without keeping it alive. */
export function stampOf(source: object): object {
  const stamp = stamps.get(source) ?? {};
  stamps.set(source, stamp);
  return stamp;
}

/**
 * `derive`, worked out once for the same arguments. If the first is a cluster or a scene, the result also serves
 * later versions of it, until one of the objects, lists, index entries or results that it read has changed.
 * `derive` must be pure, and must read all that it needs before it returns.
 * It gets `derive.length` arguments, so it can have no default or rest parameter.
 */
export function derived<Source extends object, Value, Rest extends unknown[] = []>(
  derive: (source: Source, ...rest: Rest) => Value,
): (source: Source, ...rest: Rest) => Value {
  const workOut = observed(derive);
  const alone = new WeakMap<Source, Value>();
  const root: Slot<Source, Value> = {};
  const more = Math.max(0, derive.length - 1);

  const askFor =
    (slot: Slot<Source, Value>, rest: Rest, plain: readonly unknown[]) =>
    (source: Source): Value => {
      if (rest.length > 0) slot.partOf = isTrackable(source) ? "cluster" : "scene";
      return refreshed(slot, workOut, source, rest, plain);
    };

  function resultFor(source: Source, given: Rest): Value {
    const tracking = trackingOf(source);
    // `map` and its like pass more than was asked for.
    if (given.length > more) given.length = more;
    if (!tracking && more === 0) {
      const value = derive(source, ...given);
      refuseIfInterrupted();
      alone.set(source, value);
      return value;
    }
    let slot = slotFor(root, tracking?.workspace ?? source);
    for (const key of given) if (isObject(key)) slot = slotFor(slot, key);
    const plain = plainOf(given);
    return tracking?.ask
      ? tracking.ask(askFor(slot, given, plain), plain === NOTHING ? slot : undefined)
      : refreshed(slot, workOut, source, given, plain, tracking);
  }

  return (source, ...given) => {
    const known = more === 0 ? alone.get(source) : undefined;
    return known === undefined ? resultFor(source, given) : known;
  };
}

/** As `derived`, for one long piece of work. It goes on only if the next attempt has the very same cluster or scene. */
export function derivedInSteps<Source extends object, Value>(
  derive: (source: Source) => Steps<Value>,
): (source: Source) => Value {
  const root: Slot<Source, Value> = {};
  const inSteps = stepwise(function* (source: Source): Steps<Observed<Source, Value>> {
    const { ask, close } = observing(source);
    return close(yield* derive(trackingOf(source)?.standIn(ask) ?? source));
  });
  const workOut = (source: Source): Observed<Source, Value> => inSteps(source);
  return function resultFor(source): Value {
    const tracking = trackingOf(source);
    if (tracking?.ask) return tracking.ask(resultFor, resultFor);
    return refreshed(slotFor(root, tracking?.workspace ?? source), workOut, source, [], NOTHING, tracking);
  };
}

/**
 * `itemsOf(source).flatMap(derive)`, where each item is worked out again only when what it read has changed. Use it
 * for long lists: an item that is as it was costs next to nothing.
 */
export function derivedEach<Source extends object, Item extends object, Value>(
  itemsOf: (source: Source) => readonly Item[],
  derive: (source: Source, item: Item) => readonly Value[],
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
  const workOut = observed(derive);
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
    if (!tracking) return itemsOf(source).flatMap((item) => derive(source, item));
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

/** Looks into a derived map. Whoever asks is worked out again when that entry changes, and not when another does. */
export function entryIn<Source extends object, Key, Value>(
  mapOf: (source: Source) => ReadonlyMap<Key, Value>,
): (source: Source, key: Key) => Value | undefined {
  const askFor =
    (key: Key) =>
    (source: Source): Value | undefined =>
      mapOf(source).get(key);
  return (source, key) => {
    const ask = trackingOf(source)?.ask;
    return ask ? ask(askFor(key)) : mapOf(source).get(key);
  };
}

/**
 * For items that are made anew each time: gives back the last one of the same key in place of each that is alike, so
 * that what was derived from it is found again.
 */
export function reusing<Item>(
  keyOf: (item: Item) => string,
  isAlike: (last: Item, next: Item) => boolean,
): (source: object, items: Iterable<Item>) => Item[] {
  const kept = new WeakMap<object, ReadonlyMap<string, Item>>();
  return (source, items) => {
    refuseIfInterrupted();
    const workspace = trackingOf(source)?.workspace ?? source;
    const [before, after] = [kept.get(workspace), new Map<string, Item>()];
    kept.set(workspace, after);
    return Array.from(items, (item) => {
      const key = keyOf(item);
      const last = before?.get(key);
      const chosen = last !== undefined && isAlike(last, item) ? last : item;
      after.set(key, chosen);
      return chosen;
    });
  };
}
