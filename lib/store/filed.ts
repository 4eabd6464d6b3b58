import { NOTHING } from "@/lib/base/collections";
import { differenceOf } from "@/lib/base/difference";
import { MultiMap } from "@/lib/base/multi-map";
import { derived } from "./derived";
import { mayInterrupt, refuseIfInterrupted } from "./interrupt";
import { cellsOfKeys, type Journal } from "./journal";
import { isSame, type Stamp } from "./outcome";
import { clusterOf, trackingOf, workspaceOf } from "./tracking";

type CellOfKey = (key: string) => number;

/** One list's items by key, in one viewer's cluster. It applies the difference to the list that it last saw. */
class Files<Item extends object> {
  readonly byKey = new MultiMap<string, Item>();
  seen?: Stamp;
  /** Set once there may be readers to tell of a change. */
  private journal?: Journal;
  private items: readonly Item[] = NOTHING;
  /** What is left to do, since `follow` may be broken off. */
  private readonly due = new Map<Item, "add" | "delete">();

  constructor(
    private readonly keysOf: (item: Item) => Iterable<string>,
    private readonly cellOfKey: CellOfKey,
  ) {}

  follow(items: readonly Item[], stamp: Stamp | undefined): void {
    refuseIfInterrupted();
    this.seen = undefined;
    const { due } = this;
    const note = (item: Item | undefined, change: "add" | "delete"): void => {
      // Two changes of one item undo each other.
      if (item !== undefined && !due.delete(item)) due.set(item, change);
    };
    if (items !== this.items) {
      const { gone, come } = differenceOf(this.items, items);
      for (const at of gone) note(this.items[at], "delete");
      for (const at of come) note(items[at], "add");
      this.items = items;
    }
    for (const [item, change] of due) {
      for (const key of this.keysOf(item)) {
        this.byKey[change](key, item);
        this.journal?.touch(this.cellOfKey(key));
      }
      due.delete(item);
      mayInterrupt();
    }
    this.seen = stamp;
    this.journal = stamp?.journal;
  }
}

/** Looks into something that is kept current by `follow`, which touches the cell of each key whose answer changes. */
function lookingInto<Source extends object, Kept extends { seen?: Stamp }, Answer>(
  begin: (cellOfKey: CellOfKey) => Kept,
  follow: (kept: Kept, real: Source, stamp: Stamp | undefined) => void,
  answerAt: (kept: Kept, key: string) => Answer,
): (source: Source, key: string) => Answer {
  const cellOfKey = cellsOfKeys();
  const keptIn = derived<object, Kept>(() => begin(cellOfKey));
  const current = (real: Source): Kept => {
    const kept = keptIn(workspaceOf(real));
    const stamp = trackingOf(real)?.stampOf(real);
    if (!stamp || kept.seen !== stamp) follow(kept, real, stamp);
    return kept;
  };
  const catchingUp = { question: (real: Source): void => void current(real) };
  const askFor =
    (key: string) =>
    (real: Source): Answer =>
      answerAt(current(real), key);
  return (source, key) => {
    const ask = trackingOf(source)?.ask;
    if (!ask) return answerAt(current(source), key);
    return ask(askFor(key), undefined, { cell: cellOfKey(key), catchingUp, isOfCluster: !clusterOf(source) });
  };
}

/**
 * As `index`, for the distinct items of a derived list. Whoever asks for a key is worked out again only when its items
 * change. They come in no particular order.
 */
export function filed<Source extends object, Item extends object>(
  itemsOf: (source: Source) => readonly Item[],
  keysOf: (item: Item) => Iterable<string>,
): (source: Source, key: string) => readonly Item[] {
  return lookingInto(
    (cellOfKey) => new Files(keysOf, cellOfKey),
    (files, real: Source, stamp) => files.follow(itemsOf(real), stamp),
    (files, key) => files.byKey.get(key),
  );
}

/** Looks into a derived map. Whoever asks is worked out again when that entry changes, and not when another does. */
export function entryIn<Source extends object, Value>(
  mapOf: (source: Source) => ReadonlyMap<string, Value>,
): (source: Source, key: string) => Value | undefined {
  return lookingInto(
    (cellOfKey): { cellOfKey: CellOfKey; seen?: Stamp; map?: ReadonlyMap<string, Value> } => ({ cellOfKey }),
    (kept, real: Source, stamp) => {
      const map = mapOf(real);
      const last = kept.map ?? map;
      for (const key of map === last ? NOTHING : [...last.keys(), ...map.keys()])
        if (!isSame(map.get(key), last.get(key))) stamp?.journal.touch(kept.cellOfKey(key));
      Object.assign(kept, { map, seen: stamp });
    },
    ({ map }, key) => map?.get(key),
  );
}
