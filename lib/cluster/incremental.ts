// For work on one part of a cluster that also looks at others, as a rule looks at a layer's source. It runs against
// a stand-in that notes each question and its answer, and runs again only when one of those answers has changed.
import { Cluster } from "./cluster";
import { sameItems } from "./collections";
import type { KindStatus } from "./coverage";
import { isList } from "./fields";
import type { Kind } from "./kinds";
import { ASK, type Ask, memo, type StandIn } from "./memo";
import type { Scope } from "./scope";
import type { Bucket, Table } from "./table";

const tablesIn = (cluster: Cluster): Cluster["tables"] => cluster.tables;

/** Whatever it does not narrow down goes through `tables`, and so counts as having read everything. */
export class ClusterStandIn extends Cluster implements StandIn<Cluster> {
  readonly [ASK]: Ask<Cluster>;

  constructor(ask: Ask<Cluster>, scope: Scope) {
    super(new Map(), scope);
    this[ASK] = ask;
  }

  override get tables(): Cluster["tables"] {
    return this[ASK](tablesIn, tablesIn);
  }

  override tableOf(kind: Kind): Table | undefined {
    return this[ASK]((cluster) => cluster.tableOf(kind), `table ${kind.id}`);
  }

  override bucketOf(kind: Kind, namespace = ""): Bucket | undefined {
    return this[ASK]((cluster) => cluster.bucketOf(kind, namespace), `bucket ${kind.id} ${namespace}`);
  }

  override statusOf(kind: Kind): KindStatus {
    return this[ASK]((cluster) => cluster.statusOf(kind), `status ${kind.id}`);
  }

  override has(kind: Kind): boolean {
    return this[ASK]((cluster) => cluster.has(kind), `has ${kind.id}`);
  }
}

/** How to note what is read from one sort of source. */
export interface Observer<Source> {
  scopeOf(source: Source): Scope;
  standIn(ask: Ask<Source>, scope: Scope): Source;
}

export const CLUSTERS: Observer<Cluster> = {
  scopeOf: ({ scope }) => scope,
  standIn: (ask, scope) => new ClusterStandIn(ask, scope),
};

interface Reading<Source> {
  question: (source: Source) => unknown;
  answer: unknown;
}

const NO_ANSWER = Symbol("it threw");

interface Outcome<Source, Value> {
  value: Value;
  readings: readonly Reading<Source>[];
}

function stillHolds<Source>({ question, answer }: Reading<Source>, source: Source): boolean {
  const latest = question(source);
  return latest === answer || (isList(latest) && isList(answer) && sameItems(latest, answer));
}

function observe<Source, Value>(source: Source, work: (ask: Ask<Source>) => Value): Outcome<Source, Value> {
  // A noted question is a closure that can reach this, so it is emptied: else it would pin the whole old cluster.
  let open: { source: Source; readings: Map<unknown, Reading<Source>> } | undefined = {
    source,
    readings: new Map(),
  };
  const value = work((question, id = question) => {
    if (!open) throw new Error("An incremental computation read the cluster after it had returned.");
    try {
      const answer = question(open.source);
      if (!open.readings.has(id)) open.readings.set(id, { question, answer });
      return answer;
    } catch (error) {
      open.readings.set(id, { question, answer: NO_ANSWER });
      throw error;
    }
  });
  const readings = [...open.readings.values()];
  open = undefined;
  return { value, readings };
}

function isCurrent<Source>({ readings }: Outcome<Source, unknown>, source: Source): boolean {
  try {
    return readings.every((reading) => stillHolds(reading, source));
  } catch {
    // The work itself decides what that failure means.
    return false;
  }
}

/**
 * `derive` for each part, reusing its last result for that part and scope while all that it read is unchanged.
 * It must be pure, and must read all that it needs before it returns.
 */
export function incremental<Source, Part extends object, Value>(
  observer: Observer<Source>,
  derive: (source: Source, part: Part) => Value,
): (source: Source, parts: readonly Part[]) => Value[] {
  const outcomesIn = memo<Scope, WeakMap<Part, Outcome<Source, Value>>>(() => new WeakMap());
  return (source, parts) => {
    const scope = observer.scopeOf(source);
    const outcomes = outcomesIn(scope);
    return parts.map((part) => {
      const last = outcomes.get(part);
      if (last && isCurrent(last, source)) return last.value;
      const outcome = observe(source, (ask) => derive(observer.standIn(ask, scope), part));
      outcomes.set(part, outcome);
      return outcome.value;
    });
  };
}
