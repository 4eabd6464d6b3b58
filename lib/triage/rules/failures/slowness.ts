import { listAt, numberAt, textAt } from "@/lib/base/fields";
import { HOUR, parseTime } from "@/lib/base/time";
import { conditionOf } from "@/lib/kube/conditions";
import { eventsAbout } from "@/lib/kube/events";
import { createdAt } from "@/lib/kube/times";
import { podsOf } from "@/lib/kube/workloads";
import { isRecent } from "@/lib/store/clock";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refOf } from "@/lib/store/ref";
import type { Scene } from "@/lib/triage/scene";

/** The API server's default for how long Events are kept. */
const EVENTS_KEPT = HOUR;

/** The Pod was there when the wait gave up, and went on to become ready with no error and no restart. */
function startedSlowly(scene: Scene, pod: KubeObject, failedAt: number): boolean {
  const { cluster } = scene;
  const ready = conditionOf(pod, "Ready");
  const containers = listAt(pod, "status", "containerStatuses");
  const wasRunning = containers.every(
    (one) => (parseTime(textAt(one, "state", "running", "startedAt")) ?? Infinity) <= failedAt,
  );
  // Probes fail while anything starts. What else kept a container from running shows only in Events.
  const hadError = eventsAbout(cluster, refOf(pod)).some(
    ({ type, reason }) => type === "Warning" && reason !== "Unhealthy",
  );
  const wasPulling =
    isRecent(scene, EVENTS_KEPT, createdAt(pod)) &&
    eventsAbout(cluster, refOf(pod)).some(({ reason }) => reason === "Pulled");
  return (
    (createdAt(pod) ?? Infinity) < failedAt &&
    ready?.status === "True" &&
    (ready.changedAt ?? 0) >= failedAt &&
    containers.length > 0 &&
    containers.every((one) => !numberAt(one, "restartCount")) &&
    (wasRunning || wasPulling) &&
    !hadError
  );
}

/** Whether more time alone would have let a wait pass. To be ready now does not show that: someone may have fixed it. */
export function wereOnlySlow(scene: Scene, awaited: readonly Ref[], failedAt: number | undefined): boolean {
  const wasSlow = (ref: Ref): boolean => {
    const workload = scene.cluster.find(ref);
    const pods = workload ? podsOf(scene.cluster, workload) : [];
    return failedAt !== undefined && pods.some((pod) => startedSlowly(scene, pod, failedAt));
  };
  return awaited.length > 0 && awaited.every(wasSlow);
}
