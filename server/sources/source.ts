import type { SourceInfo } from "@/lib/api/view";
import type { ActionRecord } from "@/lib/history/records";
import type { Kind } from "@/lib/store/kinds";
import type { Scope } from "@/lib/store/scope";
import type { Store } from "@/lib/store/store";
import type { Scene } from "@/lib/triage/scene";
import type { Api, Gateway } from "@/server/kube/api";
import type { Identity } from "@/server/kube/identity";

/** A stop on the way through a prologue. With nothing set, it only lets other work run. */
export interface PrologueStep {
  /** `after-gap`: the time since the last look is to count as not recorded. */
  look?: "following" | "after-gap";
  actions?: readonly ActionRecord[];
}

/** A source's past, played again. Each step moves `source` on, and the last leaves it at the present. */
export interface Prologue {
  source: Source;
  steps: Iterable<PrologueStep>;
}

/** Where objects come from: a cluster, snapshot files or the demo. Nothing after the store knows which. */
export interface Source {
  readonly info: SourceInfo;
  readonly store: Store;
  /** A snapshot carries the rights of whoever took it, in place of the viewer's. */
  readonly scope?: Scope;
  now(): number;
  /**
   * Starts filling the store, and keeps it current until the signal aborts. It never throws. A live source looks for
   * trouble to follow, and shares that work with the views if it is given their `scene`.
   */
  start(signal: AbortSignal, scene?: () => Scene): void;
  /** Resolves once every kind has been listed or found unavailable. It stays pending while the cluster is away. */
  readonly synced: Promise<void>;
  /** Why the cluster cannot be reached at present, and what to try. */
  problem(): string | undefined;
  /** A snapshot has none. */
  gateway?(identity: Identity): Gateway;
  /** Only a real cluster can say who someone is and what they may do. */
  readonly api?: Api;
  /** Follows the metadata of more kinds for the server's own use, in a store that no view or snapshot reads. */
  watchMetadata?(kinds: readonly Kind[]): Store;
  /** Only the demo has a past of its own, for a history that is empty. */
  prologue?(): Prologue;
}

/** A cluster that the flags name. A context that cannot be used has a problem in place of a source. */
export type Found = { name: string } & ({ source: Source } | { source?: undefined; problem: string });
