import { joined, NOTHING, sameItems } from "@/lib/base/collections";
import { derived } from "./derived";
import { refuseIfInterrupted } from "./interrupt";
import type { Slot, Stamp } from "./outcome";
import { AN_ITEM, observed, observedInSteps, refreshed, type WorkOut } from "./refresh";
import type { Steps } from "./steps";
import { clusterOf, isObject, type Tracking, trackingOf } from "./tracking";
import { type Version, type Watched, Watchlist } from "./watchlist";
import { carriedOver, differenceOf, itemsAt } from "@/lib/base/difference";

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

interface Entry<Source, Item, Value> extends Slot<Source, readonly Value[]>, Watched {
  item: Item;
  values: readonly Value[];
}

// Many lists of results follow one list of items.
const sharedDifference = derived((after: readonly object[], before: readonly object[]) =>
  differenceOf(before, after),
);

/** One list's results in one viewer's cluster. It can be broken off anywhere, and goes on for any version. */
class Results<Source extends object, Item extends object, Value> {
  /** The version that `values` are those of. */
  checked?: Stamp;
  values: readonly Value[] = NOTHING;
  private items: readonly Item[] = NOTHING;
  private entries: readonly Entry<Source, Item, Value>[] = NOTHING;
  private readonly watchlist = new Watchlist<Entry<Source, Item, Value>>();
  private mayDiffer = false;

  constructor(private readonly workOut: WorkOut<Source, readonly Value[], [Item]>) {}

  follow(items: readonly Item[], source: Source, tracking: Tracking<Source>): void {
    const { watchlist, workOut } = this;
    const version = versionOf(source, tracking);
    this.checked = undefined;
    if (items !== this.items) this.take(items, version);
    watchlist.review(this.entries, version);
    for (const entry of watchlist.due) {
      const values = refreshed(entry, workOut, source, [entry.item], AN_ITEM, tracking);
      watchlist.watch(entry, entry.outcome?.readings ?? NOTHING, version);
      this.mayDiffer ||= !sameItems(values, entry.values);
      entry.values = values.length > 0 ? values : NOTHING;
    }
    if (this.mayDiffer) {
      const values = joined(this.entries.map((entry) => entry.values));
      if (!sameItems(values, this.values)) this.values = values;
    }
    this.mayDiffer = false;
    this.checked = version.stamp;
  }

  private take(items: readonly Item[], version: Version): void {
    const { watchlist } = this;
    const difference =
      this.items.length > 0 ? sharedDifference(items, this.items) : differenceOf(NOTHING, items);
    // An item that was written keeps its place, so the long list of entries need not be made anew.
    const replaced = sameItems(difference.gone, difference.come)
      ? itemsAt(this.entries, difference.gone)
      : NOTHING;
    const outcomes = new Map<Item, Entry<Source, Item, Value>["outcome"]>();
    for (const entry of itemsAt(this.entries, difference.gone)) {
      outcomes.set(entry.item, entry.outcome);
      if (replaced.length > 0) continue;
      watchlist.watch(entry, NOTHING, version);
      this.mayDiffer ||= entry.values.length > 0;
    }
    const added = itemsAt(items, difference.come).map((item, at) => {
      // It may only have moved.
      const outcome = outcomes.get(item);
      const entry = replaced[at] ?? { item, outcome, values: NOTHING, watch: NOTHING, watched: NOTHING };
      [entry.item, entry.outcome] = [item, outcome];
      watchlist.due.add(entry);
      return entry;
    });
    this.entries = carriedOver(this.entries, difference, added);
    this.items = items;
  }
}

function versionOf<Source extends object>(given: Source, tracking: Tracking<Source>): Version {
  const inner = clusterOf(given);
  const cluster = isObject(inner) ? inner : given;
  const stamp = tracking.stampOf(given);
  return { given, cluster, stamp, clusterStamp: trackingOf(cluster)?.stampOf(cluster) ?? stamp };
}

function eachOf<Source extends object, Item extends object, Value>(
  itemsOf: (source: Source) => readonly Item[],
  workOut: WorkOut<Source, readonly Value[], [Item]>,
): (source: Source) => readonly Value[] {
  const resultsIn = derived<object, Results<Source, Item, Value>>(() => new Results(workOut));
  return function allFor(source): readonly Value[] {
    const tracking = trackingOf(source);
    if (!tracking) return itemsOf(source).flatMap((item) => workOut(source, [item], undefined).value);
    if (tracking.ask) return tracking.ask(allFor, allFor);
    const results = resultsIn(tracking.workspace);
    if (results.checked !== tracking.stampOf(source)) {
      refuseIfInterrupted();
      results.follow(itemsOf(source), source, tracking);
    }
    return results.values;
  };
}
