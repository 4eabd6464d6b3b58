import type { Cluster } from "@/lib/cluster/cluster";
import type { Kind } from "@/lib/cluster/kinds";
import { memo } from "@/lib/cluster/memo";
import type { KubeObject } from "@/lib/cluster/object";
import type { Bucket, Table } from "@/lib/cluster/table";

/**
 * What `pick` makes of every object of some kinds. Results are kept per object, namespace and kind, so after a
 * change only the changed object is read again. `pick` must depend on nothing but the object.
 */
export function selection<Item>(
  pick: (object: KubeObject) => readonly Item[],
): (cluster: Cluster, kinds: readonly Kind[]) => Item[] {
  const ofObject = memo(pick);
  const ofBucket = memo((bucket: Bucket) => joined([...bucket.values()].map(ofObject)));
  const ofTable = memo((table: Table) => joined([...table.buckets.values()].map(ofBucket)));
  return (cluster, kinds) =>
    joined(
      kinds.map((kind) => {
        const table = cluster.tables.get(kind.id);
        return table ? ofTable(table) : NOTHING;
      }),
    );
}

/** For `pick` to return, so that the many objects it passes over share one empty list. */
export const NOTHING: readonly never[] = [];

export function bucketsOf(cluster: Cluster, kinds: readonly Kind[]): Bucket[] {
  return joined(kinds.map((kind) => [...(cluster.tables.get(kind.id)?.buckets.values() ?? [])]));
}

/** Several times faster than `flat`. */
export function joined<Item>(lists: readonly (readonly Item[])[]): Item[] {
  const all: Item[] = [];
  for (const list of lists) for (const item of list) all.push(item);
  return all;
}
