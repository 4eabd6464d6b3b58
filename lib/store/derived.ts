import { joined, NOTHING, sameItems } from "@/lib/base/collections";
import { mayInterrupt, refuseIfInterrupted } from "./interrupt";
import { isSame, NO_ANSWER, type Outcome, type Reading, type Slot, type Stamp } from "./outcome";
import { type Pass, type Watch, Watchlist } from "./watchlist";

// The one way to keep a result. Objects, lists and clusters are immutable, so a result holds for as long as what was
// read for it is unchanged. Results hang off their inputs, and go when those do.

/**
 * Puts a question to the real cluster or scene, and notes the answer. Questions with one `id` are noted once. One with
 * a `cell` is not put again until the journal shows a write there.
 */
export type Ask<Source> = <Value>(
  question: (source: Source) => Value,
  id?: object,
  cell?: Reading<Source>["cell"],
) => Value;

/** How `derived` gets at a source that notes what is read from it. */
export const TRACKING = Symbol("tracking");

export interface Tracking<Source> {
  /** Shared by all versions of one viewer's cluster. */
  workspace: object;
  /** Set on a stand-in. */
  ask?: Ask<Source>;
  standIn: (ask: Ask<Source>) => Source;
  /** Brings the journal to this version. */
  stampOf: (real: Source) => Stamp;
}

interface Trackable<Source> {
  [TRACKING]: Tracking<Source>;
}

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;
const isTrackable = <Source>(value: unknown): value is Trackable<Source> =>
  isObject(value) && TRACKING in value;

const stamps = new WeakMap<object, object>();

/** Stands for a source without keeping it alive. */
export function stampOf(source: object): object {
  const stamp = stamps.get(source) ?? {};
  stamps.set(source, stamp);
  return stamp;
}

const fieldQuestions = new Map<string | symbol, (scene: object) => unknown>();

function fieldOf(name: string | symbol): (scene: object) => unknown {
  const question = fieldQuestions.get(name) ?? ((scene: object): unknown => Reflect.get(scene, name));
  fieldQuestions.set(name, question);
  return question;
}
const clusterOf = fieldOf("cluster");

const ofCluster =
  <Value>(question: (cluster: unknown) => Value) =>
  (scene: object): Value =>
    question(clusterOf(scene));

/** A scene is a cluster with a clock and other fields, each of which counts as read only once it is. */
function sceneTracking({ workspace, standIn, stampOf: ofItsCluster }: Tracking<unknown>): Tracking<object> {
  let stamp: Stamp | undefined;
  const tracking: Tracking<object> = {
    workspace,
    stampOf(real) {
      const { journal, count } = ofItsCluster(clusterOf(real));
      stamp ??= { journal, count };
      stamp.count = count;
      return stamp;
    },
    standIn(ask) {
      const cluster = standIn((question, id, cell) => ask(ofCluster(question), id, cell));
      const own: Tracking<object> = { workspace, ask, standIn: () => scene, stampOf: tracking.stampOf };
      // The target is empty, since the real scene would keep its whole cluster alive.
      const scene: object = new Proxy(
        {},
        {
          has: (_, name) => name === TRACKING,
          get: (_, name) =>
            name === TRACKING ? own : name === "cluster" ? cluster : ask(fieldOf(name), fieldOf(name)),
        },
      );
      return scene;
    },
  };
  return tracking;
}

const scenes = new WeakMap<object, Trackable<object>>();

function trackingOf<Source extends object>(source: Source): Tracking<Source> | undefined {
  if (isTrackable<Source>(source)) return source[TRACKING];
  if (!("now" in source && "cluster" in source && isTrackable<unknown>(source.cluster))) return undefined;
  if (!scenes.has(source)) scenes.set(source, { [TRACKING]: sceneTracking(source.cluster[TRACKING]) });
  const known: unknown = scenes.get(source);
  return isTrackable<Source>(known) ? known[TRACKING] : undefined;
}

/** The `plain` of an item's result in `derivedEach`. */
const AN_ITEM: readonly unknown[] = [];
const AN_OBJECT = Symbol("an object, which the slot stands for");

function observe<Source, Value>(
  source: Source,
  work: (ask: Ask<Source>) => Value,
): { value: Value; readings: Reading<Source>[] } {
  // A noted question is a closure that can reach this, so it is emptied: else it would pin the whole old cluster.
  let open: { source: Source; readings: Reading<Source>[]; ids?: Set<unknown> } | undefined = {
    source,
    readings: [],
  };
  const value = work((question, id, cell) => {
    if (!open) throw new Error("A derived result read the cluster after it had returned.");
    if (id !== undefined && open.ids?.has(id)) return question(open.source);
    if (id !== undefined) (open.ids ??= new Set()).add(id);
    const reading: Reading<Source> = { question, answer: NO_ANSWER, id, cell };
    open.readings.push(reading);
    return (reading.answer = question(open.source));
  });
  // A list that was pushed to holds room for more.
  const readings = open.readings.slice();
  open = undefined;
  return { value, readings };
}

