import { joined, NOTHING } from "@/lib/base/collections";
import { compareText } from "@/lib/base/words";
import { type Bucket, type Buckets, copyOf, NO_BUCKETS } from "./buckets";
import type { KindStatus } from "./coverage";
import { derived } from "./derived";
import type { Kind } from "./kinds";
import type { KubeObject } from "./object";

/** All that is known of one kind at one moment. Cluster-scoped objects are in the bucket named "". */
export interface Table {
  readonly kind: Kind;
  readonly status: KindStatus;
  readonly buckets: Buckets;
}

export const NOT_INCLUDED: KindStatus = { state: "not-included" };

export const emptyTable = (kind: Kind): Table => ({ kind, status: NOT_INCLUDED, buckets: NO_BUCKETS });

export const objectsInBucket = derived((bucket: Bucket): readonly KubeObject[] => bucket.valuesArray());

export const objectsInTable = derived(({ buckets }: Table): readonly KubeObject[] =>
  joined(
    [...buckets.all()]
      .sort(([left], [right]) => compareText(left, right))
      .map(([, one]) => objectsInBucket(one)),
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
  const earlier = before?.buckets ?? NO_BUCKETS;
  for (const namespace of after.buckets.namespacesUnlike(earlier)) {
    const put = (name: string, object?: KubeObject, previous?: KubeObject): void =>
      void writes.push({ namespace, name, object, previous });
    const [now, then] = [after.buckets.get(namespace) ?? copyOf(), earlier.get(namespace) ?? copyOf()];
    now.diffAgainst(then, put, (name, previous) => put(name, undefined, previous), put);
  }
  return writes;
}

// Every index of a kind asks for the same two versions.
const sharedWritesSince = derived(writesSince);

/** It skips what two versions share, so it costs what has changed, in either direction of time. */
export function writesBetween(after: Table, before: Table | undefined): readonly Write[] {
  if (after === before) return NOTHING;
  return before ? sharedWritesSince(after, before) : writesSince(after, before);
}
