import { LRUCache } from "lru-cache";
import type { AlertsStatus } from "@/lib/alerts/status";
import { restrictRecent } from "@/lib/api/recent";
import type { ViewContext } from "@/lib/api/view";
import { extended, sameFields } from "@/lib/base/collections";
import { MINUTE, SECOND } from "@/lib/base/time";
import type { OperatorSettings } from "@/lib/operators/settings";
import { Cluster } from "@/lib/store/cluster";
import { restrict } from "@/lib/store/restrict";
import { FULL_SCOPE, type Scope } from "@/lib/store/scope";
import type { Change } from "@/lib/store/store";
import { isRoutine } from "@/lib/triage/routine";
import type { Recent } from "@/lib/triage/scene";
import { trackOperators } from "./recent/operators";
import { trackRegistrations } from "./recent/registrations";
import { isRenamed, renamed } from "./renamed";
import type { Source } from "./sources/source";
import { type ChangeLog, readerOf } from "@/lib/history/change-log";
import type { State } from "@/lib/history/documents";
import { HISTORY_OFF, type HistoryStatus } from "@/lib/history/status";

// The clock moves in steps, since each makes the rules look at everything that is waiting. It moves with no write
// too: "behind for five minutes" becomes true on a quiet cluster.
const CLOCK_STEP = 5 * SECOND;
const A_MOMENT = SECOND / 4;

/**
 * On a busy cluster the operators' ledgers move all the time. For a viewer whose own objects have not
 * changed, that is other people's business, and not worth answering every question again.
 */
function looksTheSame(context: ViewContext, previous: ViewContext): boolean {
  return (
    context.cluster === previous.cluster &&
    context.source === previous.source &&
    context.recorded === previous.recorded &&
    context.recent.registrations === previous.recent.registrations &&
    context.recent.askedSince === previous.recent.askedSince &&
    context.recent.operators?.reports === previous.recent.operators?.reports &&
    context.now === previous.now
  );
}

/** A viewer whose rights the API server cannot confirm. They get one past context, and nothing else. */
export interface FrozenScope extends Scope {
  readonly frozen: ViewContext;
}

export const isFrozen = (scope: Scope): scope is FrozenScope => "frozen" in scope;

/** Without a change, it is the recent history that has moved. All that is not routine is news. */
type Listener = (change: Change | undefined, isNews: boolean) => void;

/** Joins a source to the views. It hands out one immutable context per access scope, until something changes. */
export class Runtime {
  /** What the recorder has seen move, and whether it is keeping the past. It sets both. */
  changes: ChangeLog = new Map();
  history: HistoryStatus = HISTORY_OFF;
  alerts?: AlertsStatus;
  private readonly listeners = new Set<Listener>();
  // A context pins the cluster as it was, so that of a viewer who has left must not linger.
  private readonly contexts = new LRUCache<
    string,
    { context: ViewContext; uncut: ViewContext; madeAt: number }
  >({
    max: 500,
    ttl: MINUTE,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });
  private lastNewsAt = -Infinity;
  private remembered: Recent = {};
  private readRecent = (): Recent => this.remembered;
  private whole?: ViewContext;
  private hasSynced = false;
  private readonly workspace = {};

  constructor(
    readonly source: Source,
    readonly settings: OperatorSettings,
  ) {}

  /** Whether the first sync is done. */
  get ready(): boolean {
    return this.hasSynced;
  }

  start(signal: AbortSignal): void {
    const { source, settings } = this;
    const changed = (change?: Change): void => {
      const isNews = !change || !isRoutine(change);
      if (isNews) this.lastNewsAt = performance.now();
      for (const listener of this.listeners) listener(change, isNews);
    };
    if (source.info.mode !== "snapshot") {
      const tracking = { source, settings, signal, changed, remembered: () => this.remembered };
      const [operators, registrations] = [trackOperators(tracking), trackRegistrations(tracking)];
      this.readRecent = () => ({ operators: operators(), ...registrations() });
    }
    signal.addEventListener("abort", source.store.subscribe(changed));
    source.start(signal, () => this.current());
    void source.synced.then(() => (this.hasSynced = true));
  }

  /** Takes up what an earlier run had gathered, or what a past moment knew. */
  remember({ recent, changes }: Pick<State, "recent" | "changes">): void {
    this.remembered = recent;
    this.changes = changes;
  }

  /** Called on every write, so a listener should only note that there is work to do. */
  subscribe(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  contextFor(viewer: Scope = FULL_SCOPE): ViewContext {
    if (isRenamed(viewer)) return renamed(this.contextFor(viewer.renamed.scope), viewer.renamed.name);
    if (isFrozen(viewer)) return viewer.frozen;
    const scope = this.source.scope ?? viewer;
    const whole = this.current();
    const last = this.contexts.get(scope.key);
    const uncut = { ...whole, cluster: restrict(whole.cluster, scope, last?.context.cluster) };
    const isSame = uncut.cluster === whole.cluster ? sameFields : looksTheSame;
    if (last && isSame(uncut, last.uncut)) return last.context;
    const context = restrictRecent(uncut);
    this.contexts.set(scope.key, { context, uncut, madeAt: performance.now() });
    return context;
  }

  /** As `contextFor`, but it may lack the routine changes of the last moment. The requests of one page then share it. */
  recentContextFor(viewer: Scope): ViewContext {
    if (isRenamed(viewer)) return renamed(this.recentContextFor(viewer.renamed.scope), viewer.renamed.name);
    const last = this.contexts.get((this.source.scope ?? viewer).key);
    const isRecent = last && last.madeAt > this.lastNewsAt && performance.now() - last.madeAt < A_MOMENT;
    return isRecent ? last.context : this.contextFor(viewer);
  }

  /** The one that the scope's viewers were last shown, if that is only seconds old. */
  lastContextFor(viewer: Scope): ViewContext {
    const last = this.contexts.get((this.source.scope ?? viewer).key);
    return last && performance.now() - last.madeAt < 3 * SECOND ? last.context : this.contextFor(viewer);
  }

  /**
   * Watches and trackers read the newest version all the time, while a long answer is still at an older one. If both kept
   * their results in one workspace, each would undo the other's, and a busy server would never answer.
   */
  private clusterForViews(): Cluster {
    const newest = this.source.store.cluster();
    if (this.source.info.mode === "snapshot") return newest;
    const last = this.whole?.cluster;
    return last?.tables === newest.tables ? last : new Cluster(newest.tables, newest.scope, this.workspace);
  }

  private current(): ViewContext {
    const { source, settings, whole: previous } = this;
    const kept = <Part extends object>(next: Part, last: Part | undefined): Part =>
      last && sameFields(next, last) ? last : next;
    const now = source.info.mode === "snapshot" ? source.now() : Math.ceil(source.now() / SECOND) * SECOND;
    const isSameStep = previous && Math.abs(now - previous.now) < CLOCK_STEP;
    this.whole = {
      cluster: this.clusterForViews(),
      now: isSameStep ? previous.now : now,
      settings,
      recent: kept(this.readRecent(), previous?.recent),
      recorded: readerOf(this.changes),
      source: kept(
        extended(source.info, { problem: source.problem(), history: this.history, alerts: this.alerts }),
        previous?.source,
      ),
    };
    return this.whole;
  }
}
