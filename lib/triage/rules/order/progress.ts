import { NOTHING } from "@/lib/base/collections";
import { listAt } from "@/lib/base/fields";
import { isWithin, latest, MINUTE, parseDuration } from "@/lib/base/time";
import {
  type Controller,
  controllerNameFor,
  controllerOf,
  fluxControllers,
  selects,
} from "@/lib/flux/controllers";
import { failureOf } from "@/lib/flux/failure";
import { runsOf } from "@/lib/flux/history";
import { FLUX_KINDS, isLayer } from "@/lib/flux/kinds";
import { unhealthyObjects } from "@/lib/flux/messages";
import { findFlux, type FluxObject, fluxObjects } from "@/lib/flux/model";
import { isBehindSource, isCheckingHealth, upstreamOf } from "@/lib/flux/progress";
import { latestRelease } from "@/lib/flux/release";
import { hasFinishedSpec } from "@/lib/flux/state";
import { conditionOf, conditionsOf } from "@/lib/kube/conditions";
import { eventsAbout } from "@/lib/kube/events";
import { createdAt, writtenAt } from "@/lib/kube/times";
import { isDown } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import { isRecent } from "@/lib/store/clock";
import { derived } from "@/lib/store/derived";
import { named, refId, sameRef } from "@/lib/store/ref";
import { endRunningCheck, waitingRevisionInWords } from "@/lib/triage/check-in-the-way";
import { eachUnsettled } from "@/lib/triage/each-unsettled";
import type { FixStep } from "@/lib/triage/finding";
import { controllerLogs, fixFor, helmStep, readLogs, retry, rollout } from "@/lib/triage/fixes";
import { heldByChecked } from "@/lib/triage/links/health-checks";
import { interruptionEvidence } from "@/lib/triage/links/interruptions";
import { A_MOMENT, PATIENCE } from "@/lib/triage/patience";
import type { Scene } from "@/lib/triage/scene";
import {
  cause,
  fallback,
  type Fault,
  held,
  onlyIfBlocking,
  passingIf,
  type Signal,
} from "@/lib/triage/signals";
import { summarize } from "@/lib/triage/summarize";

/** Fetching, building and applying come before the timed wait. */
const SLACK = 2 * MINUTE;

function allowance(flux: FluxObject, doing: string): number {
  // An install or upgrade may have a timeout of its own, and Helm grants it to each hook and to the wait in turn.
  const stated = parseDuration(/timeout of (\w+(?:\.\w+)?)/.exec(doing)?.[1]) ?? flux.timeout;
  return Math.max(PATIENCE, (flux.ref.kind === "HelmRelease" ? 2 : 1) * stated + SLACK);
}

/** An object is with one worker at a time, so no request gets past a pass that never returns. */
const ifWorkerHangs = ({ ref }: FluxObject): FixStep => ({
  text: `If that request is never handled, a worker hangs on it: restart ${controllerNameFor(ref.kind)}.`,
});

function overran({ cluster }: Scene, flux: FluxObject, doing: string, since: number | undefined): Fault {
  const common = { subject: flux.ref, since, evidence: [{ ref: flux.ref, text: doing }] };
  const { status = "", deployedAt } = latestRelease(flux);
  const released = conditionOf(flux.object, "Released");
  // A first install has no Released condition yet, and then only its history shows that it ended.
  const succeededAt = released ? (released.status === "True" ? released.changedAt : undefined) : deployedAt;
  const hasEnded = (succeededAt ?? 0) >= (since ?? Infinity);
  // A pass that began later, with nothing for Helm to do, can leave Ready unknown too.
  const hasNothingToDo =
    released?.status === "True" &&
    released.observedGeneration === flux.object.metadata.generation &&
    !doing.startsWith("Running");
  if (status === "deployed" && (hasEnded || hasNothingToDo))
    return (hasEnded ? cause : fallback)("helm-status-stale", {
      ...common,
      confidence: hasEnded ? "established" : "likely",
      summary: `The Ready condition of ${named(flux.ref)} is stale: it says that work is still in progress, but the release succeeded and is deployed.`,
      evidence: [
        ...common.evidence,
        { ref: flux.ref, text: released?.message ?? "Its history has the release as deployed." },
      ],
      fix: [
        ...fixFor(
          { action: "reconcile", ref: flux.ref, force: true },
          "Force a reconcile, which runs one Helm upgrade and writes the status anew.",
        ),
        ...(hasEnded ? [] : [ifWorkerHangs(flux)]),
      ],
    });
  if (status.startsWith("pending-"))
    return fallback("helm-release-locked", {
      ...common,
      confidence: "likely",
      evidence: [...common.evidence, ...interruptionEvidence(cluster, flux)],
      summary: `${named(flux.ref)} is locked: its Helm release has been ${status} for longer than its timeout, as after an interrupted operation.`,
      fix: [...retry(flux), helmStep(flux, "rollback", "If it stays pending, roll it back.")],
    });
  if (flux.ready?.reason === "HealthCheckCanceled")
    return fallback("reconcile-hung", {
      ...common,
      confidence: "likely",
      summary: `The health check of ${named(flux.ref)} was cancelled for a new reconcile, which has not begun.`,
      evidence: [{ ref: flux.ref, text: flux.ready.message }],
      fix: retry(flux),
    });
  return fallback("reconcile-hung", {
    ...common,
    summary: `${named(flux.ref)} has been in progress for longer than its timeout allows: ${summarize(doing)}.`,
    fix: [controllerLogs(cluster, flux), ...retry(flux), ifWorkerHangs(flux)],
  });
}

