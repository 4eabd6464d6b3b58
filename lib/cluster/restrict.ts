import { Cluster } from "./cluster";
import type { KindStatus } from "./coverage";
import { knownKindOf } from "./kinds";
import type { Scope } from "./scope";
import type { Bucket, Table } from "./table";

const DENIED: KindStatus = { state: "forbidden", deniedTo: "viewer", reason: "You may not list this kind." };

function sameEntries<Value>(left: ReadonlyMap<string, Value>, right: ReadonlyMap<string, Value>): boolean {
  return left.size === right.size && [...left].every(([key, value]) => right.get(key) === value);
}

function restrictTable(table: Table, namespaces: ReadonlySet<string>, previous: Table | undefined): Table {
  const buckets = new Map<string, Bucket>();
  for (const namespace of namespaces) {
    const bucket = table.buckets.get(namespace);
    if (bucket) buckets.set(namespace, bucket);
  }
  const visible = namespaces.size > 0 ? { ...table.status, namespaces: namespaces.size } : DENIED;
  const status = table.status.state === "not-installed" ? table.status : visible;
  const unchanged =
    previous &&
    JSON.stringify(previous.status) === JSON.stringify(status) &&
    sameEntries(previous.buckets, buckets);
  return unchanged ? previous : { kind: table.kind, status, buckets };
}

/**
 * The part of a cluster that a scope may list. This runs before any reasoning, so nothing hidden can reach a
 * finding, a count or an edge. Given the last result for the same scope, it reuses whatever has not changed.
 */
export function restrict(cluster: Cluster, scope: Scope, previous?: Cluster): Cluster {
  if (scope.key === cluster.scope.key) return cluster;
  const tables = new Map<string, Table>();
  for (const [id, table] of cluster.tables) {
    const grant = scope.list(table.kind);
    if (grant === "all") tables.set(id, table);
    // An operator's kind is watched because a Katalog names it, so even its name is not for everyone.
    else if (grant.size > 0 || knownKindOf({ kind: table.kind.kind })?.id === id) {
      tables.set(id, restrictTable(table, grant, previous?.tables.get(id)));
    }
  }
  return previous && sameEntries(previous.tables, tables) ? previous : new Cluster(tables, scope);
}
