import { BTreeEx } from "sorted-btree/extended/index.js";
import { joined, NOTHING } from "@/lib/base/collections";
import { compareText } from "@/lib/base/words";
import type { KindStatus } from "./coverage";
import { derived } from "./derived";
import type { Kind } from "./kinds";
import type { KubeObject } from "./object";

/** The objects of one kind in one namespace, by name. A copy shares all but the nodes that are then written. */
export type Bucket = BTreeEx<string, KubeObject>;

/** All that is known of one kind at one moment. Cluster-scoped objects are in the bucket named "". */
export interface Table {
  readonly kind: Kind;
  readonly status: KindStatus;
  readonly buckets: ReadonlyMap<string, Bucket>;
}

export const NOT_INCLUDED: KindStatus = { state: "not-included" };

export const emptyTable = (kind: Kind): Table => ({ kind, status: NOT_INCLUDED, buckets: new Map() });

export const copyOf = (bucket?: Bucket): Bucket => bucket?.clone() ?? new BTreeEx(undefined, compareText);

export const objectsInBucket = derived((bucket: Bucket): readonly KubeObject[] => bucket.valuesArray());

export const objectsInTable = derived(({ buckets }: Table): readonly KubeObject[] =>
  joined(
    [...buckets].sort(([left], [right]) => compareText(left, right)).map(([, one]) => objectsInBucket(one)),
  ),
);

/** One object as it is after a write, and was before. Without `object`, it was deleted. */
export interface Write {
  namespace: string;
  name: string;
  object?: KubeObject;
  previous?: KubeObject;
}

function writesSince(after: Table, before: Table | undefined): Write[] {
  const writes: Write[] = [];
  const compare = (namespace: string, now = copyOf(), then = copyOf()): void => {
    const put = (name: string, object?: KubeObject, previous?: KubeObject): void =>
      void writes.push({ namespace, name, object, previous });
    now.diffAgainst(then, put, (name, previous) => put(name, undefined, previous), put);
  };
  let unseen = before?.buckets.size ?? 0;
  after.buckets.forEach((bucket, namespace) => {
    const earlier = before?.buckets.get(namespace);
    if (earlier) unseen--;
    if (bucket !== earlier) compare(namespace, bucket, earlier);
  });
  for (const [namespace, bucket] of unseen > 0 ? (before?.buckets ?? []) : [])
    if (!after.buckets.has(namespace)) compare(namespace, undefined, bucket);
  return writes;
}

// Every index of a kind asks for the same two versions.
const sharedWritesSince = derived(writesSince);

/** It skips what two versions share, so it costs what has changed, in either direction of time. */
export function writesBetween(after: Table, before: Table | undefined): readonly Write[] {
  if (after === before) return NOTHING;
  return before ? sharedWritesSince(after, before) : writesSince(after, before);
}
