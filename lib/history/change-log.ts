import { groupBy, NOTHING } from "@/lib/base/collections";
import { formatTime } from "@/lib/base/time";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import { refId } from "@/lib/store/ref";
import { writesBetween } from "@/lib/store/table";
import { changesBetween } from "@/lib/triage/changes";
import type { Change } from "@/lib/triage/finding";
import type { Scene } from "@/lib/triage/scene";

/** The latest changes of each object, newest first, by its id. The object that changed longest ago comes first. */
export type ChangeLog = ReadonlyMap<string, readonly Change[]>;

const MOST_OBJECTS = 5000;
const MOST_OF_ONE_OBJECT = 20;

/** What moved between two versions of one cluster. A kind that was not current before dates nothing. */
export function changesFrom(before: Cluster, after: Cluster, at: number): Change[] {
  return [...after.tables].flatMap(([id, table]) => {
    const earlier = before.tables.get(id);
    if (earlier?.status.state !== "synced") return [];
    return writesBetween(table, earlier).flatMap(({ object, previous }) =>
      previous && object ? changesBetween(previous, object, formatTime(at)) : [],
    );
  });
}

export function withLogged(log: ChangeLog, changes: readonly Change[]): ChangeLog {
  if (changes.length === 0) return log;
  const next = new Map(log);
  for (const [id, added] of groupBy(changes, ({ ref }) => refId(ref))) {
    next.delete(id);
    next.set(id, [...added, ...(log.get(id) ?? [])].slice(0, MOST_OF_ONE_OBJECT));
  }
  for (const id of next.keys()) if (next.size > MOST_OBJECTS) next.delete(id);
  return next;
}

export const readerOf = derived(
  (log: ChangeLog): Scene["recorded"] =>
    (ref) =>
      log.get(refId(ref)) ?? NOTHING,
);
