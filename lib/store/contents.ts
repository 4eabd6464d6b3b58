import { NOTHING } from "@/lib/base/collections";
import { isEqual } from "@/lib/base/fields";
import { MultiMap } from "@/lib/base/multi-map";
import { compareText } from "@/lib/base/words";
import type { Cluster } from "./cluster";
import { mayInterrupt, refuseIfInterrupted } from "./interrupt";
import { cellOf, type Journal, NO_OBJECT } from "./journal";
import type { Kind } from "./kinds";
import type { KubeObject } from "./object";
import { emptyTable, type Table, writesBetween } from "./table";
import { TRACKING } from "./tracking";

/** The one way for an index to look beyond the object at hand. It is asked again when what it found changes. */
export type Lookup = Pick<Cluster, "get">;

export interface Definition<Item> {
  covers: (kind: Kind) => boolean;
  pick: (object: KubeObject, others: Lookup) => readonly Item[];
  keysOf: (item: Item) => Iterable<string>;
  cellOfKey: (key: string) => number;
}

/** What one object contributes. A large estate has millions of these, so they hold no text of their own. */
interface Row<Item> {
  kind: Kind;
  object: KubeObject;
  items: readonly Item[];
  /** The cells of the objects that it looked up. */
  lookedUp: readonly number[];
}

/** A long list that has been asked for, kept in order so that a write sorts nothing. */
interface Sorted<Item> {
  /** The row of each item. */
  rows: Row<Item>[];
  items: Item[];
}

const ROWS_AT_ONCE = 16;
const LONG_LIST = 64;
const MOST_SPLICES = 2000;

const byAddress = <Item>({ kind, object: { metadata } }: Row<Item>, other: Row<Item>): number =>
  compareText(kind.id, other.kind.id) ||
  compareText(metadata.namespace ?? "", other.object.metadata.namespace ?? "") ||
  compareText(metadata.name, other.object.metadata.name);

