// The past is kept as named JSON documents, each with the time for which it held: one for every object, and a few for
// all else that an answer depends on. This file is the only one that knows their names and shapes.
import { z } from "zod";
import { isEqual } from "@/lib/base/fields";
import type { Report } from "@/lib/operators/queues/report";
import type { Cluster } from "@/lib/store/cluster";
import { ingest } from "@/lib/store/ingest";
import { kindNamed } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { shareParts } from "@/lib/store/share";
import { Store } from "@/lib/store/store";
import { emptyTable, writesBetween } from "@/lib/store/table";
import type { Change } from "@/lib/triage/finding";
import type { Recent } from "@/lib/triage/scene";
import type { ChangeLog } from "./change-log";
import type { DecisionDocuments } from "./decision-records";
import { ledgersIn } from "./decisions";
import { askedSinceRecord, kindRecord, registrationsRecord, reportRecord } from "./recent-records";
import { changeRecord } from "./records";
import { backlogsIn, isPodChatter, withoutRenewals, withRenewals } from "./heartbeats";

/** All that an answer depends on, with Sluice's own rights. */
export interface State {
  cluster: Cluster;
  /** The clock as the rules saw it. */
  now: number;
  recent: Recent;
  changes: ChangeLog;
  /** What is kept of the ledgers in `recent`. The recorder sets it. */
  decisions?: DecisionDocuments;
}

/** Without a value, the document is gone. */
export type DocumentWrite = readonly [name: string, value: unknown];

const withoutVersion = (object: KubeObject): KubeObject => ({
  ...object,
  metadata: { ...object.metadata, resourceVersion: undefined },
});

const unlessChatter = (object?: KubeObject): KubeObject | undefined =>
  object && isPodChatter(object) ? undefined : object;

function* objectWrites(after: Cluster, before: Cluster | undefined): Generator<DocumentWrite> {
  for (const id of new Set([...after.tables.keys(), ...(before?.tables.keys() ?? [])])) {
    const [table, earlier] = [after.tables.get(id), before?.tables.get(id)];
    const either = table ?? earlier;
    if (!either) continue;
    if (table?.status !== earlier?.status) {
      const { group, kind } = either.kind;
      yield [`kind ${id}`, table && { group, kind, status: table.status }];
    }
    for (const { namespace, name, object: written } of writesBetween(
      table ?? emptyTable(either.kind),
      earlier,
    )) {
      const [previous, object] = [earlier?.buckets.get(namespace)?.get(name), written].map(unlessChatter);
      const isSame = previous && object && isEqual(withoutVersion(previous), withoutVersion(object));
      if (!isSame && (object ?? previous)) yield [`object ${id} ${namespace} ${name}`, object];
    }
  }
}

function* entryWrites(
  type: string,
  after: ReadonlyMap<string, unknown> = new Map(),
  before: ReadonlyMap<string, unknown> = new Map(),
): Generator<DocumentWrite> {
  if (after === before) return;
  for (const [key, value] of after) if (!isEqual(value, before.get(key))) yield [`${type} ${key}`, value];
  for (const key of before.keys()) if (!after.has(key)) yield [`${type} ${key}`, undefined];
}

/** What of a state is kept. It gives the same findings. */
export function asKept(state: State): State {
  const { cluster, now, recent } = state;
  const operators = recent.operators && {
    ...recent.operators,
    reports: new Map(Array.from(recent.operators.reports, ([key, report]) => [key, backlogsIn(report)])),
  };
  return { ...state, cluster: withoutRenewals(cluster, now), recent: { ...recent, operators } };
}

/** The documents that differ. It costs what has changed. */
export function* documentsChanged(after: State, before: State | undefined): Generator<DocumentWrite> {
  yield* objectWrites(after.cluster, before?.cluster);
  yield* entryWrites("changes", after.changes, before?.changes);
  yield* entryWrites("decision", after.decisions, before?.decisions);
  const [recent, earlier] = [after.recent, before?.recent];
  yield* entryWrites("queues", recent.operators?.reports, earlier?.operators?.reports);
  if (recent.registrations !== earlier?.registrations) yield ["registrations", recent.registrations];
  if (recent.askedSince !== earlier?.askedSince) yield ["asked", recent.askedSince && [...recent.askedSince]];
  if (recent.operators?.since !== earlier?.operators?.since) yield ["operators", recent.operators?.since];
  if (after.now !== before?.now) yield ["clock", after.now];
}

export const CHANGE_DOCUMENTS = "changes ";
/** The documents that a restart takes up again. */
export const REMEMBERED = [CHANGE_DOCUMENTS, "registrations", "asked", "operators", "decision "];
export const KIND_DOCUMENTS = "kind ";

export const kindIdOf = (document: string): string => document.slice(KIND_DOCUMENTS.length);

function withEntry<Value>(entries: Map<string, Value>, key: string, value: Value | undefined): void {
  if (value === undefined) entries.delete(key);
  else entries.set(key, value);
}

/** Builds a state from documents, and moves it in time at the cost of those that differ. */
export class Replay {
  private readonly store = new Store();
  private readonly objects = new Map<string, KubeObject>();
  private readonly kinds = new Map<string, z.output<typeof kindRecord>>();
  private readonly changes = new Map<string, readonly Change[]>();
  private readonly reports = new Map<string, Report>();
  private readonly decisions = new Map<string, unknown>();
  private recent: Pick<Recent, "registrations" | "askedSince"> = {};
  private operatorsSince?: number;
  private now = 0;
  private latest?: KubeObject;

  take(writes: Iterable<DocumentWrite>): void {
    for (const [document, value] of writes) this.applyOne(document, value);
  }

  state(): State {
    const { store } = this;
    for (const kind of store.cluster().kinds()) if (!this.kinds.has(kind.id)) store.dropKind(kind);
    for (const { group, kind, status } of this.kinds.values())
      store.setStatus(kindNamed(group, kind), status);
    const since = this.operatorsSince;
    const ledgers = ledgersIn(new Map(this.decisions));
    const operators = since === undefined ? undefined : { since, ledgers, reports: new Map(this.reports) };
    return {
      cluster: withRenewals(store.cluster(), this.now),
      now: this.now,
      recent: { ...this.recent, operators },
      changes: new Map(this.changes),
    };
  }

  private applyOne(document: string, value: unknown): void {
    const [type = ""] = document.split(" ", 1);
    const key = document.slice(type.length + 1);
    const read = <Value>(schema: z.ZodType<Value>): Value | undefined => schema.optional().parse(value);
    if (type === "object") this.applyObject(key, value);
    else if (type === "kind") withEntry(this.kinds, key, read(kindRecord));
    else if (type === "changes") withEntry(this.changes, key, read(z.array(changeRecord)));
    else if (type === "queues") withEntry(this.reports, key, read(reportRecord));
    else if (type === "decision") withEntry(this.decisions, key, value);
    else if (type === "registrations") this.recent.registrations = read(registrationsRecord);
    else if (type === "asked") this.recent.askedSince = read(askedSinceRecord);
    else if (type === "operators") this.operatorsSince = read(z.number());
    else if (type === "clock") this.now = read(z.number()) ?? 0;
  }

  private applyObject(key: string, value: unknown): void {
    const previous = this.objects.get(key);
    // Through the store's one way in, so that what a later release redacts is redacted in the past too.
    const object = value === undefined ? undefined : ingest(value);
    if (object) this.store.put((this.latest = shareParts(object, previous ?? this.latest)));
    else if (previous) this.store.remove(previous);
    withEntry(this.objects, key, object);
  }
}
