import pLimit from "p-limit";
import type { SourceInfo } from "@/lib/api/view";
import { textAt } from "@/lib/base/fields";
import { SECOND } from "@/lib/base/time";
import type { OperatorSettings } from "@/lib/operators/settings";
import { interestOf } from "@/lib/operators/wanted-watches";
import { type Kind, KINDS } from "@/lib/store/kinds";
import { type Change, Store } from "@/lib/store/store";
import type { Scene } from "@/lib/triage/scene";
import { wantedKinds } from "@/lib/triage/wanted-kinds";
import type { Gateway } from "@/server/kube/api";
import { ApiClient } from "@/server/kube/client";
import { Discovery } from "@/server/kube/discovery";
import { ClusterGateway } from "@/server/kube/gateway";
import type { Identity } from "@/server/kube/identity";
import { type ClusterChoice, type Connection, findConnection } from "@/server/kube/kubeconfig";
import { Liveness } from "@/server/kube/liveness";
import { log } from "@/server/log";
import { inSlices } from "@/server/slices";
import { type Followed, Trail } from "./live/followed";
import { Watches } from "./live/watches";
import type { Source } from "./source";
import { type NamespaceChoice, Namespaces } from "./live/namespaces";

export type { ClusterChoice };

const INTEREST_GAP = SECOND / 2;
// A wait grows long, and a kind idle, with no write.
const QUIET_GAP = 5 * SECOND;

class LiveSource implements Source {
  readonly store = new Store();
  readonly synced: Promise<void>;
  private readonly discovery: Discovery;
  private readonly liveness: Liveness;
  private readonly watches: Watches;
  private readonly namespaces: Namespaces;
  private readonly trail = new Trail();
  private followed: readonly Followed[] = [];
  private scene = (): Scene => ({
    cluster: this.store.cluster(),
    now: this.now(),
    settings: this.settings,
    recent: {},
  });
  private markSynced?: () => void;
  private hasStopped = false;
  private review?: NodeJS.Timeout;
  private readonly reviews = pLimit(1);

  constructor(
    readonly info: SourceInfo,
    readonly api: ApiClient,
    private readonly settings: OperatorSettings,
    readonly now: () => number,
    choice: NamespaceChoice & { isServing?: boolean },
  ) {
    this.synced = new Promise((resolve) => (this.markSynced = resolve));
    this.discovery = new Discovery(api);
    this.liveness = new Liveness(api);
    const { discovery, liveness } = this;
    const settled = (): void => {
      this.watches.goOn();
      this.reviewIn(0);
    };
    const isConfined = choice.only.length > 0;
    this.watches = new Watches(
      { client: api, discovery, liveness, settled, isConfined, isServing: choice.isServing },
      this.store,
    );
    this.namespaces = new Namespaces(api, choice, settled);
  }

  problem(): string | undefined {
    return this.liveness.outage?.problem;
  }

  gateway(identity: Identity): Gateway {
    return new ClusterGateway(this.api, this.discovery, identity);
  }

  watchMetadata(kinds: readonly Kind[]): Store {
    const store = new Store();
    for (const kind of kinds) this.watches.addAside(kind, store);
    return store;
  }

  start(signal: AbortSignal, scene = this.scene): void {
    if (signal.aborted) return;
    this.scene = scene;
    const ticking = setInterval(() => this.review ?? this.reviewIn(0), QUIET_GAP).unref();
    const unsubscribe = this.store.subscribe((change) => this.noticed(change));
    signal.addEventListener("abort", () => {
      this.hasStopped = true;
      unsubscribe();
      clearInterval(ticking);
      clearTimeout(this.review);
      this.watches.stop();
      this.api.close();
    });
    this.watches.start();
    void this.liveness.run(signal, (wellAt) => this.livenessChanged(wellAt));
  }

  private livenessChanged(wellAt: number): void {
    if (!this.liveness.outage) this.discovery.forget();
    for (const reflector of this.watches.all()) {
      if (this.liveness.outage) reflector.standing.publish();
      else reflector.reconnect(wellAt);
    }
  }

  private noticed(change: Change): void {
    if (!this.review) this.reviewIn(INTEREST_GAP);
    if (change.type === "quiet" || change.origin === "first-list") return;
    const isDefinition = change.kind.id === KINDS.CustomResourceDefinition.id;
    if (!isDefinition && change.kind.id !== KINDS.ClusterRoleBinding.id) return;
    if (isDefinition) this.discovery.forget();
    for (const reflector of this.watches.all()) {
      const isConcerned = isDefinition
        ? reflector.kind.group === textAt(change.object, "spec", "group")
        : reflector.standing.isForbidden();
      if (isConcerned) reflector.retrySoon();
    }
  }

  private reviewIn(wait: number): void {
    clearTimeout(this.review);
    this.review = setTimeout(() => void this.reviewInTurn(), wait);
  }

  /** On a large cluster one can take long, and more of them would only queue up in front of the viewers. */
  private async reviewInTurn(): Promise<void> {
    this.review = undefined;
    if (this.reviews.pendingCount === 0) await this.reviews(() => this.reviewWatches());
  }

  private async reviewWatches(): Promise<void> {
    if (this.hasStopped) return;
    this.watches.fallBackTo(this.namespaces.toWatch(this.store.cluster()));
    const wasSettled = this.isSettled();
    await this.followTrouble();
    if (this.hasStopped) return;
    this.followOperators();
    // What has just been read may have added watches, and the first answer must wait for those too.
    if (wasSettled && this.isSettled()) this.markSynced?.();
  }

  private isSettled(): boolean {
    return this.watches.all().every(({ standing }) => standing.isSettled) && !this.namespaces.isSearching;
  }

  /** Half a cluster would lead to kinds that the whole one does not. */
  private async followTrouble(): Promise<void> {
    if (!this.watches.hasKnownKinds()) return;
    try {
      const scene = this.scene();
      await inSlices(
        scene,
        () => wantedKinds(scene),
        () => (this.followed = this.trail.kindsFor(scene)),
      );
    } catch (error) {
      log.error({ err: error }, "The kinds that trouble reaches could not be worked out");
    }
  }

  private followOperators(): void {
    try {
      this.watches.follow(interestOf(this.store.cluster(), this.settings), this.followed);
    } catch (error) {
      log.error({ err: error }, "The operators' kinds could not be worked out");
    }
  }
}

/** New credentials are taken from a changed kubeconfig, but only while its context still means the same server. */
function reloaded(choice: ClusterChoice, first: Connection): Connection {
  try {
    const latest = findConnection({ ...choice, context: first.name });
    return latest?.cluster.server === first.cluster.server ? latest : first;
  } catch {
    return first;
  }
}

/** Undefined when no cluster is configured at all. A configuration that cannot be used is `BadInput`. */
export function openCluster(
  choice: ClusterChoice & { watchNamespace?: readonly string[]; namespace?: string; isServing?: boolean },
  settings: OperatorSettings,
  now: () => number = () => Date.now(),
): Source | undefined {
  const connection = findConnection(choice);
  if (!connection) return undefined;
  const client = new ApiClient(connection, () => reloaded(choice, connection));
  const named = [choice.namespace, connection.namespace].flatMap((name) => name || []);
  return new LiveSource({ mode: "live", name: connection.name }, client, settings, now, {
    only: choice.watchNamespace ?? [],
    named,
    isServing: choice.isServing,
  });
}