/** Before Flux 2.7 there is no history. A revision that nothing delayed and that is still being checked has failed before. */
function unrecordedRetries(scene: Scene, flux: FluxObject, allowed: number): number | undefined {
  const { cluster } = scene;
  const { object, dependsOn, revision } = flux;
  const undelayed =
    object.kind === "Kustomization" &&
    dependsOn.length === 0 &&
    hasFinishedSpec(object) &&
    revision !== undefined;
  if (!undelayed || runsOf(flux).length > 0 || !isCheckingHealth(flux) || !isBehindSource(cluster, flux))
    return undefined;
  const arrived = upstreamOf(cluster, flux)?.fetchedAt;
  return isRecent(scene, 2 * allowed, arrived) ? undefined : arrived;
}

function inProgress(scene: Scene, flux: FluxObject): Signal[] {
  const reconciling = conditionOf(flux.object, "Reconciling");
  const doing = reconciling?.message || flux.ready?.message || "Reconciliation in progress";
  const since = latest([
    flux.ready?.changedAt,
    reconciling?.changedAt,
    conditionOf(flux.object, "Healthy")?.changedAt,
  ]);
  const holds = isCheckingHealth(flux) ? heldByChecked(scene, flux, undefined, doing) : [];
  // With source-controller down, the download is retried for minutes before anything fails.
  if (flux.source && doing.startsWith("Fetching") && !isRecent(scene, A_MOMENT, since))
    holds.push(held(flux.ref, flux.source, doing));
  if (since !== undefined && !isRecent(scene, allowance(flux, doing), since))
    return [overran(scene, flux, doing, since), ...holds];
  const retryingSince = unrecordedRetries(scene, flux, allowance(flux, doing));
  if (retryingSince !== undefined) return [overran(scene, flux, doing, retryingSince), ...holds];
  const isNews =
    isLayer(flux.ref) &&
    (flux.revision === undefined ||
      isBehindSource(scene.cluster, flux) === true ||
      flux.ref.kind === "HelmRelease");
  const waiting = waitingRevisionInWords(scene, flux);
  const ending = waiting ? endRunningCheck(scene, flux) : [];
  const nothing = waiting
    ? "Wait: the new revision is applied once that check has ended."
    : "Nothing to do. Whatever waits for it goes on by itself.";
  const fault: Fault = passingIf(
    true,
    onlyIfBlocking(
      fallback("rolling-out", {
        subject: flux.ref,
        summary: waiting ?? `${named(flux.ref)} is rolling out, within its timeout.`,
        consequence: waiting,
        evidence: [{ ref: flux.ref, text: doing }],
        fix: ending.length > 0 ? ending : [{ text: nothing }],
        since,
      }),
      !isNews,
    ),
  );
  // On its way to the next check it is still held by what failed the last one, or severity would dip meanwhile.
  const isBetweenChecks = !isCheckingHealth(flux) && runsOf(flux)[0]?.outcome === "HealthCheckFailed";
  return [fault, ...holds, ...(isBetweenChecks ? heldByChecked(scene, flux, undefined, doing) : [])];
}

