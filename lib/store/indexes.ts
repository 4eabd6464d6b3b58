import { NOTHING } from "@/lib/base/collections";
import { isEqual } from "@/lib/base/fields";
import { MultiMap } from "@/lib/base/multi-map";
import { compareText } from "@/lib/base/words";
import type { Cluster } from "./cluster";
import { derived } from "./derived";
import { TRACKING } from "./tracking";
import { mayInterrupt, refuseIfInterrupted } from "./interrupt";
import type { Kind } from "./kinds";
import type { KubeObject } from "./object";
import { emptyTable, type Table, writesBetween } from "./table";
import { cellOfKey } from "./journal";
import type { Stamp } from "./outcome";

/** The one way for an index to look beyond the object at hand. It is asked again when what it found changes. */
export type Lookup = Pick<Cluster, "get">;

/** Items are in the order of their objects' kinds, namespaces and names. A list is the same list until it changes. */
export interface Index<Item> {
  /** Every item of an index that has no keys. */
  all: (cluster: Cluster) => readonly Item[];
  at: (cluster: Cluster, key: string) => readonly Item[];
  /** The keys that have more than one item. */
  sharedKeys: (cluster: Cluster) => readonly string[];
}

interface Definition<Item> {
  covers: (kind: Kind) => boolean;
  pick: (object: KubeObject, others: Lookup) => readonly Item[];
  keysOf: (item: Item) => Iterable<string>;
}

interface Entry<Item> {
  order: string;
  item: Item;
}

/** What one object contributes. */
interface Row<Item> {
  object: KubeObject;
  entries: readonly Entry<Item>[];
  lookedUp: readonly string[];
}

const ROWS_AT_ONCE = 16;
const LONG_LIST = 64;
const MOST_SPLICES = 2000;

const addressOf = (kind: Kind, namespace: string | undefined, name: string): string =>
  `${kind.id} ${namespace ?? ""} ${name}`;

