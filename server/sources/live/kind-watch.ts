import type { KindStatus } from "@/lib/store/coverage";
import type { Kind } from "@/lib/store/kinds";
import type { Store } from "@/lib/store/store";
import type { Selection } from "@/server/kube/collection";
import { Reflector, type Upstream } from "./reflector";
import type { Sink } from "./sink";
import type { KubeObject } from "@/lib/store/object";

interface Part {
  reflector?: Reflector;
  status: KindStatus;
}

/** One status for a kind that is watched in several namespaces. Those that refuse it are left out. */
function combined(parts: ReadonlyMap<string, Part>): KindStatus | undefined {
  const all = [...parts].filter(([, { status }]) => status.state !== "forbidden");
  const [worst] = ["syncing", "stale", "synced"].flatMap((state) =>
    all.filter(([, { status }]) => status.state === state),
  );
  if (!worst) return all[0]?.[1].status;
  const watchedIn = all.map(([namespace]) => namespace).sort();
  return { ...worst[1].status, namespaces: watchedIn.length, watchedIn };
}

/** Follows one kind across the cluster or, where that is refused or not wanted, in each of some namespaces. */
export class KindWatch {
  private readonly wide: Reflector;
  private readonly parts = new Map<string, Part>();
  private wideStatus: KindStatus = { state: "syncing" };

  constructor(
    private readonly upstream: Upstream,
    private readonly store: Store,
    readonly kind: Kind,
    private readonly sink: Sink,
    private readonly selection: Selection = {},
  ) {
    const whole: Sink = {
      trim: sink.trim?.bind(sink),
      thin: sink.thin?.bind(sink),
      put: (object) => sink.put(object),
      remove: (object) => sink.remove(object),
      forgetAll: () => sink.forgetAll(),
      replace: (objects) => {
        this.keepOnly([]);
        sink.replace(objects);
      },
      setStatus: (status) => {
        this.wideStatus = status;
        this.publish();
      },
    };
    this.wide = new Reflector(upstream, kind, whole, selection);
  }

  reflectors(): Reflector[] {
    return [this.wide, ...[...this.parts.values()].flatMap(({ reflector }) => reflector ?? [])];
  }

  start(): this {
    this.wide.start();
    return this;
  }

  /** Where to watch it while the cluster-wide list is not to be had. */
  fallBackTo(namespaces: readonly string[]): void {
    const { state } = this.wideStatus;
    const wanted = state === "forbidden" && this.wide.isNamespaced ? namespaces : [];
    // While the cluster-wide list is only being tried again, the parts stay.
    if (wanted.length === 0 && (this.parts.size === 0 || state === "syncing")) return;
    if (this.keepOnly(wanted)) this.replaceIn(undefined, []);
    for (const namespace of wanted) if (!this.parts.has(namespace)) this.addPart(namespace);
    this.publish();
  }

  /** Whether any part went. */
  private keepOnly(namespaces: readonly string[]): boolean {
    const gone = [...this.parts].filter(([namespace]) => !namespaces.includes(namespace));
    for (const [namespace, { reflector }] of gone) {
      reflector?.stop();
      this.parts.delete(namespace);
    }
    return gone.length > 0;
  }

  private addPart(namespace: string): void {
    const { sink } = this;
    const part: Part = { status: { state: "syncing" } };
    this.parts.set(namespace, part);
    const own: Sink = {
      trim: sink.trim?.bind(sink),
      put: (object) => sink.put(object),
      remove: (object) => sink.remove(object),
      replace: (objects) => this.replaceIn(namespace, objects),
      forgetAll: () => this.replaceIn(namespace, []),
      setStatus: (status) => {
        part.status = status;
        this.publish();
      },
    };
    part.reflector = new Reflector(this.upstream, this.kind, own, { ...this.selection, namespace }).start();
  }

  /** It also drops what is left of namespaces that are no longer watched. */
  private replaceIn(namespace: string | undefined, objects: readonly KubeObject[]): void {
    const others = [...this.parts.keys()].filter((other) => other !== namespace);
    const all = [...others.flatMap((other) => this.store.cluster().listIn(this.kind, other)), ...objects];
    this.sink.replace(this.sink.thin?.(all) ?? all);
  }

  private publish(): void {
    this.sink.setStatus(combined(this.parts) ?? this.wideStatus);
  }
}
