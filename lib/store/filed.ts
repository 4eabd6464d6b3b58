import { NOTHING } from "@/lib/base/collections";
import { differenceOf } from "@/lib/base/difference";
import { MultiMap } from "@/lib/base/multi-map";
import { derived } from "./derived";
import { mayInterrupt, refuseIfInterrupted } from "./interrupt";
import { cellOfKey } from "./journal";
import type { Stamp } from "./outcome";
import { clusterOf, trackingOf, workspaceOf } from "./tracking";

/** One list's items by key, in one viewer's cluster. It applies the difference to the list that it last saw. */
class Files<Item> {
  readonly byKey = new MultiMap<string, Item>();
  seen?: Stamp;
  private items: readonly Item[] = NOTHING;
  /** What is left to do, since `follow` may be broken off. */
  private readonly due = new Map<Item, "add" | "delete">();

  constructor(private readonly keysOf: (item: Item) => Iterable<string>) {}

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
        stamp?.journal.touch(cellOfKey(key));
      }
      due.delete(item);
      mayInterrupt();
    }
    this.seen = stamp;
  }
}

/**
 * As `index`, for the distinct items of a derived list. Whoever asks for a key is worked out again only when its items
 * change. They come in no particular order.
 */
export function filed<Source extends object, Item extends object>(
  itemsOf: (source: Source) => readonly Item[],
  keysOf: (item: Item) => Iterable<string>,
): (source: Source, key: string) => readonly Item[] {
  const filesIn = derived<object, Files<Item>>(() => new Files(keysOf));
  const current = (real: Source): Files<Item> => {
    const files = filesIn(workspaceOf(real));
    const stamp = trackingOf(real)?.stampOf(real);
    if (!stamp || files.seen !== stamp) files.follow(itemsOf(real), stamp);
    return files;
  };
  const catchingUp = { question: (real: Source): void => void current(real) };
  const askFor =
    (key: string) =>
    (real: Source): readonly Item[] =>
      current(real).byKey.get(key);
  return (source, key) => {
    const ask = trackingOf(source)?.ask;
    if (!ask) return askFor(key)(source);
    return ask(askFor(key), undefined, { cell: cellOfKey(key), catchingUp, isOfCluster: !clusterOf(source) });
  };
}
