import { MINUTE } from "@/lib/base/time";
import { type Controller, fluxControllers, selects } from "@/lib/flux/controllers";
import { failureOf } from "@/lib/flux/failure";
import { FLUX_KINDS } from "@/lib/flux/kinds";
import { LOCKED_RELEASE } from "@/lib/flux/messages";
import { type FluxObject, fluxObjects } from "@/lib/flux/model";
import { latestRelease } from "@/lib/flux/release";
import { conditionOf } from "@/lib/kube/conditions";
import { kubectl } from "@/lib/kube/kubectl";
import { writtenAt } from "@/lib/kube/times";
import { isDown, isShort, wantedReplicas } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import { isRecent } from "@/lib/store/clock";
import { KINDS } from "@/lib/store/kinds";
import { named, refId, refTo } from "@/lib/store/ref";
import { describe, readLogs, scaleUp } from "@/lib/triage/fixes";
import { interruptionOf } from "@/lib/triage/links/interruptions";
import type { Scene } from "@/lib/triage/scene";
import { cause, type Fault, held, notice, passingIf, type Signal, symptom } from "@/lib/triage/signals";
import { unreadyWorkload } from "@/lib/triage/workloads/unready";
import { eachUnsettled } from "@/lib/triage/each-unsettled";

/** An upgrade replaces the one Pod, and the new one must first win the leader's lease. */
const RESTART = 2 * MINUTE;

function isOutOfAction(scene: Scene, { deployment, ref }: Controller): boolean {
  if (isDown(deployment)) return true;
  // Its one Pod may be caught Ready between two crashes.
  return (
    wantedReplicas(deployment) === 1 &&
    !isShort(deployment) &&
    unreadyWorkload(scene, refId(ref)) !== undefined
  );
}

export function objectsOf(cluster: Cluster, kinds: readonly string[]): FluxObject[] {
  const objects = fluxObjects(
    cluster,
    FLUX_KINDS.filter(({ kind }) => kinds.includes(kind)),
  );
  return objects.filter(({ state }) => state !== "suspended" && state !== "static");
}

function downSignals(scene: Scene, controller: Controller): Signal[] {
  const { cluster } = scene;
  const { deployment, kinds, name, ref } = controller;
  const others = fluxControllers(cluster).filter((other) => !isOutOfAction(scene, other));
  const frozen = objectsOf(cluster, kinds).filter(
    ({ object }) => selects(controller, object) && !others.some((other) => selects(other, object)),
  );
  const off = wantedReplicas(deployment) === 0;
  const available = conditionOf(deployment, "Available");
  const since = off
    ? writtenAt(deployment, "spec")
    : available?.status === "False"
      ? available.changedAt
      : undefined;
  const workload = unreadyWorkload(scene, refId(ref));
  const restarting =
    !off && isRecent(scene, RESTART, since) && (!workload || workload.fault.role === "fallback");
  const consequence = `While ${name} is down, no ${name === "source-controller" ? "source" : kinds.join(" or ")} is reconciled, and green ones are stale.`;
  const fault: Fault = symptom("controller-down", {
    subject: ref,
    severity: off && frozen.length === 0 ? "info" : "critical",
    summary: `${named(ref)} ${off ? "is scaled to zero replicas" : "has no ready Pod"}. ${consequence}`,
    consequence,
    evidence: [{ ref, text: off ? "spec.replicas is 0." : (available?.message ?? "No replica is ready.") }],
    fix: [off ? scaleUp(ref) : describe(ref, "Find out why its Pod is not ready.")],
    alsoFix:
      name === "notification-controller"
        ? []
        : [
            {
              text: `Flux may need ${name} to apply that change. If so, make it by hand as well.`,
              command: kubectl("edit", ref),
            },
          ],
    since,
  });
  const text = `Its status is frozen, because ${name} is down.`;
  return [
    passingIf(restarting, fault),
    ...(restarting ? [] : frozen.map((victim) => held(victim.ref, ref, text))),
  ];
}

export function controllersDown(scene: Scene): Signal[] {
  const { cluster } = scene;
  const controllers = fluxControllers(cluster);
  if (controllers.length > 0)
    return controllers.flatMap((controller) =>
      isOutOfAction(scene, controller) ? downSignals(scene, controller) : [],
    );
  if (cluster.statusOf(KINDS.Deployment).state === "syncing") return [];
  if (!cluster.mayList(KINDS.Deployment) || FLUX_KINDS.every((kind) => cluster.count(kind) === 0)) return [];
  return [
    notice("controllers-unknown", {
      subject: refTo(KINDS.Deployment, undefined, "kustomize-controller"),
      summary:
        "No Deployment of a Flux controller is among the objects read, so it is unknown whether they run, and with which flags. They may run elsewhere.",
      evidence: [],
      fix: [{ text: "Check on them by hand. For a snapshot, include Deployments.", command: "flux check" }],
    }),
  ];
}

/** A controller that keeps dying will lock releases again. One restart is only evidence in the finding of the release. */
export const locksByCrashes = eachUnsettled(({ cluster }, release) => {
  const isLocked =
    LOCKED_RELEASE.test(failureOf(cluster, release)?.message ?? "") ||
    latestRelease(release).status?.startsWith("pending-");
  const found = isLocked ? interruptionOf(cluster, release) : undefined;
  if (!found?.crash.isRepeated) return [];
  const { controller, crash, began } = found;
  const { ref: subject, name } = controller;
  const fault = cause(crash.isOutOfMemory ? "out-of-memory" : "crash-loop", {
    subject,
    confidence: "likely",
    summary: `${named(subject)} ${crash.isOutOfMemory ? "runs out of memory (OOMKilled)" : "crashes"} in the middle of Helm operations, which leaves releases locked and pending.`,
    evidence: [{ ref: crash.pod, text: crash.said }],
    fix: [
      crash.isOutOfMemory
        ? { text: `Raise the memory limit of ${name}, in Git too.`, command: kubectl("edit", subject) }
        : readLogs(crash.pod, "Read why it crashed.", "--previous"),
    ],
    log: { pod: crash.pod, previous: true },
    since: began,
  });
  return [
    fault,
    held(release.ref, subject, `Its Helm release is locked, and ${name} has died since the operation began.`),
  ];
});
