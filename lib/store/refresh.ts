// Checks whether a kept result still holds, and works it out anew if not.
import { NOTHING, sameItems } from "@/lib/base/collections";
import { isInterruption, mayInterrupt, refuseIfInterrupted } from "./interrupt";
import { isSame, NO_ANSWER, type Outcome, type Reading, type Slot, type Stamp } from "./outcome";
import { type Ask, isObject, type Tracking, trackingOf } from "./tracking";
import { resuming, type Steps } from "./steps";

/** The `plain` of an item's result in `derivedEach`. */
export const AN_ITEM: readonly unknown[] = [];
const AN_OBJECT = Symbol("an object, which the slot stands for");

interface Observed<Source, Value> {
  value: Value;
  readings: readonly Reading<Source>[];
}

/** Notes what is asked of a source, until it is closed on the value that came of it. */
function observing<Source>(source: Source): {
  ask: Ask<Source>;
  close: <Value>(value: Value) => Observed<Source, Value>;
} {
  // A noted question is a closure that can reach this, so it is emptied: else it would pin the whole old cluster.
  let open: { source: Source; readings: Reading<Source>[]; ids?: Set<unknown> } | undefined = {
    source,
    readings: [],
  };
  return {
    ask(question, id, cell) {
      if (!open) throw new Error("A derived result read the cluster after it had returned.");
      if (id !== undefined && open.ids?.has(id)) return question(open.source);
      const reading: Reading<Source> = { question, answer: NO_ANSWER, id, cell };
      open.readings.push(reading);
      try {
        const answer = (reading.answer = question(open.source));
        if (id !== undefined) (open.ids ??= new Set()).add(id);
        return answer;
      } catch (error) {
        // Work in steps will ask again.
        if (isInterruption(error)) open.readings.pop();
        throw error;
      }
    },
    close(value) {
      // A list that was pushed to holds room for more.
      const readings = open?.readings.slice() ?? NOTHING;
      open = undefined;
      return { value, readings };
    },
  };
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

export function slotFor<Source, Value>(slot: Slot<Source, Value>, key: object): Slot<Source, Value> {
  let next = slot.next?.get(key);
  if (!next)
    (slot.next ??= new WeakMap()).set(
      key,
      (next = { outcome: undefined, next: undefined, partOf: undefined }),
    );
  return next;
}

type Derive<Source, Value, Rest extends unknown[]> = (source: Source, ...rest: Rest) => Value;

export type WorkOut<Source, Value, Rest> = (
  source: Source,
  rest: Rest,
  tracking: Tracking<Source> | undefined,
) => Observed<Source, Value>;

export const plainOf = (rest: readonly unknown[]): readonly unknown[] =>
  rest.every(isObject) ? NOTHING : rest.map((one) => (isObject(one) ? AN_OBJECT : one));

/** The slot's result for this version of the source, worked out anew only if the last one no longer holds. */
export function refreshed<Source extends object, Value, Rest extends unknown[]>(
  slot: Slot<Source, Value>,
  workOut: WorkOut<Source, Value, Rest>,
  source: Source,
  rest: Rest,
  plain: readonly unknown[],
  tracking = trackingOf(source),
): Value {
  const checked = tracking?.stampOf(source);
  const count = checked?.journal.count ?? 0;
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
  const { value, readings } = workOut(source, rest, tracking);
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

export const observed =
  <Source, Value, Rest extends unknown[]>(
    derive: Derive<Source, Value, Rest>,
  ): WorkOut<Source, Value, Rest> =>
  (source, rest, tracking) => {
    const { ask, close } = observing(source);
    return close(derive(tracking?.standIn(ask) ?? source, ...rest));
  };

/** It goes on only if the next attempt has the very same source and arguments. */
export function observedInSteps<Source extends object, Value, Rest extends unknown[]>(
  derive: Derive<Source, Steps<Value>, Rest>,
): WorkOut<Source, Value, Rest> {
  const unfinished = new WeakMap<Source, { rest: Rest; goOn: () => Observed<Source, Value> }>();
  function* stepsOf(source: Source, rest: Rest): Steps<Observed<Source, Value>> {
    const { ask, close } = observing(source);
    return close(yield* derive(trackingOf(source)?.standIn(ask) ?? source, ...rest));
  }
  return (source, rest) => {
    let begun = unfinished.get(source);
    if (!begun || !sameItems(begun.rest, rest))
      unfinished.set(source, (begun = { rest, goOn: resuming(() => stepsOf(source, rest)) }));
    const done = begun.goOn();
    unfinished.delete(source);
    return done;
  };
}
