// Tells which items of a long list may have a new result, without putting each item's questions again.
import { NOTHING, sameItems } from "@/lib/base/collections";
import { refuseIfInterrupted } from "./interrupt";
import { isSame, NO_ANSWER, type Reading, type Slot, type Stamp } from "./outcome";

/** A question that is put once in a pass, however many items depend on it. */
interface Probe {
  reading: Pick<Reading<object>, "question">;
  isOfCluster: boolean;
  answer: unknown;
  askedIn: number;
  changedIn: number;
}

/** All that one item's result depends on: cells of the journal, and probes. */
export type Watch = readonly (number | Probe)[];

export interface Pass {
  number: number;
  checked: Stamp;
  /** The journal's count when the pass began. */
  count: number;
}

export interface Sources {
  given: object;
  cluster: object;
}

/** Past this, a result that an item used is asked for, and what it read is not watched for each such item. */
const LONGEST_WATCH = 48;

const isSlot = (id: object | undefined): id is Slot<object, unknown> => id !== undefined && "partOf" in id;

export class Watchlist {
  private readonly probes = new WeakMap<object, Probe>();
  private latest: Watch = NOTHING;

  /** Whether nothing in a watch has changed between two passes. */
  isStill(watch: Watch, since: Pass, now: Pass, sources: Sources): boolean {
    for (const one of watch) {
      if (typeof one === "number") {
        if (!now.checked.journal.isUntouched(one, since.count)) return false;
      } else if (asked(one, now, sources).changedIn > since.number) return false;
    }
    return true;
  }

  /** The readings must hold in this pass. */
  watchOf(readings: readonly Reading<object>[], now: Pass, sources: Sources): Watch {
    if (readings.length === 0) return NOTHING;
    const watch = new Set<number | Probe>();
    const probeFor = (id: object | undefined, made: Omit<Probe, "changedIn">): Probe => {
      const probe = (id && this.probes.get(id)) ?? { ...made, changedIn: 0 };
      if (id) this.probes.set(id, probe);
      return asked(probe, now, sources);
    };
    const add = (reading: Reading<object>, isOfCluster: boolean): void => {
      const { id, cell, answer } = reading;
      if (typeof cell === "number") return void watch.add(cell);
      if (cell) {
        const made = { reading: cell.catchingUp, isOfCluster: cell.isOfCluster, answer: undefined, askedIn: 0 };
        watch.add(probeFor(cell.catchingUp, made));
        return void watch.add(cell.cell);
      }
      const { outcome, partOf } = isSlot(id) && answer !== NO_ANSWER ? id : {};
      const isCurrent =
        outcome?.count === now.checked.count && (partOf === "cluster" || outcome.checked === now.checked);
      if (outcome && partOf && isCurrent && watch.size + outcome.readings.length <= LONGEST_WATCH)
        for (const inner of outcome.readings) add(inner, partOf === "cluster");
      else watch.add(probeFor(id, { reading, isOfCluster, answer, askedIn: now.number }));
    };
    for (const reading of readings) add(reading, sources.given === sources.cluster);
    // Neighbours often depend on the same, and one list is then read from the processor's cache.
    const made = [...watch];
    return sameItems(made, this.latest) ? this.latest : (this.latest = made);
  }
}

function asked(probe: Probe, { number }: Pass, { given, cluster }: Sources): Probe {
  if (probe.askedIn === number) return probe;
  let answer: unknown = NO_ANSWER;
  try {
    answer = probe.reading.question(probe.isOfCluster ? cluster : given);
  } catch {
    refuseIfInterrupted();
  }
  if (answer === NO_ANSWER || !isSame(answer, probe.answer)) probe.changedIn = number;
  probe.answer = answer;
  probe.askedIn = number;
  return probe;
}
