// What `derived` keeps of one result.
import { sameItems } from "@/lib/base/collections";
import { isList } from "@/lib/base/fields";
import type { Journal } from "./journal";

export interface Reading<Source> {
  question(source: Source): unknown;
  answer: unknown;
  /** The same for all who put this question. */
  id: object | undefined;
  /** Where the journal notes whatever can change the answer. */
  cell: number | Indexed | undefined;
}

/** An index notes its changes only when it catches up with the cluster. */
export interface Indexed {
  cell: number;
  catchingUp: { question(source: object): void };
  /** Else of a scene. */
  isOfCluster: boolean;
}

export const NO_ANSWER = Symbol("it threw");

/** One version of a cluster or scene. It stands for that, without keeping it alive. */
export interface Stamp {
  readonly journal: Journal;
}

export interface Outcome<Source, Value> {
  value: Value;
  /** The arguments that are no objects, such as the clock. Only the result for the latest is kept. */
  plain: readonly unknown[];
  readings: readonly Reading<Source>[];
  /** The last version for which the readings held, and the journal's count then. */
  checked: Stamp | undefined;
  count: number;
}

export interface Slot<Source, Value> {
  outcome?: Outcome<Source, Value>;
  next?: WeakMap<object, Slot<Source, Value>>;
  /** Set if the result is about certain objects, and not the whole of a cluster or scene. */
  partOf?: "cluster" | "scene";
}

export const isSame = (left: unknown, right: unknown): boolean =>
  left === right || (isList(left) && isList(right) && sameItems(left, right));
