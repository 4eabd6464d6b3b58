import { NOTHING } from "@/lib/base/collections";
import { type Condition, conditionOf, conditionsOf } from "@/lib/kube/conditions";
import { writtenAt } from "@/lib/kube/times";
import type { Cluster } from "@/lib/store/cluster";
import { derivedEach } from "@/lib/store/each";
import { index } from "@/lib/store/indexes";
import { runsOf, standingWarnings } from "./history";
import { FLUX_KINDS, isFluxOperator } from "./kinds";
import { isFailedWait } from "./messages";
import { findFlux, type FluxObject, readFlux } from "./model";
import { failedAttempts, hasGivenUp } from "./release";
import { sameRevision } from "./revision";

/** Why an object fails, from wherever Flux has put it. */
export interface Failure {
  reason: string;
  /** Empty when only the history shows the failure. */
  message: string;
}

const FETCH_FAULT = /^(?:FetchFailed|StorageOperationFailed|BuildFailed|IncludeUnavailable)$/;
const NOT_A_FAILURE = /^(?:HealthCheckCanceled|Progressing|NewRevision|NewChart)$/;
const AFTERMATH = /^(?:Rollback|Uninstall|RetriesExceeded|MissingRollbackTarget)/;

function releaseFailure(cluster: Cluster, release: FluxObject): Failure | undefined {
  const failed = ["TestSuccess", "Released"]
    .map((type) => conditionOf(release.object, type))
    .filter((condition) => condition?.status === "False" && !AFTERMATH.test(condition.reason));
  return failed.at(-1) ?? standingWarnings(cluster, release).flatMap(failedAction)[0];
}

/** Before v2beta2 the reason of every Warning is `error`. */
function failedAction({ reason, message }: Failure): Failure[] {
  if (/^(?:Install|Upgrade|Test)Failed$/.test(reason)) return [{ reason, message }];
  const [, initial, rest] =
    /^(?:reconciliation failed: )?Helm ([iut])(nstall|pgrade|est) failed/.exec(message) ?? [];
  return initial ? [{ reason: `${initial.toUpperCase()}${rest}Failed`, message }] : [];
}

/** A condition may name only the step that failed, while the Event goes on to say why. */
function withCauseFromEvent(cluster: Cluster, flux: FluxObject, said: Failure): Failure {
  if (!said.message || said.message.includes(": ")) return said;
  const start = `${said.message}: `;
  const fuller = standingWarnings(cluster, flux).find(({ message }) => message.includes(start))?.message;
  return fuller ? { reason: said.reason, message: fuller.slice(fuller.indexOf(start)) } : said;
}

/** After a rollback Ready speaks of the rollback, and before v2beta2 only of spent retries. The cause is in Released. */
function reportedFailure(cluster: Cluster, flux: FluxObject, said: Condition): Failure {
  if (isFluxOperator(flux.ref)) return inFluxTerms(said);
  const hidesCause = AFTERMATH.test(said.reason) || hasGivenUp(flux);
  const cause = flux.ref.kind === "HelmRelease" && hidesCause && releaseFailure(cluster, flux);
  return cause && flux.state !== "deleting" ? cause : withCauseFromEvent(cluster, flux, said);
}

