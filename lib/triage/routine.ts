import { isEqual, textAt } from "@/lib/base/fields";
import { isFlux } from "@/lib/flux/kinds";
import { stateOf } from "@/lib/flux/state";
import { nodeProblemOf } from "@/lib/kube/nodes";
import { problemOf } from "@/lib/kube/pods";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import type { Change } from "@/lib/store/store";

const isWell = (object: KubeObject): boolean => ["ready", "progressing"].includes(stateOf(object));

const isOrdinaryPod = (pod: KubeObject): boolean => (problemOf(pod)?.type ?? "starting") === "starting";

/** What a healthy cluster writes all day. It seldom begins or ends trouble, so a busy server may show it later. */
export function isRoutine(change: Change): boolean {
  if (change.type === "quiet") return change.kind.id === KINDS.Event.id;
  // A Pod's own status says that it is in trouble. Its Warnings only add why, and probes send them all day.
  if (change.kind.id === KINDS.Event.id)
    return (
      change.type === "delete" ||
      textAt(change.object, "type") !== "Warning" ||
      textAt(change.object, "regarding", "kind") === "Pod"
    );
  if (change.kind.id === KINDS.Pod.id)
    return isOrdinaryPod(change.object) && (change.type !== "update" || isOrdinaryPod(change.previous));
  if (change.type !== "update") return false;
  if (change.kind.id === KINDS.Lease.id) return true;
  const { object, previous } = change;
  // A kubelet's heartbeat, and an autoscaler's latest measurement.
  if (change.kind.id === KINDS.Node.id) return nodeProblemOf(object)?.sign === nodeProblemOf(previous)?.sign;
  if (change.kind.id === KINDS.HorizontalPodAutoscaler.id) return isEqual(object.spec, previous.spec);
  const isSameSpec = object.metadata.generation === previous.metadata.generation;
  return isFlux(object) && isSameSpec && isWell(object) && isWell(previous);
}
