import { uniqueBy } from "@/lib/base/collections";
import { SECOND } from "@/lib/base/time";
import { isFlux } from "@/lib/flux/kinds";
import type { Interest } from "@/lib/operators/wanted-watches";
import { type Kind, KINDS, KNOWN_KINDS, type KnownKind } from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import type { Store } from "@/lib/store/store";
import { isSecretKind } from "@/server/kube/gateway";
import { NEVER_SECRETS } from "@/server/kube/paths";
import { log } from "@/server/log";
import { ConfigMapSink } from "./config-maps";
import { EventSink } from "./events";
import { type Followed, FollowedSink, MOST_FOLLOWED_KINDS } from "./followed";
import { Reflector, type Upstream } from "./reflector";
import { type Sink, StoreSink } from "./sink";
import { KindWatch } from "./kind-watch";

// Whoever may write a ConfigMap can name kinds and ConfigMaps, and each costs the API server a watch.
export const MOST_EXTRA_WATCHES = 200;

const TOO_MANY_FOLLOWED = `Sluice follows trouble into at most ${MOST_FOLLOWED_KINDS} kinds at a time.`;

// One slow kind must not keep all the others waiting.
const HEAD_START = 10 * SECOND;

/** Bindings tell where to ask about a viewer's rights. */
const isReadFirst = (kind: Kind): boolean =>
  isFlux(kind) || kind === KINDS.RoleBinding || kind === KINDS.ClusterRoleBinding;

interface Watch {
  reflectors(): Reflector[];
  fallBackTo?(namespaces: readonly string[]): void;
  /** Removes what it put in the store. */
  release(): void;
}

/** Every watch of a live source: one for each known kind, and those that operators and trouble call for. */
export class Watches {
  private readonly fixed: KindWatch[] = [];
  private readonly extra = new Map<string, Watch>();
  private readonly configMaps: ConfigMapSink;
  private configMapsLeftOut = 0;
  private hasStarted = false;
  private headStart?: NodeJS.Timeout;

  constructor(
    private readonly upstream: Upstream,
    private readonly store: Store,
  ) {
    this.configMaps = new ConfigMapSink(store);
    for (const kind of KNOWN_KINDS) {
      this.fixed.push(
        new KindWatch(upstream, store, kind, this.sinkOf(kind), { metadataOnly: kind.metadataOnly }),
      );
    }
  }

  all(): Reflector[] {
    return [...this.fixed, ...this.extra.values()].flatMap((watch) => watch.reflectors());
  }

  addAside(kind: Kind, store: Store): void {
    const watch = new KindWatch(this.upstream, store, kind, new StoreSink(store, kind), {
      metadataOnly: true,
    });
    this.fixed.push(watch);
    if (this.hasStarted) watch.start();
  }

  /** Begins with the kinds that a first answer needs. Pods and Events, which are many more, would slow those down. */
  start(): void {
    for (const watch of this.fixed) if (isReadFirst(watch.kind)) watch.start();
    this.headStart = setTimeout(() => this.startTheRest(), HEAD_START).unref();
  }

  /** Call it when a kind has been listed, or found unavailable. */
  goOn(): void {
    const first = this.fixed.filter(({ kind }) => isReadFirst(kind)).flatMap((watch) => watch.reflectors());
    if (this.headStart && first.every(({ standing }) => standing.isSettled)) this.startTheRest();
  }

  stop(): void {
    clearTimeout(this.headStart);
    this.headStart = undefined;
    for (const reflector of this.all()) reflector.stop();
  }

  private startTheRest(): void {
    clearTimeout(this.headStart);
    this.headStart = undefined;
    this.hasStarted = true;
    for (const watch of this.fixed) if (!isReadFirst(watch.kind)) watch.start();
  }

  fallBackTo(namespaces: readonly string[]): void {
    for (const watch of [...this.fixed, ...this.extra.values()]) watch.fallBackTo?.(namespaces);
  }

  /** Whether every known kind has been listed, or found unavailable. */
  hasKnownKinds(): boolean {
    return this.fixed.flatMap((watch) => watch.reflectors()).every(({ standing }) => standing.isSettled);
  }

  follow(interest: Interest, trail: readonly Followed[]): void {
    const kinds = uniqueBy(interest.kinds, ({ id }) => id).filter(
      ({ id }) => !KNOWN_KINDS.some((known) => known.id === id),
    );
    const configMaps = uniqueBy(interest.configMaps, refId);
    const wanted = new Map<string, () => Watch>();
    kinds.forEach((kind, index) => {
      const refusal = refusalOf(kind, index);
      if (refusal) wanted.set(`refused ${kind.id}`, () => this.leaveOut(kind, refusal));
      else wanted.set(kind.id, () => this.watchKind(kind));
    });
    // An operator's gate may read any field, so its kinds stay whole.
    const others = trail.filter(({ kind }) => !kinds.some(({ id }) => id === kind.id));
    others.forEach((followed, index) => {
      const { kind, fields } = followed;
      if (index >= MOST_FOLLOWED_KINDS)
        wanted.set(`beyond ${kind.id}`, () => this.leaveOut(kind, TOO_MANY_FOLLOWED));
      else
        wanted.set(`followed ${kind.id} ${fields.join()}`, () =>
          this.watchKind(kind, new FollowedSink(this.store, followed)),
        );
    });
    for (const ref of configMaps.slice(0, MOST_EXTRA_WATCHES))
      wanted.set(refId(ref), () => this.watchConfigMap(ref));
    this.noteLeftOut(Math.max(0, configMaps.length - MOST_EXTRA_WATCHES));

    for (const [key, watch] of this.extra) {
      if (wanted.has(key)) continue;
      this.extra.delete(key);
      for (const reflector of watch.reflectors()) reflector.stop();
      watch.release();
    }
    for (const [key, begin] of wanted) if (!this.extra.has(key)) this.extra.set(key, begin());
  }

  private sinkOf(kind: KnownKind): Sink {
    if (kind === KINDS.ConfigMap) return this.configMaps;
    return kind === KINDS.Event ? new EventSink(this.store) : new StoreSink(this.store, kind);
  }

  private watchKind(kind: Kind, sink: Sink = new StoreSink(this.store, kind)): Watch {
    const watch = new KindWatch(this.upstream, this.store, kind, sink).start();
    return Object.assign(watch, { release: () => this.store.dropKind(kind) });
  }

  private leaveOut(kind: Kind, reason: string): Watch {
    this.store.setStatus(kind, { state: "not-included", reason });
    return { reflectors: () => [], release: () => this.store.dropKind(kind) };
  }

  private watchConfigMap(ref: Ref): Watch {
    const sink = this.configMaps.sinkFor(ref);
    const selection = { namespace: ref.namespace ?? "default", name: ref.name };
    const reflector = new Reflector(this.upstream, KINDS.ConfigMap, sink, selection).start();
    return { reflectors: () => [reflector], release: () => sink.forgetAll() };
  }

  private noteLeftOut(amount: number): void {
    if (amount === this.configMapsLeftOut) return;
    this.configMapsLeftOut = amount;
    this.configMaps.setLeftOut(amount);
    if (amount > 0) log.warn({ amount, most: MOST_EXTRA_WATCHES }, "Too many ConfigMaps may hold a Katalog");
  }
}

function refusalOf(kind: Kind, index: number): string | undefined {
  if (isSecretKind(kind)) return NEVER_SECRETS;
  return index < MOST_EXTRA_WATCHES
    ? undefined
    : `Sluice watches at most ${MOST_EXTRA_WATCHES} operator kinds.`;
}
