import { extended, sameFields } from "@/lib/base/collections";
import { Cluster } from "./cluster";
import type { KindStatus } from "./coverage";
import { TRACKING } from "./tracking";
import { knownKindOf } from "./kinds";
import type { Scope } from "./scope";
import type { Table } from "./table";
import { type Bucket, Buckets } from "./buckets";

const DENIED: KindStatus = { state: "forbidden", deniedTo: "viewer", reason: "You may not list this kind." };

function sameEntries<Value>(left: ReadonlyMap<string, Value>, right: ReadonlyMap<string, Value>): boolean {
  if (left.size !== right.size) return false;
  for (const key of left.keys()) if (left.get(key) !== right.get(key)) return false;
  return true;
}

function visibleStatus({ status }: Table, namespaces: ReadonlySet<string>): KindStatus {
  if (status.state === "not-installed") return status;
  const { length } = status.watchedIn?.filter((name) => namespaces.has(name)) ?? { length: namespaces.size };
  return length > 0 ? extended(status, { namespaces: length }) : DENIED;
}

function holdsTheSame(table: Table, previous: Table, namespaces: ReadonlySet<string>): boolean {
  if (table.buckets.size + previous.buckets.size === 0) return true;
  for (const namespace of namespaces)
    if (table.buckets.get(namespace) !== previous.buckets.get(namespace)) return false;
  return true;
}

function restrictTable(table: Table, namespaces: ReadonlySet<string>, previous: Table | undefined): Table {
  const visible = visibleStatus(table, namespaces);
  const status = previous && sameFields(previous.status, visible) ? previous.status : visible;
  if (status === previous?.status && holdsTheSame(table, previous, namespaces)) return previous;
  const buckets = new Map<string, Bucket>();
  for (const namespace of namespaces) {
    const bucket = table.buckets.get(namespace);
    if (bucket) buckets.set(namespace, bucket);
  }
  return { kind: table.kind, status, buckets: new Buckets(buckets) };
}

/**
 * The part of a cluster that a scope may list. This runs before any reasoning, so nothing hidden can reach a
 * finding, a count or an edge. Given the last result for the same scope, it reuses whatever has not changed.
 */
export function restrict(cluster: Cluster, scope: Scope, last?: Cluster): Cluster {
  if (scope.key === cluster.scope.key) return cluster;
  const previous = last?.scope.key === scope.key ? last : undefined;
  const tables = new Map<string, Table>();
  for (const [id, table] of cluster.tables) {
    const grant = scope.list(table.kind);
    if (grant === "all") tables.set(id, table);
    // An operator's kind is watched because a Katalog names it, so even its name is not for everyone.
    else if (grant.size > 0 || knownKindOf(table.kind)) {
      tables.set(id, restrictTable(table, grant, previous?.tables.get(id)));
    }
  }
  // Equal scopes may be different objects, and what is derived for one is kept under the first.
  return previous && sameEntries(previous.tables, tables)
    ? previous
    : new Cluster(tables, previous?.scope ?? scope, previous?.[TRACKING].workspace);
}