/** Every pass of a Kustomization goes through Ready=Unknown, so one that fails each time often looks merely busy. */
function retriedFailure(cluster: Cluster, layer: FluxObject): Failure | undefined {
  const [last, before] = runsOf(layer);
  const [warning] = standingWarnings(cluster, layer);
  if (last?.failed) {
    const sameInput = last.revision === undefined || sameRevision(last.revision, layer.attemptedRevision);
    if (!sameInput && !before?.failed) return undefined;
    return { reason: last.outcome, message: warning?.reason === last.outcome ? warning.message : "" };
  }
  const source = findFlux(cluster, layer.source);
  const neverApplied = !sameRevision(layer.revision, layer.attemptedRevision);
  const warnedAt = warning?.lastSeen ?? 0;
  // A pass can fail on a revision that it once applied, as when its key is deleted. That adds no history.
  const isLastPass =
    warnedAt >=
    Math.max(
      writtenAt(layer.object, "spec") ?? 0,
      (layer.ready?.changedAt ?? Infinity) - 2 * (layer.retryInterval ?? 0) - layer.timeout,
    );
  // A newer revision in the source changes nothing until the layer takes it up.
  const isSameInput =
    warnedAt > (source?.fetchedAt ?? Infinity) ||
    (source?.revision !== undefined &&
      !sameRevision(source.revision, layer.attemptedRevision) &&
      sameRevision(warning?.revision ?? layer.attemptedRevision, layer.attemptedRevision));
  return (neverApplied || isLastPass) && isSameInput ? warning : undefined;
}

/** Flux Operator's retries go through Ready=Unknown too, and one that waits for health stays there until its timeout. */
function retriedByOperator(cluster: Cluster, flux: FluxObject): Failure | undefined {
  const [last] = runsOf(flux);
  const warning = standingWarnings(cluster, flux).find(({ reason }) => reason === "ReconciliationFailed");
  const failedAt = last ? (last.failed ? last.last : undefined) : warning?.lastSeen;
  if (failedAt === undefined || (writtenAt(flux.object, "spec") ?? 0) > failedAt) return undefined;
  // A build fails at once, so a pass that is still running has got past it.
  if (last?.outcome === "BuildFailed") return undefined;
  return { reason: "ReconciliationFailed", message: warning?.message ?? "" };
}

/** In kustomize-controller's terms, so that one explanation serves both. */
function inFluxTerms(failure: Failure): Failure {
  if (isFailedWait(failure.message)) return { reason: "HealthCheckFailed", message: failure.message };
  const isPrune = failure.message.startsWith("reconciliation failed: delete failed");
  return isPrune ? { reason: "PruneFailed", message: failure.message } : failure;
}

/** Waiting for a dependency or a chart is no failure, and neither is the frozen status of a suspended object. */
export function failureOf(cluster: Cluster, flux: FluxObject): Failure | undefined {
  const { object, ready, state } = flux;
  if (state === "ready" || state === "static" || state === "suspended" || state === "waiting")
    return undefined;
  const stalled = conditionOf(object, "Stalled");
  if (ready?.status === "False" && !NOT_A_FAILURE.test(ready.reason))
    return reportedFailure(cluster, flux, ready);
  if (stalled?.status === "True") return reportedFailure(cluster, flux, stalled);
  if (ready?.status === "True") return undefined;
  if (object.kind === "Kustomization") return retriedFailure(cluster, flux);
  if (isFluxOperator(object)) {
    const retried = retriedByOperator(cluster, flux);
    return retried && inFluxTerms(retried);
  }
  if (object.kind === "HelmRelease")
    return failedAttempts(flux) > 0 ? releaseFailure(cluster, flux) : undefined;
  return conditionsOf(object).find(({ type, status }) =>
    status === "True" ? FETCH_FAULT.test(type) : status === "False" && type === "SourceVerified",
  );
}

/** Every Flux object that is not plainly Ready. On a working cluster they are few. */
export const unsettledObjects = index(FLUX_KINDS, (object) => {
  const flux = readFlux(object);
  return flux.state === "ready" || flux.state === "static" ? NOTHING : [flux];
}).all;

export interface Failing extends FluxObject {
  failure: Failure;
}

export const failingObjects = derivedEach(unsettledObjects, (cluster: Cluster, flux): readonly Failing[] => {
  const failure = failureOf(cluster, flux);
  return failure ? [{ failure, ...flux }] : NOTHING;
});

/** It failed in the cluster that it applies to, not while it fetched or built. */
export const reachedItsTarget = ({ failure }: Failing): boolean =>
  /^(?:HealthCheck|Reconciliation|Prune|Install|Upgrade|Test|Rollback|Uninstall)Failed$/.test(failure.reason);