function hintFor(cluster: Cluster, { chart, object, ref }: FluxObject): string {
  const controllers = fluxControllers(cluster);
  if (controllers.length > 0 && !controllers.some(({ kinds }) => kinds.includes(ref.kind)))
    return ` No ${controllerNameFor(ref.kind)} was found, although other Flux controllers were.`;
  return chart && chart.namespace !== ref.namespace && !controllerOf(cluster, object)
    ? " Its chart source is in another namespace: if cross-namespace references are off, helm-controller refuses that in silence."
    : "";
}

/** When a controller last wrote a condition or an Event about any of its objects. */
const lastActive = derived((cluster: Cluster, controller: Controller) =>
  latest(
    fluxObjects(
      cluster,
      FLUX_KINDS.filter(({ kind }) => controller.kinds.includes(kind)),
    )
      .filter(({ object }) => selects(controller, object))
      .flatMap(({ object, ref }) => [
        ...conditionsOf(object).map(({ changedAt }) => changedAt),
        eventsAbout(cluster, ref)[0]?.lastSeen,
      ]),
  ),
);

/** The object's controller, if that has a ready Pod and has done nothing since the object was written. */
function idleController(
  cluster: Cluster,
  flux: FluxObject,
  since: number | undefined,
): Controller | undefined {
  const controller = controllerOf(cluster, flux.object);
  if (!controller || isDown(controller.deployment) || since === undefined) return undefined;
  return (lastActive(cluster, controller) ?? 0) < since ? controller : undefined;
}

function notPickedUp({ cluster, now }: Scene, flux: FluxObject): Signal[] {
  const isNew = flux.state === "unknown";
  const since = writtenAt(flux.object, "spec") ?? (isNew ? createdAt(flux.object) : undefined);
  // An edit may be undated. But a Kustomization passes every interval, and would have seen it by now.
  const overslept =
    flux.ref.kind === "Kustomization" &&
    !isWithin(2 * (flux.interval ?? Infinity) + PATIENCE, flux.ready?.changedAt ?? now, now);
  const parent = findFlux(cluster, flux.parent);
  const check = parent && failureOf(cluster, parent);
  const hasFailedCheck =
    check?.reason === "HealthCheckFailed" &&
    unhealthyObjects(check.message).some(({ ref }) => sameRef(ref, flux.ref));
  const young = since === undefined ? !overslept : isWithin(hasFailedCheck ? A_MOMENT : PATIENCE, since, now);
  const idle = young ? undefined : idleController(cluster, flux, since);
  const hint = idle
    ? ` ${idle.name} has a ready Pod, but shows no work on any object since.`
    : hintFor(cluster, flux);
  const fault: Fault = fallback("not-reconciled", {
    subject: flux.ref,
    confidence: idle && "likely",
    summary: `No controller has ${isNew ? "ever reconciled" : "picked up the latest spec of"} ${named(flux.ref)}.${hint}`,
    evidence: [
      {
        ref: flux.ref,
        text: isNew
          ? "It has no Ready condition."
          : `Its status is that of an older generation than ${flux.object.metadata.generation}.`,
      },
    ],
    fix: idle
      ? [
          readLogs(
            idle.ref,
            "Read its log. Look for a leader lease that it does not get, or a kind that it cannot list.",
          ),
          rollout("restart", idle.ref, `If the log shows no cause, restart ${idle.name}.`),
        ]
      : [controllerLogs(cluster, flux), ...retry(flux)],
    since,
    shared: idle ? { key: refId(idle.ref), subject: idle.ref } : { key: flux.ref.kind },
  });
  return [passingIf(young, fault)];
}

/** Whatever is neither ready, failing nor waiting: on its way, or left standing. */
export const progress = eachUnsettled((scene, flux) => {
  if (!["progressing", "unknown", "failed"].includes(flux.state) || failureOf(scene.cluster, flux))
    return NOTHING;
  const busy = flux.ready?.status !== "True" && listAt(flux.object, "status", "conditions").length > 0;
  const working = busy || conditionOf(flux.object, "Reconciling")?.status === "True";
  return working ? inProgress(scene, flux) : notPickedUp(scene, flux);
});
