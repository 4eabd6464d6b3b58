import type { Cluster } from "@/lib/store/cluster";
import { refId } from "@/lib/store/ref";
import { changesFrom, withLogged } from "@/lib/history/change-log";
import { IncidentTracker, type Update } from "@/lib/history/tracker";
import type { Change } from "@/lib/triage/finding";
import type { Scene } from "@/lib/triage/scene";
import { triage } from "@/lib/triage/triage";
import { log } from "@/server/log";
import type { Runtime } from "@/server/runtime";
import { inSlices } from "@/server/slices";
import type { Moment } from "./recorder";

export interface Sighting extends Moment {
  updates: readonly Update[];
  changes: readonly Change[];
}

/** Follows incidents and changes in memory. Every replica does, with or without a database, so alerts need none. */
export class Lookout {
  readonly tracker = new IncidentTracker();
  private last?: { at: number; cluster: Cluster };

  constructor(private readonly runtime: Runtime) {}

  /** Goes on where another has stopped, as if it had seen the same. */
  continueFrom(other: Lookout): void {
    this.tracker.restore(other.tracker.recent().map(({ record }) => record));
    this.runtime.changes = other.runtime.changes;
    this.last = other.last;
  }

  /**
   * Undefined while the cluster is away: old data neither begins nor ends anything. After `longestPause` with no look,
   * as when a laptop sleeps, the time between counts as not watched.
   */
  look(longestPause: number): Sighting | undefined {
    return this.begin(longestPause)?.finish();
  }

  /** As `look`, without holding up the server while triage runs. */
  async lookInSlices(longestPause: number, seen: (sighting: Sighting) => void): Promise<void> {
    const begun = this.begin(longestPause);
    if (!begun) return;
    const { scene, finish } = begun;
    await inSlices(
      scene,
      () => triage(scene),
      () => seen(finish()),
    );
  }

  private begin(longestPause: number): { scene: Scene; finish: () => Sighting } | undefined {
    const { runtime } = this;
    const { source } = runtime;
    if (source.problem()) return (this.last = this.tracker.seen = undefined);
    const at = Math.max(source.now(), (this.last?.at ?? 0) + 1);
    const last = this.last && at - this.last.at <= longestPause ? this.last : undefined;
    const cluster = source.store.cluster();
    const changes = last ? changesFrom(last.cluster, cluster, at) : [];
    runtime.changes = withLogged(runtime.changes, changes);
    const scene = runtime.contextFor();
    const state = { cluster: scene.cluster, now: scene.now, recent: scene.recent, changes: runtime.changes };
    const finish = (): Sighting => {
      const updates = this.tracker.observe(scene, at);
      this.last = { at, cluster };
      return { at, state, follows: last !== undefined, updates, changes };
    };
    return { scene, finish };
  }
}

export function logUpdate({ type, record }: Update): void {
  if (type === "changed") return;
  const { code, severity, subject, summary, blockedTotal } = type === "ended" ? record.worst : record.latest;
  const seconds = record.resolvedAt && Math.round((record.resolvedAt - record.openedAt) / 1000);
  log.info(
    { incident: record.id, code, severity, subject: refId(subject), summary, blocked: blockedTotal, seconds },
    `incident ${type}`,
  );
}
