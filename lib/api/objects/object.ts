import { z } from "zod";
import { hasAttempted } from "@/lib/actions/applied";
import { countParam, type Page, pageOf, refParam } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import { aimed, withClusterFlags } from "@/lib/base/command";
import { formatTimeIfAny } from "@/lib/base/time";
import { isFlux, isLayer, isSource } from "@/lib/flux/kinds";
import { findFlux, type FluxObject, readFlux } from "@/lib/flux/model";
import { sameRevision } from "@/lib/flux/revision";
import { type Suspension, suspensionOf } from "@/lib/flux/suspension";
import { type Condition, conditionsOf } from "@/lib/kube/conditions";
import { type EventNote, eventsAbout, readEvent } from "@/lib/kube/events";
import { kubectl } from "@/lib/kube/kubectl";
import type { Cluster, Presence } from "@/lib/store/cluster";
import { isSecret } from "@/lib/store/ingest";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refId, refOf } from "@/lib/store/ref";
import type { Finding } from "@/lib/triage/finding";
import type { Scene } from "@/lib/triage/scene";
import { findingsAbout } from "@/lib/triage/triage";
import { type Fact, factsOf } from "./facts";
import { hasUndeployedValues, type HistoryEntry, historyOf } from "./history";
import { type Note, notesOn } from "./notes";
import { mayHavePods } from "./pods";
import { type Relation, waitedForBy, waitsFor } from "./relations";
import { type NextAttempt, nextAttemptOf } from "./schedule";
import { type Mention, mentionOf } from "./standing";
import { type Status, statusOf } from "./status";

export type ConditionRow = Omit<Condition, "changedAt" | "observedGeneration"> & {
  changedAt?: string;
  /** It was written for an earlier spec. */
  outdated: boolean;
};

export type EventRow = Omit<EventNote, "firstSeen" | "lastSeen"> & { lastSeen?: string };

export interface Revisions {
  /** Layers only. */
  applied?: string;
  /** Set only when it differs from the applied one. */
  attempted?: string;
  /** What a source holds; for a layer, what its source holds. */
  fetched?: string;
  fetchedAt?: string;
  /** Whether the source holds something other than what is applied. Absent when that cannot be told. */
  behind?: boolean;
  /** Releases only: the values last tried are not those deployed. */
  valuesBehind?: boolean;
}

export interface FluxDetails {
  isLayer: boolean;
  isInGraph: boolean;
  suspension?: Suspension;
  revisions: Revisions;
  next?: NextAttempt;
  history: HistoryEntry[];
}

export interface ObjectDetails {
  createdAt?: string;
  facts: Fact[];
  conditions: ConditionRow[];
  waitsFor: Relation[];
  notes: Note[];
  mayHavePods: boolean;
  flux?: FluxDetails;
}

export interface ObjectReply {
  ref: Ref;
  presence: Presence;
  /** Sluice does not hold its kind, but `object/read` can read it as the viewer. */
  isUnwatched: boolean;
  status: Status;
  /** The way to look for oneself. */
  command: string;
  findings: Page<Mention & Pick<Finding, "summary" | "subject" | "confidence"> & { text?: string }>;
  events: Page<EventRow> & { complete: boolean };
  waitedForBy: Page<Relation>;
  /** Only for an object that is present. */
  details?: ObjectDetails;
}

const MOST_FINDINGS = 10;
const MOST_EVENTS = 100;

function revisionsOf(cluster: Cluster, flux: FluxObject): Revisions {
  if (!isLayer(flux.ref)) return { fetched: flux.revision, fetchedAt: formatTimeIfAny(flux.fetchedAt) };
  const source = findFlux(cluster, flux.chart ?? flux.source);
  const { revision: applied, attemptedRevision } = flux;
  const attempted = sameRevision(applied, attemptedRevision) ? undefined : attemptedRevision;
  const fetched = source?.revision;
  const isCurrent = (offered: string): boolean =>
    sameRevision(applied, offered) || (applied !== undefined && !attempted && hasAttempted(flux, offered));
  const behind = fetched === undefined ? undefined : !isCurrent(fetched);
  return {
    applied,
    attempted,
    fetched,
    fetchedAt: formatTimeIfAny(source?.fetchedAt),
    behind,
    valuesBehind: hasUndeployedValues(flux.object),
  };
}

function fluxDetailsOf(cluster: Cluster, flux: FluxObject): FluxDetails {
  const { ref, object } = flux;
  return {
    isLayer: isLayer(ref),
    isInGraph: isLayer(ref) || isSource(ref),
    suspension: suspensionOf(object),
    revisions: revisionsOf(cluster, flux),
    next: nextAttemptOf(cluster, flux),
    history: historyOf(object),
  };
}

