import { NOTHING } from "@/lib/base/collections";
import { refuseIfInterrupted } from "./interrupt";
import type { Slot } from "./outcome";
import { observed, observedInSteps, plainOf, refreshed, slotFor } from "./refresh";
import type { Steps } from "./steps";
import { isObject, isTrackable, trackingOf, workspaceOf } from "./tracking";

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
  const workOut = observedInSteps<Source, Value, []>(derive);
  return function resultFor(source): Value {
    const tracking = trackingOf(source);
    if (tracking?.ask) return tracking.ask(resultFor, resultFor);
    return refreshed(slotFor(root, tracking?.workspace ?? source), workOut, source, [], NOTHING, tracking);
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
  const kept = new WeakMap<object, ReadonlyMap<string, { given: Item; chosen: Item }>>();
  return (source, items) => {
    refuseIfInterrupted();
    const workspace = workspaceOf(source);
    const [before, after] = [kept.get(workspace), new Map<string, { given: Item; chosen: Item }>()];
    kept.set(workspace, after);
    return Array.from(items, (given) => {
      const key = keyOf(given);
      let pair = before?.get(key);
      if (pair?.given !== given)
        pair = { given, chosen: pair && isAlike(pair.chosen, given) ? pair.chosen : given };
      after.set(key, pair);
      return pair.chosen;
    });
  };
}