/** The place after all entries of this order, in a sorted list. */
function placeOf<Item>(entries: readonly Entry<Item>[], order: string): number {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compareText(entries[middle]?.order ?? "", order) <= 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** One index over one viewer's cluster. It applies the writes between the version that it last saw and the next. */
class Contents<Item> {
  private readonly tables = new Map<string, Table>();
  private readonly rows = new Map<string, Row<Item>>();
  private readonly entries = new MultiMap<string, Entry<Item>>();
  private readonly lookedUpBy = new MultiMap<string, string>();
  private readonly lists = new Map<string, readonly Item[]>();
  /** The long lists that have been asked for, kept in order so that a write sorts nothing. */
  private readonly sorted = new Map<string, { entries: Entry<Item>[]; items: Item[] }>();
  /** The objects that have yet to be read again, since `follow` may be broken off. */
  private readonly due = new Map<string, KubeObject | undefined>();
  private seen?: object;
  /** Set once there may be readers to tell of a change. */
  private journal?: Stamp["journal"];

  constructor(private readonly definition: Definition<Item>) {}

  at(key: string): readonly Item[] {
    const known = this.lists.get(key);
    if (known) return known;
    const items = this.sorted.get(key)?.items.slice() ?? this.sort(key);
    if (items.length === 0) return NOTHING;
    this.lists.set(key, items);
    return items;
  }

  private sort(key: string): Item[] {
    const entries = this.entries.get(key).toSorted((left, right) => compareText(left.order, right.order));
    const items = entries.map(({ item }) => item);
    if (items.length > LONG_LIST) this.sorted.set(key, { entries, items: items.slice() });
    return items;
  }

  sharedKeys(): string[] {
    return this.entries.sharedKeys().sort(compareText);
  }

  follow(cluster: Cluster): this {
    const stamp = cluster[TRACKING].stampOf(cluster);
    if (this.seen === stamp) return this;
    refuseIfInterrupted();
    this.seen = undefined;
    const { due } = this;
    const { tables } = cluster;
    for (const { kind } of tables.values())
      if (!this.tables.has(kind.id) && this.definition.covers(kind))
        this.tables.set(kind.id, emptyTable(kind));
    for (const last of this.tables.values()) {
      const { kind } = last;
      const table = tables.get(kind.id) ?? (last.buckets.size > 0 ? emptyTable(kind) : last);
      if (table === last) continue;
      const isOwn = this.definition.covers(kind);
      for (const { namespace, name, object } of writesBetween(
        table,
        last.buckets.size > 0 ? last : undefined,
      )) {
        const address = addressOf(kind, namespace, name);
        if (isOwn) due.set(address, object);
        for (const reader of this.lookedUpBy.get(address))
          if (!due.has(reader)) due.set(reader, this.rows.get(reader)?.object);
      }
      this.tables.set(kind.id, table);
      if (due.size > ROWS_AT_ONCE && table.buckets.size > 0) mayInterrupt();
    }
    for (const [address, object] of due) {
      this.write(cluster, address, object);
      due.delete(address);
      if (due.size % ROWS_AT_ONCE === 0) mayInterrupt();
    }
    this.seen = stamp;
    this.journal = stamp.journal;
    return this;
  }

  private write(cluster: Cluster, address: string, object: KubeObject | undefined): void {
    const lookedUp: string[] = [];
    const get: Lookup["get"] = (kind, namespace, name) => {
      if (!this.tables.has(kind.id))
        this.tables.set(kind.id, cluster.tables.get(kind.id) ?? emptyTable(kind));
      lookedUp.push(addressOf(kind, namespace, name));
      return cluster.get(kind, namespace, name);
    };
    const items = object ? this.definition.pick(object, { get }) : NOTHING;
    const last = this.rows.get(address);
    let entries = last?.entries ?? NOTHING;
    // A write that leaves the items as they were, as most status writes do, wakes no reader.
    if (
      !isEqual(
        items,
        entries.map(({ item }) => item),
        last?.object,
      )
    ) {
      for (const entry of entries) this.file(entry, "delete");
      entries = items.map((item) => ({ order: address, item }));
      for (const entry of entries) this.file(entry, "add");
    }
    for (const other of last?.lookedUp ?? NOTHING) this.lookedUpBy.delete(other, address);
    for (const other of lookedUp) this.lookedUpBy.add(other, address);
    if (!object || entries.length + lookedUp.length === 0) this.rows.delete(address);
    else
      this.rows.set(address, { object, entries, lookedUp: lookedUp.length > 0 ? lookedUp.slice() : NOTHING });
  }

  private file(entry: Entry<Item>, change: "add" | "delete"): void {
    for (const key of this.definition.keysOf(entry.item)) {
      this.entries[change](key, entry);
      this.lists.delete(key);
      this.keepSorted(key, entry, change);
      this.journal?.touch(cellOfKey(key));
    }
  }

  private keepSorted(key: string, entry: Entry<Item>, change: "add" | "delete"): void {
    const list = this.sorted.get(key);
    if (!list) return;
    const { entries, items } = list;
    // After many writes, sorting once is quicker.
    if (this.due.size > MOST_SPLICES || entries.length < LONG_LIST) return void this.sorted.delete(key);
    const end = placeOf(entries, entry.order);
    if (change === "delete") {
      const at = entries.lastIndexOf(entry, end - 1);
      if (at >= 0) for (const one of [entries, items]) one.splice(at, 1);
    } else if (entries[end - 1] !== entry) {
      entries.splice(end, 0, entry);
      items.splice(end, 0, entry.item);
    }
  }
}

const NO_KEY = [""];

/**
 * What `pick` makes of each object of some kinds, filed under `keysOf`. After a write, only the object that was
 * written is read again. Both functions must be pure, and must not throw.
 */
export function index<Item>(
  kinds: readonly Kind[] | Definition<Item>["covers"],
  pick: Definition<Item>["pick"],
  keysOf: Definition<Item>["keysOf"] = () => NO_KEY,
): Index<Item> {
  const ids = new Set(typeof kinds === "function" ? [] : kinds.map(({ id }) => id));
  const covers = typeof kinds === "function" ? kinds : (kind: Kind): boolean => ids.has(kind.id);
  const contentsIn = derived<object, Contents<Item>>(() => new Contents({ covers, pick, keysOf }));
  const current = (cluster: Cluster): Contents<Item> =>
    contentsIn(cluster[TRACKING].workspace).follow(cluster);
  const catchingUp = { question: (real: Cluster): void => void current(real) };
  return {
    all: (cluster) => cluster.ask((real) => current(real).at(""), current),
    at: (cluster, key) =>
      cluster[TRACKING].ask
        ? cluster.ask((real) => current(real).at(key), undefined, { cell: cellOfKey(key), catchingUp, isOfCluster: true })
        : current(cluster).at(key),
    sharedKeys: (cluster) => cluster.ask((real) => current(real).sharedKeys()),
  };
}

/** The objects of some kinds that pass a test. */
export function indexWhere(
  kinds: Parameters<typeof index>[0],
  test: (object: KubeObject) => unknown,
): (cluster: Cluster) => readonly KubeObject[] {
  return index(kinds, (object) => (test(object) ? [object] : NOTHING)).all;
}

/** The objects of some kinds, by a key that some of them have. */
export function indexBy(
  kinds: Parameters<typeof index>[0],
  keyOf: (object: KubeObject) => string | undefined,
): Index<KubeObject> {
  return index(
    kinds,
    (object) => (keyOf(object) === undefined ? NOTHING : [object]),
    (object) => [keyOf(object) ?? ""],
  );
}
