import { groupBy, NOTHING } from "@/lib/base/collections";
import { compareText } from "@/lib/base/words";
import { type Coverage, holdsAll, type KindCoverage, type KindStatus } from "./coverage";
import type { Reading, Stamp } from "./outcome";
import { derived } from "./derived";
import { type Ask, TRACKING, type Tracking } from "./tracking";
import { cellOf, cellOfStatus, Journal, NO_OBJECT } from "./journal";
import { groupOfRef, type Kind, kindNamed, kindOf, KNOWN_KINDS, knownKindOf, pluralOf } from "./kinds";
import type { KubeObject, Ref } from "./object";
import { refOf, refuseAmbiguous } from "./ref";
import { covers, FULL_SCOPE, type Grant, narrowed, type Scope } from "./scope";
import { type Bucket, copyOf } from "./buckets";
import { emptyTable, NOT_INCLUDED, objectsInBucket, objectsInTable, type Table } from "./table";

/** `hidden`: the viewer may not look. `unknown`: Sluice has not looked, or cannot. Only `absent` is proof. */
export type Presence = "present" | "absent" | "hidden" | "unknown";

/** Objects to put into a cluster, and objects to take out of it. */
export interface Changes {
  put?: readonly KubeObject[];
  remove?: readonly KubeObject[];
}

// Every reply carries these. While they keep their identity, comparing two replies passes over them.
const coverageOf = derived(({ kind, group }: Kind, status: KindStatus): KindCoverage => {
  const coverage = { kind, group, ...status };
  delete coverage.watchedIn;
  return coverage;
});

const coverageIn = derived((cluster: Cluster): Coverage => {
  const others = cluster.kinds().filter((kind) => !knownKindOf(kind));
  others.sort((left, right) => compareText(left.id, right.id));
  return [...KNOWN_KINDS, ...others].map((kind) => coverageOf(kind, cluster.statusOf(kind)));
});

const NO_TABLES = new Map<string, Table>();

const getting =
  (kind: Kind, namespace: string | undefined, name: string) =>
  (real: Cluster): KubeObject | undefined =>
    real.get(kind, namespace, name);

const journalOf = derived<object, Journal>(() => new Journal());

/**
 * An immutable view of a cluster, as one viewer may see it. Objects and lists that have not changed keep their
 * identity from one view to the next. Lists are in order of namespace and name.
 */
export class Cluster {
  readonly [TRACKING]: Tracking<Cluster>;
  private stamp?: Stamp;

  constructor(
    private readonly held: ReadonlyMap<string, Table>,
    private readonly rights: Scope = FULL_SCOPE,
    workspace: object = {},
    ask?: Ask<Cluster>,
  ) {
    this[TRACKING] = {
      workspace,
      ask,
      standIn: (noting) => new Cluster(NO_TABLES, FULL_SCOPE, workspace, noting),
      stampOf: Cluster.stampOf,
    };
  }

  private static readonly stampOf = (real: Cluster): Stamp => {
    real.stamp ??= { journal: journalOf(real[TRACKING].workspace) };
    real.stamp.journal.follow(real.held, real.rights);
    return real.stamp;
  };

  /** Every read goes through here, so that `derived` can note it. */
  ask<Value>(question: (real: Cluster) => Value, id?: object, cell?: Reading<Cluster>["cell"]): Value {
    const { ask } = this[TRACKING];
    return ask ? ask(question, id, cell) : question(this);
  }

  get scope(): Scope {
    return this.ask(({ rights }) => rights, FULL_SCOPE, NO_OBJECT);
  }

  get tables(): ReadonlyMap<string, Table> {
    return this.ask(({ held }) => held, NO_TABLES);
  }

  /** The cluster as it would be after some changes. It shares all the rest, derived results and indexes included. */
  with({ put = [], remove = [] }: Changes): Cluster {
    const tables = new Map(this.tables);
    const removed = new Set(remove);
    for (const [id, objects] of groupBy([...remove, ...put], (object) => kindOf(object).id)) {
      const table = tables.get(id) ?? emptyTable(kindOf(objects[0]));
      const written = new Map<string, Bucket>();
      for (const object of objects) {
        const { namespace = "", name } = object.metadata;
        const bucket = written.get(namespace) ?? copyOf(table.buckets.get(namespace));
        if (removed.has(object)) bucket.delete(name);
        else bucket.set(name, object);
        written.set(namespace, bucket);
      }
      tables.set(id, { kind: table.kind, status: table.status, buckets: table.buckets.with(written) });
    }
    return new Cluster(tables, this.scope, this[TRACKING].workspace);
  }

  /** Whether the kind is watched or held at all. */
  has(kind: Kind): boolean {
    return this.ask(({ held }) => held.has(kind.id), undefined, NO_OBJECT);
  }

  list(kind: Kind): readonly KubeObject[] {
    const table = this.ask(({ held }) => held.get(kind.id), kind);
    return table ? objectsInTable(table) : NOTHING;
  }

  listIn(kind: Kind, namespace = ""): readonly KubeObject[] {
    const bucket = this.ask(({ held }) => held.get(kind.id)?.buckets.get(namespace));
    return bucket ? objectsInBucket(bucket) : NOTHING;
  }

