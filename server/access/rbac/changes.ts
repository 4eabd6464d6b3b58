import { LRUCache } from "lru-cache";
import { MINUTE, SECOND } from "@/lib/base/time";
import { kindNamed, KINDS } from "@/lib/store/kinds";
import type { Change, Store } from "@/lib/store/store";
import { BINDING_KINDS } from "./bindings";

export const ROLES = ["Role", "ClusterRole"].map((kind) => kindNamed(KINDS.RoleBinding.group, kind));

/** Nothing older is vouched for, so no older change need be remembered. */
export const LONGEST_UNCHANGED = 10 * MINUTE;

// An API server's authorizer learns of a change through a watch too, and may do so later than Sluice.
export const AUTHORIZER_LAG = 10 * SECOND;

const CLUSTER_WIDE = "";

/** Under RBAC alone, a right changes only with a role or a binding. This notes when those last changed. */
export class RbacChanges {
  private readonly changedAt = new LRUCache<string, number>({
    ttl: LONGEST_UNCHANGED + AUTHORIZER_LAG,
    ttlAutopurge: true,
  });

  constructor(
    private readonly bindings: Store,
    private readonly roles: Store,
  ) {
    const ids = new Set([...BINDING_KINDS, ...ROLES].map(({ id }) => id));
    const note = (change: Change): void => {
      if (!ids.has(change.kind.id)) return;
      const namespace = change.type === "quiet" ? undefined : change.object.metadata.namespace;
      this.changedAt.set(namespace ?? CLUSTER_WIDE, performance.now());
    };
    bindings.subscribe(note);
    roles.subscribe(note);
  }

  /** Whether what the API server said of these namespaces at that time is sure to hold still. */
  areAbsentSince(askedAt: number, namespaces: readonly string[]): boolean {
    const isWatched =
      BINDING_KINDS.every((kind) => this.bindings.only([kind]).statusOf(kind).state === "synced") &&
      ROLES.every((kind) => this.roles.cluster().statusOf(kind).state === "synced");
    return (
      isWatched &&
      performance.now() - askedAt < LONGEST_UNCHANGED &&
      [CLUSTER_WIDE, ...namespaces].every(
        (place) => (this.changedAt.get(place) ?? -Infinity) + AUTHORIZER_LAG < askedAt,
      )
    );
  }
}
