import { NOTHING } from "@/lib/base/collections";
import { carriedOver, differenceOf } from "@/lib/base/difference";
import { MultiMap } from "@/lib/base/multi-map";
import { refId } from "@/lib/store/ref";
import type { Signal } from "@/lib/triage/signals";
import { isIdle } from "./graph";
import { isEqual } from "@/lib/base/fields";
import { mapInSteps, resuming, type Steps } from "@/lib/store/steps";

/** Signals that hang together through holds and shared causes, in the order of the rules. No other has a say in their roots. */
export type Part = readonly Signal[];

interface Placed {
  signal: Signal;
  rule: number;
  place: number;
  part: Part | undefined;
}

/** Signals with a key in common are in one part. A quiet hold explains nothing, so it does not join its victim. */
function keysOf(signal: Signal): string[] {
  if ("heldBy" in signal) return [""];
  if ("victim" in signal) return signal.quiet ? [refId(signal.by)] : [refId(signal.by), refId(signal.victim)];
  const { subject, code, shared } = signal;
  return shared
    ? [refId(subject), `${code} ${shared.key}`, refId(shared.subject ?? subject)]
    : [refId(subject)];
}

const firstKeyOf = ([first]: Part): string | undefined => first && keysOf(first)[0];

/** Keeps one viewer's signals in parts. A part that no change has reached stays the same list. */
export class Partition {
  private readonly rules: { signals: readonly Signal[]; placed: readonly Placed[] }[] = [];
  private byKey = new MultiMap<string, Placed>();
  private readonly parts = new Set<Part>();
  /** Where parts have yet to be found. */
  private readonly due = new Set<string>();
  /** Those that a change has reached, by their first key. A rule often says again what it said, as the clock moves. */
  private readonly dissolved = new Map<string | undefined, Part>();
  private unfinished?: () => void;
  private isHalfDone = false;

  follow(signalsByRule: readonly (readonly Signal[])[]): Part[] {
    // What was broken off is finished first, whichever version it was for.
    this.unfinished?.();
    this.unfinished = resuming(() => this.stepsTo(signalsByRule));
    this.unfinished();
    this.unfinished = undefined;
    return [...this.parts];
  }

  private *stepsTo(signalsByRule: readonly (readonly Signal[])[]): Steps<void> {
    // After a failure half of the signals may be filed, and the rest would pass for having no trouble.
    if (this.isHalfDone) this.forget();
    this.isHalfDone = true;
    for (const [rule, signals] of signalsByRule.entries())
      if (signals !== this.rules[rule]?.signals) yield* this.take(signals, rule);
    for (const key of this.due) yield* this.gatherFrom(key);
    this.dissolved.clear();
    this.isHalfDone = false;
  }

  private forget(): void {
    this.rules.length = 0;
    this.byKey = new MultiMap();
    this.parts.clear();
    this.due.clear();
  }

  private *take(signals: readonly Signal[], rule: number): Steps<void> {
    const last = this.rules[rule] ?? { signals: NOTHING, placed: NOTHING };
    const difference = differenceOf(last.signals, signals);
    const placed = carriedOver(last.placed, difference, signals, (signal): Placed => {
      return { signal, rule, place: 0, part: undefined };
    });
    placed.forEach((one, place) => (one.place = place));
    this.rules[rule] = { signals, placed };
    yield* mapInSteps(difference.gone, (at) => this.file(last.placed[at], "delete"));
    yield* mapInSteps(difference.come, (at) => this.file(placed[at], "add"));
  }

  private file(placed: Placed | undefined, change: "add" | "delete"): void {
    if (!placed) return;
    this.dissolve(placed);
    for (const key of keysOf(placed.signal)) {
      this.byKey[change](key, placed);
      this.due.add(key);
    }
  }

  private *gatherFrom(first: string): Steps<void> {
    const [keys, found] = [new Set([first]), new Set<Placed>()];
    // It also visits the keys that are added while it runs.
    yield* mapInSteps(keys, (key) => {
      this.due.delete(key);
      for (const placed of this.byKey.get(key)) {
        if (found.has(placed)) continue;
        found.add(placed);
        for (const other of keysOf(placed.signal)) keys.add(other);
      }
    });
    yield;
    const members = [...found].sort((left, right) => left.rule - right.rule || left.place - right.place);
    for (const member of members) this.dissolve(member);
    const signals = members.map(({ signal }) => signal);
    if (signals.every(isIdle)) return;
    const last = this.dissolved.get(firstKeyOf(signals));
    const part = last && isEqual(last, signals) ? last : signals;
    for (const member of members) member.part = part;
    this.parts.add(part);
  }

  private dissolve(placed: Placed): void {
    const { part } = placed;
    if (part && this.parts.delete(part)) this.dissolved.set(firstKeyOf(part), part);
    placed.part = undefined;
  }
}
