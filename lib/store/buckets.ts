import { BTreeEx } from "sorted-btree/extended/index.js";
import { compareText } from "@/lib/base/words";
import type { KubeObject } from "./object";

/** The objects of one kind in one namespace, by name. A copy shares all but the nodes that are then written. */
export type Bucket = BTreeEx<string, KubeObject>;

export const copyOf = (bucket?: Bucket): Bucket => bucket?.clone() ?? new BTreeEx(undefined, compareText);

type ByNamespace = ReadonlyMap<string, Bucket>;

const NONE: ByNamespace = new Map();

/**
 * One kind's buckets, by namespace, immutable. Versions share one large map and each has a small one of what has been
 * written since, so that neither a write nor a comparison costs as much as there are namespaces.
 */
export class Buckets {
  /** `settled` holds no empty bucket. In `recent`, an empty one stands for none. */
  constructor(
    private readonly settled = NONE,
    private readonly recent = NONE,
    readonly size = settled.size,
  ) {}

  get(namespace: string): Bucket | undefined {
    const written = this.recent.get(namespace);
    if (!written) return this.settled.get(namespace);
    return written.size > 0 ? written : undefined;
  }

  all(): ByNamespace {
    return this.recent.size > 0 ? merged(this.settled, this.recent) : this.settled;
  }

  with(written: ByNamespace): Buckets {
    const { settled } = this;
    if (written.size === 0) return this;
    const recent = new Map([...this.recent, ...written]);
    if (recent.size > Math.sqrt(settled.size)) return new Buckets(merged(settled, recent));
    let { size } = this;
    for (const [namespace, bucket] of written)
      size += Number(bucket.size > 0) - Number(this.get(namespace) !== undefined);
    return new Buckets(settled, recent, size);
  }

  namespacesUnlike(other: Buckets): string[] {
    const unlike = new Set([...this.recent.keys(), ...other.recent.keys()]);
    if (this.settled !== other.settled) {
      let unseen = other.settled.size;
      this.settled.forEach((bucket, namespace) => {
        const earlier = other.settled.get(namespace);
        if (earlier) unseen--;
        if (bucket !== earlier) unlike.add(namespace);
      });
      for (const namespace of unseen > 0 ? other.settled.keys() : [])
        if (!this.settled.has(namespace)) unlike.add(namespace);
    }
    return [...unlike].filter((namespace) => this.get(namespace) !== other.get(namespace));
  }
}

function merged(settled: ByNamespace, recent: ByNamespace): ByNamespace {
  const all = new Map(settled);
  for (const [namespace, bucket] of recent)
    if (bucket.size > 0) all.set(namespace, bucket);
    else all.delete(namespace);
  return all;
}

export const NO_BUCKETS = new Buckets();