function detailsOf(scene: Scene, object: KubeObject): ObjectDetails {
  const { creationTimestamp, generation = 0 } = object.metadata;
  return {
    createdAt: creationTimestamp,
    facts: factsOf(scene.cluster, object),
    conditions: conditionsOf(object).map(({ changedAt, observedGeneration = generation, ...condition }) => ({
      ...condition,
      changedAt: formatTimeIfAny(changedAt),
      outdated: observedGeneration < generation,
    })),
    waitsFor: waitsFor(scene, refOf(object), object),
    notes: notesOn(scene.cluster, object).map((note) => aimed(note, scene.source?.flags)),
    mayHavePods: mayHavePods(object),
    flux: isFlux(object) ? fluxDetailsOf(scene.cluster, readFlux(object)) : undefined,
  };
}

function whyUnseen(cluster: Cluster, ref: Ref): string {
  if (isSecret(ref)) return "Sluice never reads Secrets, so it cannot tell whether this one exists.";
  const presence = cluster.presenceOf(ref);
  if (presence === "hidden")
    return "You may not list this kind here, so Sluice does not say whether it exists.";
  const kind = cluster.kindOf(ref);
  const { state, reason } = kind ? cluster.statusOf(kind) : { state: "not-included", reason: undefined };
  if (state === "not-installed") return "It does not exist: this kind is not installed in the cluster.";
  if (presence === "absent")
    return state === "stale"
      ? "It did not exist when Sluice last heard from the cluster."
      : "It does not exist.";
  if (state === "syncing") return "Sluice is still listing this kind.";
  if (state === "forbidden") return reason ?? "Sluice's own account may not list this kind.";
  return "Sluice holds nothing of this kind, so it cannot tell whether this one exists.";
}

function eventRows(events: readonly EventNote[]): Page<EventRow> {
  const rows = events.map(({ type, reason, message, count, lastSeen }) => ({
    type,
    reason,
    message,
    count,
    lastSeen: formatTimeIfAny(lastSeen),
  }));
  return pageOf(rows, { offset: 0, limit: MOST_EVENTS });
}

export const objectView = defineView(
  z.object({
    ref: refParam,
    waiters: countParam.default(50).describe("The most objects that wait for this one to give."),
  }),
  (context, { ref: asked, waiters }): ObjectReply => {
    const { cluster } = context;
    const object = cluster.find(asked);
    const ref = object ? refOf(object) : asked;
    const presence = cluster.presenceOf(ref);
    const events = presence === "hidden" ? [] : eventsAbout(cluster, ref);
    const concerns = pageOf(findingsAbout(context, ref), { offset: 0, limit: MOST_FINDINGS });
    return {
      ref,
      presence,
      isUnwatched: presence === "unknown" && !isSecret(ref) && context.source.mode !== "snapshot",
      status: object ? statusOf(object) : { words: whyUnseen(cluster, ref) },
      command: withClusterFlags(kubectl("describe", ref), context.source.flags),
      findings: {
        ...concerns,
        items: concerns.items.map((concern) => {
          const { summary, subject, confidence } = concern.finding;
          return { ...mentionOf(concern), summary, subject, confidence, text: concern.text };
        }),
      },
      events: {
        ...eventRows(events),
        complete: presence !== "hidden" && cluster.isComplete(KINDS.Event, ref.namespace ?? "default"),
      },
      waitedForBy: waitedForBy(context, ref, waiters),
      details: object && detailsOf(context, object),
    };
  },
);

/** What the API server gave the viewer. */
interface Read {
  /** Undefined if there is none. */
  object?: KubeObject;
  /** Undefined if they could not be listed. */
  events?: KubeObject[];
}

export const readObjectView = defineView(
  z.object({ ref: refParam }),
  (context, { ref }, read?: Read): ObjectReply => {
    const held = objectView.answer(context, { ref: refId(ref) });
    if (!read) return held;
    const { object, events } = read;
    if (!object)
      return { ...held, presence: "absent", status: { words: "It does not exist." }, details: undefined };
    const notes = events?.map(readEvent).sort((left, right) => (right.lastSeen ?? 0) - (left.lastSeen ?? 0));
    return {
      ...held,
      ref: refOf(object),
      presence: "present",
      status: statusOf(object),
      events: notes ? { ...eventRows(notes), complete: true } : held.events,
      // Pods, inventories and actions are looked up among the watched objects, which lack this one.
      details: { ...detailsOf(context, object), mayHavePods: false, flux: undefined },
    };
  },
);
