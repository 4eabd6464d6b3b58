import { listAt, textAt } from "@/lib/base/fields";
import { earliest, latest, parseTime } from "@/lib/base/time";
import { conditionsOf } from "@/lib/kube/conditions";
import { type EventNote, eventsAbout } from "@/lib/kube/events";
import { createdAt, writtenAt } from "@/lib/kube/times";
import type { Cluster } from "@/lib/store/cluster";
import { index } from "@/lib/store/indexes";
import { KINDS } from "@/lib/store/kinds";
import { refId } from "@/lib/store/ref";
import { isSource } from "./kinds";
import { findFlux, type FluxObject, readFlux } from "./model";
import { failedAttempts } from "./release";
import { sameRevision } from "./revision";
import { hasFinishedSpec } from "./state";

/** One entry of a Kustomization's history: a run of passes with the same manifests and outcome. */
export interface Run {
  outcome: string;
  failed: boolean;
  first?: number;
  last?: number;
  revision?: string;
  originRevision?: string;
  /** Of the manifests. */
  digest?: string;
}

/** Newest first. Empty before Flux 2.7, and a failed fetch, build or dependency adds none. */
export function runsOf({ object }: FluxObject): Run[] {
  return listAt(object, "status", "history").flatMap((entry) => {
    const outcome = textAt(entry, "lastReconciledStatus");
    if (!outcome) return [];
    return {
      outcome,
      failed: !outcome.endsWith("Succeeded"),
      first: parseTime(textAt(entry, "firstReconciled")),
      last: parseTime(textAt(entry, "lastReconciled")),
      revision: textAt(entry, "metadata", "revision"),
      originRevision: textAt(entry, "metadata", "originRevision"),
      digest: textAt(entry, "digest"),
    };
  });
}

const SUCCESS =
  /^(?:(?:Reconciliation|Install|Upgrade|Test|GitOperation|Chart\w+)?Succeeded|NewArtifact|ArtifactUpToDate)$/;

function lastSuccess(flux: FluxObject, events: readonly EventNote[]): number | undefined {
  return latest([
    ...runsOf(flux).map((run) => (run.failed ? undefined : run.last)),
    ...events.map((event) =>
      event.type === "Normal" && SUCCESS.test(event.reason) ? event.lastSeen : undefined,
    ),
    flux.fetchedAt,
  ]);
}

/** The Warning Events that no later success has overtaken, newest first. */
export function standingWarnings(cluster: Cluster, flux: FluxObject): EventNote[] {
  const events = eventsAbout(cluster, flux.ref);
  const floor = latest([lastSuccess(flux, events), createdAt(flux.object)]) ?? 0;
  return events.filter((event) => event.type === "Warning" && (event.lastSeen ?? 0) >= floor);
}

const BAD_WHEN_TRUE = /^(?:Stalled|\w+Failed|IncludeUnavailable)$/;
const BAD_WHEN_FALSE = /^(?:Ready|Released|TestSuccess|Healthy|SourceVerified)$/;

/** A Kustomization that waits for nothing tries a new revision or spec at once. If it never applied, every pass since has failed. */
function unappliedSince(
  cluster: Cluster,
  { dependsOn, object, revision, source }: FluxObject,
): number | undefined {
  const upstream = object.kind === "Kustomization" && dependsOn.length === 0 && findFlux(cluster, source);
  if (!upstream || upstream.fetchedAt === undefined || sameRevision(upstream.revision, revision))
    return undefined;
  const isOldSpec = object.metadata.generation === 1 || hasFinishedSpec(object);
  const specAt = writtenAt(object, "spec") ?? (isOldSpec ? createdAt(object) : undefined);
  return specAt === undefined ? undefined : Math.max(upstream.fetchedAt, specAt);
}

/** A release's history holds each attempt since its last good version, as far back as Helm keeps them. */
function firstFailedRelease({ object, revision }: FluxObject): number | undefined {
  if (object.kind !== "HelmRelease" || failedAttempts(readFlux(object)) === 0) return undefined;
  if (revision === undefined && object.metadata.generation === 1) return createdAt(object);
  const isAttempted = (entry: unknown): boolean =>
    textAt(entry, "chartVersion") === textAt(object, "status", "lastAttemptedRevision") &&
    textAt(entry, "configDigest") === textAt(object, "status", "lastAttemptedConfigDigest");
  return earliest(
    listAt(object, "status", "history")
      .filter((entry) => textAt(entry, "status") === "failed" && isAttempted(entry))
      .map((entry) => parseTime(textAt(entry, "lastDeployed"))),
  );
}

const sourcesOnceRead = index(
  [KINDS.Kustomization, KINDS.HelmRelease],
  (object) => {
    const { chart, revision, source } = readFlux(object);
    const read = chart ?? source;
    return read && revision !== undefined ? [refId(read)] : [];
  },
  (id) => [id],
);

/** A source loses its artifact when source-controller restarts. Its readers still show that it had one. */
const hasBeenRead = (cluster: Cluster, { ref }: FluxObject): boolean =>
  sourcesOnceRead.at(cluster, refId(ref)).length > 0;

/** When a failure began. Ready's own time moves with every retry, so history and Events are asked as well. */
export function failingSince(cluster: Cluster, flux: FluxObject): number | undefined {
  if (flux.state === "waiting") return flux.ready?.changedAt;
  const events = eventsAbout(cluster, flux.ref);
  const success = lastSuccess(flux, events) ?? 0;
  const conditions = conditionsOf(flux.object).filter(({ type, status }) =>
    status === "True" ? BAD_WHEN_TRUE.test(type) : status === "False" && BAD_WHEN_FALSE.test(type),
  );
  const runs = runsOf(flux).filter((run) => run.failed && (run.last ?? 0) >= success);
  const reasons = new Set([...conditions.map(({ reason }) => reason), ...runs.map((run) => run.outcome)]);
  // In the middle of a retry no condition has the reason, and the last Warning does.
  if (flux.ready?.status === "Unknown") reasons.add(standingWarnings(cluster, flux)[0]?.reason ?? "");
  const warnings = events.filter(
    (event) => event.type === "Warning" && reasons.has(event.reason) && (event.lastSeen ?? 0) >= success,
  );
  // Runs and Events are merged with earlier ones like them, so they may begin before the last success.
  const repeated = earliest([...runs.map((run) => run.first), ...warnings.map((event) => event.firstSeen)]);
  const neverWorked =
    isSource(flux.ref) &&
    flux.revision === undefined &&
    flux.object.metadata.generation === 1 &&
    !hasBeenRead(cluster, flux);
  return earliest([
    repeated === undefined ? unappliedSince(cluster, flux) : Math.max(repeated, success),
    ...conditions.map(({ changedAt }) => changedAt),
    neverWorked ? createdAt(flux.object) : undefined,
    firstFailedRelease(flux),
  ]);
}