function stillHolds<Source>(
  { readings, count }: Outcome<Source, unknown>,
  source: Source,
  now: Stamp,
): boolean {
  try {
    for (const reading of readings) {
      const { cell } = reading;
      if (typeof cell === "number" && now.journal.isUntouched(cell, count)) continue;
      if (!isSame(reading.question(source), reading.answer)) return false;
    }
    return true;
  } catch {
    refuseIfInterrupted();
    // The work itself decides what that failure means.
    return false;
  }
}

function slotFor<Source, Value>(slot: Slot<Source, Value>, key: object): Slot<Source, Value> {
  let next = slot.next?.get(key);
  if (!next)
    (slot.next ??= new WeakMap()).set(
      key,
      (next = { outcome: undefined, next: undefined, partOf: undefined }),
    );
  return next;
}

type Derive<Source, Value, Rest extends unknown[]> = (source: Source, ...rest: Rest) => Value;

const plainOf = (rest: readonly unknown[]): readonly unknown[] =>
  rest.every(isObject) ? NOTHING : rest.map((one) => (isObject(one) ? AN_OBJECT : one));

/** The slot's result for this version of the source, worked out anew only if the last one no longer holds. */
function refreshed<Source extends object, Value, Rest extends unknown[]>(
  slot: Slot<Source, Value>,
  derive: Derive<Source, Value, Rest>,
  source: Source,
  rest: Rest,
  plain: readonly unknown[],
  tracking = trackingOf(source),
  checked = tracking?.stampOf(source),
): Value {
  const count = checked?.count ?? 0;
  const last = slot.outcome;
  if (
    last &&
    (last.plain === plain || sameItems(last.plain, plain)) &&
    (last.checked === checked || !checked || stillHolds(last, source, checked))
  ) {
    last.checked = checked;
    last.count = count;
    return last.value;
  }
  const { value, readings } = workedOut(derive, source, rest, tracking);
  refuseIfInterrupted();
  slot.outcome = {
    value: last && isSame(last.value, value) ? last.value : value,
    plain,
    readings,
    checked,
    count,
  };
  // An argument may be made anew in the next attempt, and then this result is not found again.
  if (checked && (rest.length === 0 || plain === AN_ITEM)) mayInterrupt();
  return slot.outcome.value;
}

// Apart from `refreshed`, which is called far more often and should make no closure.
const workedOut = <Source, Value, Rest extends unknown[]>(
  derive: Derive<Source, Value, Rest>,
  source: Source,
  rest: Rest,
  tracking: Tracking<Source> | undefined,
): ReturnType<typeof observe<Source, Value>> =>
  observe(source, (ask) => derive(tracking?.standIn(ask) ?? source, ...rest));

/**
 * `derive`, worked out once for the same arguments. If the first is a cluster or a scene, the result also serves
 * later versions of it, until one of the objects, lists, index entries or results that it read has changed.
 * `derive` must be pure, and must read all that it needs before it returns.
 * It gets `derive.length` arguments, so it can have no default or rest parameter.
 */
export function derived<Source extends object, Value, Rest extends unknown[] = []>(
  derive: (source: Source, ...rest: Rest) => Value,
): (source: Source, ...rest: Rest) => Value {
  const alone = new WeakMap<Source, Value>();
  const root: Slot<Source, Value> = {};
  const more = Math.max(0, derive.length - 1);

  const askFor =
    (slot: Slot<Source, Value>, rest: Rest, plain: readonly unknown[]) =>
    (source: Source): Value => {
      if (rest.length > 0) slot.partOf = isTrackable(source) ? "cluster" : "scene";
      return refreshed(slot, derive, source, rest, plain);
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
      : refreshed(slot, derive, source, given, plain, tracking);
  }

  return (source, ...given) => {
    const known = more === 0 ? alone.get(source) : undefined;
    return known === undefined ? resultFor(source, given) : known;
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
      let [part, watch] = [last?.parts[at], last?.watches[at]];
      if (!part || !isStill(watch)) {
        const slot = slots.get(item) ?? { outcome: undefined };
        slots.set(item, slot);
        part = refreshed(slot, derive, source, [item], AN_ITEM, tracking, run.checked);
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
): (item: Item, everSeen: Pick<WeakSet<Item>, "has">) => number {
  let places: Map<Item, number> | undefined;
  return (item, everSeen) => {
    if (earlier[next] === item) return next++;
    if (earlier[next + 1] === item) return (next += 2) - 1;
    if (!everSeen.has(item)) return -1;
    const at = (places ??= new Map(earlier.map((one, index) => [one, index]))).get(item) ?? -1;
    if (at >= 0) next = at + 1;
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
