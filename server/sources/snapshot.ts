import type { Snapshot } from "@/lib/snapshot/read";
import type { Source } from "./source";

export function snapshotSource({ name, store, scope, takenAt, notices }: Snapshot, now?: number): Source {
  const clock = now ?? takenAt ?? Date.now();
  return {
    info: { mode: "snapshot", name, notices },
    store,
    scope,
    now: () => clock,
    start: () => undefined,
    synced: Promise.resolve(),
    problem: () => undefined,
  };
}