/** Where a row begins, or would, in a sorted list. */
function placeOf<Item>(rows: readonly Row<Item>[], row: Row<Item>): number {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (byAddress(rows[middle] ?? row, row) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** One index over one viewer's cluster. It applies the writes between the version that it last saw and the next. */
export class Contents<Item> {
  /** Those that it covers or has looked into, as last seen. */
  private readonly tables = new Map<string, Table>();
  private readonly rows = new Map<KubeObject, Row<Item>>();
  private readonly byKey = new MultiMap<string, Row<Item>>();
  private readonly lookedUpBy = new MultiMap<number, Row<Item>>();
  private readonly lists = new Map<string, readonly Item[]>();
  private readonly sorted = new Map<string, Sorted<Item>>();
  /** The objects that have yet to be read again, each with its kind, since `follow` may be broken off. */
  private readonly due = new Map<KubeObject, Kind>();
  private seen?: object;
  private kindsSeenAt = -1;
  /** Set once there may be readers to tell of a change. */
  private journal?: Journal;

  constructor(private readonly definition: Definition<Item>) {}

  at(key: string): readonly Item[] {
    const known = this.lists.get(key);
    if (known) return known;
    if (!this.byKey.has(key)) return NOTHING;
    const items = (this.sorted.get(key) ?? this.sort(key)).items.slice();
    this.lists.set(key, items);
    return items;
  }

  sharedKeys(): string[] {
    return this.byKey.sharedKeys().sort(compareText);
  }

  follow(cluster: Cluster): this {
    const stamp = cluster[TRACKING].stampOf(cluster);
    if (this.seen === stamp) return this;
    refuseIfInterrupted();
    this.seen = undefined;
    const { due } = this;
    const { tables } = cluster;
    if (!stamp.journal.isUntouched(NO_OBJECT, this.kindsSeenAt))
      for (const { kind } of tables.values())
        if (!this.tables.has(kind.id) && this.definition.covers(kind))
          this.tables.set(kind.id, emptyTable(kind));
    this.kindsSeenAt = stamp.journal.count;
    for (const last of this.tables.values()) {
      const table = tables.get(last.kind.id) ?? (last.buckets.size > 0 ? emptyTable(last.kind) : last);
      if (table === last) continue;
      this.note(table, last);
      if (due.size > ROWS_AT_ONCE && table.buckets.size > 0) mayInterrupt();
    }
    for (const [object, kind] of due) {
      this.read(cluster, kind, object);
      due.delete(object);
      if (due.size % ROWS_AT_ONCE === 0) mayInterrupt();
    }
    this.seen = stamp;
    this.journal = stamp.journal;
    return this;
  }

  private note(table: Table, last: Table): void {
    const { due, rows } = this;
    const { kind } = table;
    const isOwn = this.definition.covers(kind);
    this.tables.set(kind.id, table);
    for (const { namespace, name, object, previous } of writesBetween(
      table,
      last.buckets.size > 0 ? last : undefined,
    )) {
      const row = isOwn && previous ? rows.get(previous) : undefined;
      if (previous) due.delete(previous);
      if (row) {
        rows.delete(row.object);
        if (object) rows.set((row.object = object), row);
        else this.fill(row, NOTHING, NOTHING);
      }
      if (isOwn && object) due.set(object, kind);
      if (this.lookedUpBy.isEmpty()) continue;
      for (const reader of this.lookedUpBy.get(cellOf(kind.kind, namespace, name)))
        due.set(reader.object, reader.kind);
    }
  }

  private read(cluster: Cluster, kind: Kind, object: KubeObject): void {
    const lookedUp: number[] = [];
    const get: Lookup["get"] = (other, namespace, name) => {
      if (!this.tables.has(other.id))
        this.tables.set(other.id, cluster.tables.get(other.id) ?? emptyTable(other));
      lookedUp.push(cellOf(other.kind, namespace, name));
      return cluster.get(other, namespace, name);
    };
    const items = this.definition.pick(object, { get });
    const isEmpty = items.length + lookedUp.length === 0;
    let row = this.rows.get(object);
    if (!row && isEmpty) return;
    row ??= { kind, object, items: NOTHING, lookedUp: NOTHING };
    this.fill(row, items, lookedUp);
    if (isEmpty) this.rows.delete(object);
    else this.rows.set(object, row);
  }

  private fill(row: Row<Item>, items: readonly Item[], lookedUp: readonly number[]): void {
    for (const cell of row.lookedUp) this.lookedUpBy.delete(cell, row);
    for (const cell of lookedUp) this.lookedUpBy.add(cell, row);
    // A list that was pushed to holds room for more.
    row.lookedUp = lookedUp.length > 0 ? lookedUp.slice() : NOTHING;
    // A write that leaves the items as they were, as most status writes do, wakes no reader.
    if (isEqual(items, row.items, row.object)) return;
    this.file(row, "delete");
    row.items = items.length > 0 ? items.slice() : NOTHING;
    this.file(row, "add");
  }

  private file(row: Row<Item>, change: "add" | "delete"): void {
    for (const item of row.items) {
      for (const key of this.definition.keysOf(item)) {
        this.byKey[change](key, row);
        this.lists.delete(key);
        this.journal?.touch(this.definition.cellOfKey(key));
        const list = this.sorted.get(key);
        if (list) this.keepSorted(key, list, row, change === "add" ? this.itemsAt(key, row) : NOTHING);
      }
    }
  }

  private itemsAt(key: string, { items }: Row<Item>): readonly Item[] {
    return items.length === 1
      ? items
      : items.filter((item) => [...this.definition.keysOf(item)].includes(key));
  }

  private sort(key: string): Sorted<Item> {
    const list: Sorted<Item> = { rows: [], items: [] };
    for (const row of this.byKey.get(key).toSorted(byAddress)) {
      for (const item of this.itemsAt(key, row)) {
        list.rows.push(row);
        list.items.push(item);
      }
    }
    if (list.items.length > LONG_LIST) this.sorted.set(key, list);
    return list;
  }

  private keepSorted(key: string, { rows, items }: Sorted<Item>, row: Row<Item>, own: readonly Item[]): void {
    // After many writes, sorting once is quicker.
    if (this.due.size > MOST_SPLICES || rows.length < LONG_LIST || row.items.length > 1)
      return void this.sorted.delete(key);
    const at = placeOf(rows, row);
    const held = Number(rows[at] === row);
    rows.splice(at, held, ...own.map(() => row));
    items.splice(at, held, ...own);
  }
}
