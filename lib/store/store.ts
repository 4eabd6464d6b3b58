import { Cluster } from "./cluster";
import type { KindStatus } from "./coverage";
import { type Kind, kindOf } from "./kinds";
import type { KubeObject } from "./object";
import { FULL_SCOPE } from "./scope";
import { objectsInTable, type Table } from "./table";
import { type Bucket, type Buckets, copyOf, NO_BUCKETS } from "./buckets";

/** How a change was learned: from the first list of its kind, from a later list, or as it happened. */
export type Origin = "first-list" | "relist" | "watch";

export type ObjectChange = { kind: Kind; object: KubeObject; origin: Origin } & (
  { type: "create" | "delete" } | { type: "update"; previous: KubeObject }
);

/** `quiet`: the kind's status changed, or objects were forgotten that the cluster still has. */
export type Change = ObjectChange | { type: "quiet"; kind: Kind };

interface Draft {
  kind: Kind;
  status: KindStatus;
  /** As last published. */
  buckets: Buckets;
  /** The buckets written since then. No published view holds them, so they may be written in place. */
  written: Map<string, Bucket>;
  published?: Table;
  listed: boolean;
}

/** The one mutable thing: a source writes trimmed objects here, and everything else reads `cluster()`. */
export class Store {
  private readonly drafts = new Map<string, Draft>();
  private readonly listeners = new Set<(change: Change) => void>();
  private readonly workspace = {};
  private published?: Cluster;

  /** A store that starts as `cluster`, at no cost. */
  static of(cluster: Cluster): Store {
    const store = new Store();
    for (const [id, { kind, status, buckets }] of cluster.tables)
      store.drafts.set(id, { kind, status, buckets, written: new Map(), listed: true });
    store.published = cluster;
    return store;
  }

  /** The same `Cluster` until the next write. A write copies a few nodes of one tree, never a namespace. */
  cluster(): Cluster {
    this.published ??= new Cluster(
      new Map([...this.drafts].map(([id, draft]) => [id, publish(draft)])),
      FULL_SCOPE,
      this.workspace,
    );
    return this.published;
  }

  /** Some kinds alone, without the cost of publishing the busy ones. */
  only(kinds: readonly Kind[]): Cluster {
    const drafts = kinds.flatMap(({ id }) => this.drafts.get(id) ?? []);
    return new Cluster(new Map(drafts.map((draft) => [draft.kind.id, publish(draft)])));
  }

  kindIds(): string[] {
    return [...this.drafts.keys()];
  }

  /** One object as it is now, without the cost of publishing a view. */
  peek(kind: Kind, namespace: string | undefined, name: string): KubeObject | undefined {
    const draft = this.drafts.get(kind.id);
    return draft && bucketIn(draft, namespace)?.get(name);
  }

  subscribe(listener: (change: Change) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  put(object: KubeObject, origin: Origin = "watch"): void {
    const draft = this.draftOf(kindOf(object));
    const bucket = writableBucket(draft, object);
    const previous = bucket.get(object.metadata.name);
    bucket.set(object.metadata.name, object);
    const { kind } = draft;
    if (previous && previous.metadata.uid === object.metadata.uid) {
      this.changed(draft, { type: "update", kind, object, origin, previous });
      return;
    }
    if (previous) this.changed(draft, { type: "delete", kind, object: previous, origin });
    this.changed(draft, { type: "create", kind, object, origin });
  }

  remove(object: KubeObject, origin: Origin = "watch"): void {
    const draft = this.draftOf(kindOf(object));
    if (drop(draft, object)) this.changed(draft, { type: "delete", kind: draft.kind, object, origin });
  }

  /** Drops an object to bound memory. Unlike `remove`, it tells nobody that the cluster deleted it. */
  forget(object: KubeObject): void {
    const draft = this.draftOf(kindOf(object));
    if (drop(draft, object)) this.changed(draft, { type: "quiet", kind: draft.kind });
  }

  /** Makes a kind hold exactly these objects, announcing only the differences. */
  replace(kind: Kind, objects: readonly KubeObject[]): void {
    const draft = this.draftOf(kind);
    const origin = draft.listed ? "relist" : "first-list";
    draft.listed = true;
    const gone = new Set(objectsInTable(publish(draft)));
    for (const object of objects) {
      const { namespace, name, resourceVersion } = object.metadata;
      const held = this.peek(kind, namespace, name);
      if (held) gone.delete(held);
      if (resourceVersion === undefined || held?.metadata.resourceVersion !== resourceVersion)
        this.put(object, origin);
    }
    for (const object of gone) this.remove(object, origin);
  }

  setStatus(kind: Kind, status: KindStatus): void {
    const isNew = !this.drafts.has(kind.id);
    const draft = this.draftOf(kind);
    if (!isNew && JSON.stringify(draft.status) === JSON.stringify(status)) return;
    draft.status = status;
    this.changed(draft, { type: "quiet", kind });
  }

  /** Forgets a kind that is no longer watched. */
  dropKind(kind: Kind): void {
    const draft = this.drafts.get(kind.id);
    this.drafts.delete(kind.id);
    if (draft) this.changed(draft, { type: "quiet", kind });
  }

  private draftOf(kind: Kind): Draft {
    let draft = this.drafts.get(kind.id);
    if (!draft) {
      draft = { kind, status: { state: "syncing" }, buckets: NO_BUCKETS, written: new Map(), listed: false };
      this.drafts.set(kind.id, draft);
    }
    return draft;
  }

  private changed(draft: Draft, change: Change): void {
    draft.published = undefined;
    this.published = undefined;
    for (const listener of this.listeners) listener(change);
  }
}

function publish(draft: Draft): Table {
  if (draft.published) return draft.published;
  draft.buckets = draft.buckets.with(draft.written);
  draft.written.clear();
  return (draft.published = { kind: draft.kind, status: draft.status, buckets: draft.buckets });
}

const bucketIn = ({ written, buckets }: Draft, namespace = ""): Bucket | undefined =>
  written.get(namespace) ?? buckets.get(namespace);

function writableBucket({ written, buckets }: Draft, { metadata: { namespace = "" } }: KubeObject): Bucket {
  const bucket = written.get(namespace) ?? copyOf(buckets.get(namespace));
  written.set(namespace, bucket);
  return bucket;
}

function drop(draft: Draft, object: KubeObject): boolean {
  const { namespace, name } = object.metadata;
  return bucketIn(draft, namespace)?.has(name) === true && writableBucket(draft, object).delete(name);
}