  /** Unlike a list or a count, this changes only when the answer does. */
  holdsMoreThan(amount: number, kind: Kind, namespace = ""): boolean {
    return this.ask(({ held }) => (held.get(kind.id)?.buckets.get(namespace)?.size ?? 0) > amount);
  }

  count(kind: Kind): number {
    return this.ask(({ held }) =>
      [...(held.get(kind.id)?.buckets.all().values() ?? [])].reduce((sum, { size }) => sum + size, 0),
    );
  }

  get(kind: Kind, namespace: string | undefined, name: string): KubeObject | undefined {
    if (this[TRACKING].ask)
      return this.askAbout({ kind: kind.kind, namespace, name }, getting(kind, namespace, name));
    return this.held
      .get(kind.id)
      ?.buckets.get(namespace ?? "")
      ?.get(name);
  }

  /**
   * For a question that reads this object alone, besides rights and coverage. Unlike whoever `get`s the object, whoever
   * asks is worked out again only if the answer changes.
   */
  askAbout<Value>({ kind, namespace, name }: Ref, question: (real: Cluster) => Value): Value {
    return this.ask(question, undefined, this[TRACKING].ask && cellOf(kind, namespace, name));
  }

  find(ref: Ref): KubeObject | undefined {
    const kind = knownKindOf(ref) ?? this.kindOf(ref);
    return kind && this.get(kind, ref.namespace, ref.name);
  }

  /** The kind that a reference means. Without a group that is the known kind, or the only one that fits. */
  kindOf(ref: Ref): Kind | undefined {
    const [kind, other] = this.kindsFitting(ref);
    return other ? undefined : kind;
  }

  /** The reference with the group of the object that it means, where only one can be meant. */
  qualify(ref: Ref): Ref {
    const object = ref.apiVersion === undefined && !knownKindOf(ref) ? this.find(ref) : undefined;
    return object ? refOf(object) : ref;
  }

  /** As `qualify`, for a reference that a person wrote. An ambiguous one is an error that lists the choices. */
  resolve(written: Ref): Ref {
    const ref = this.withKindSpelled(written);
    refuseAmbiguous(
      ref,
      this.kindsFitting(ref).filter((kind) => this.get(kind, ref.namespace, ref.name)),
    );
    return this.qualify(ref);
  }

  /** kubectl writes a kind in lower case, singular or plural. */
  private withKindSpelled(ref: Ref): Ref {
    if (ref.apiVersion !== undefined || !/^[a-z]/.test(ref.kind)) return ref;
    const meant = [...KNOWN_KINDS, ...this.kinds()].find(({ kind }) =>
      [kind, pluralOf(kind)].some((name) => name.toLowerCase() === ref.kind),
    );
    return meant ? { ...ref, kind: meant.kind } : ref;
  }

  private kindsFitting(ref: Ref): readonly Kind[] {
    const group = groupOfRef(ref);
    if (group !== undefined) return [knownKindOf(ref) ?? kindNamed(group, ref.kind)];
    const namesakes = this.kinds().filter(({ kind }) => kind === ref.kind);
    const holding = namesakes.filter((kind) => this.get(kind, ref.namespace, ref.name));
    return holding.length > 0 ? holding : namesakes;
  }

  /** Every kind that is watched or held, known to Sluice or not. */
  kinds(): Kind[] {
    return this.ask(({ held }) => Array.from(held.values(), ({ kind }) => kind), Cluster, NO_OBJECT).slice();
  }

  statusOf(kind: Kind): KindStatus {
    const cell = this[TRACKING].ask && cellOfStatus(kind);
    return this.ask(({ held }) => held.get(kind.id)?.status ?? NOT_INCLUDED, undefined, cell);
  }

  private watchedIn(kind: Kind): KindStatus["watchedIn"] {
    return this.ask((real) => real.statusOf(kind).watchedIn, undefined, NO_OBJECT);
  }

  /** Where a kind can be seen: where the viewer may list it and Sluice watches it. */
  grantOf(kind: Kind): Grant {
    return narrowed(this.scope.list(kind), this.watchedIn(kind));
  }

  /** Whether this kind can be seen in this namespace; without a namespace, in all of them. */
  mayList(kind: Kind, namespace?: string): boolean {
    return covers(this.scope.list(kind), namespace) && this.isWatched(kind, namespace);
  }

  /** False only where Sluice watches some namespaces, and not this one. */
  isWatched(kind: Kind, namespace?: string): boolean {
    const watchedIn = this.watchedIn(kind);
    return !watchedIn || (namespace !== undefined && watchedIn.includes(namespace));
  }

  /** Whether `listIn` (or `list`, without a namespace) holds all there is, so that absence means something. */
  isComplete(kind: Kind, namespace?: string): boolean {
    return (
      this.ask((real) => holdsAll(real.statusOf(kind)), undefined, NO_OBJECT) && this.mayList(kind, namespace)
    );
  }

  presenceOf(ref: Ref): Presence {
    return this.askAbout(ref, (real) => {
      const kind = real.kindOf(ref);
      if (!kind || !real.has(kind)) return "unknown";
      if (!real.mayList(kind, ref.namespace)) return "hidden";
      if (real.get(kind, ref.namespace, ref.name)) return "present";
      return real.isComplete(kind, ref.namespace) ? "absent" : "unknown";
    });
  }

  coverage(): Coverage {
    return coverageIn(this);
  }
}
