import type { Cluster } from "./cluster";
import type { Kind } from "./kinds";
import { memo } from "./memo";
import type { KubeObject } from "./object";
import { type Bucket, bucketsInTable, type Table } from "./table";

/** For `pick` to return, so that the many objects it passes over share one empty list. */
export const NOTHING: readonly never[] = [];

/** One list for each kind and namespace that has any items. It is the same list until an object there changes. */
export type Parts<Item> = readonly (readonly Item[])[];

export function tablesOf(cluster: Cluster, kinds: readonly Kind[]): Table[] {
  return kinds.map((kind) => cluster.tableOf(kind)).filter((table) => table !== undefined);
}

export function bucketsOf(cluster: Cluster, kinds: readonly Kind[]): Bucket[] {
  return joined(tablesOf(cluster, kinds).map(bucketsInTable));
}

/** What `read` makes of each namespace's objects of one kind. It must depend on nothing else. */
export function partsBy<Item>(
  read: (bucket: Bucket) => readonly Item[],
): (cluster: Cluster, kinds: readonly Kind[]) => Parts<Item> {
  const ofBucket = memo((bucket: Bucket) => {
    const items = read(bucket);
    return items.length > 0 ? items : NOTHING;
  });
  const ofTable = memo((table: Table) =>
    bucketsInTable(table)
      .map(ofBucket)
      .filter((part) => part !== NOTHING),
  );
  return (cluster, kinds) => joined(tablesOf(cluster, kinds).map(ofTable));
}

/**
 * What `pick` makes of every object of some kinds. After a change, only the objects of that kind and namespace are
 * read again. `pick` must depend on nothing but the object.
 */
export function selectionInParts<Item>(
  pick: (object: KubeObject) => readonly Item[],
): (cluster: Cluster, kinds: readonly Kind[]) => Parts<Item> {
  return partsBy((bucket) => joined(Array.from(bucket.values(), pick)));
}

export function selection<Item>(
  pick: (object: KubeObject) => readonly Item[],
): (cluster: Cluster, kinds: readonly Kind[]) => Item[] {
  const select = selectionInParts(pick);
  return (cluster, kinds) => joined(select(cluster, kinds));
}

/** Several times faster than `flat`. */
export function joined<Item>(lists: readonly (readonly Item[])[]): Item[] {
  const all: Item[] = [];
  for (const list of lists) for (const item of list) all.push(item);
  return all;
}
