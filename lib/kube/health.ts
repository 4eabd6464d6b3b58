import { listAt, numberAt, textAt } from "@/lib/base/fields";
import { count } from "@/lib/base/words";
import { derived } from "@/lib/store/derived";
import { kindOf, KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { conditionOf, conditionsOf } from "./conditions";

// kstatus, the test behind Flux's health checks and Helm 4's wait: fluxcd/cli-utils, pkg/kstatus/status.

export interface Health {
  status: "Current" | "InProgress" | "Failed" | "Terminating" | "Unknown";
  /** Why it is not Current, as a clause. */
  why?: string;
}

const CURRENT: Health = { status: "Current" };
const inProgress = (why: string): Health => ({ status: "InProgress", why });
const failed = (why: string): Health => ({ status: "Failed", why });

const countOf = (object: KubeObject, field: string): number => numberAt(object, "status", field) ?? 0;

/** The first of the counts that is below what is wanted. */
function shortOf(object: KubeObject, wanted: number, counts: Record<string, string>): Health | undefined {
  const [field, word] = Object.entries(counts).find(([name]) => countOf(object, name) < wanted) ?? [];
  return field ? inProgress(`${countOf(object, field)} of ${wanted} Pods ${word}`) : undefined;
}

function surplusOf(object: KubeObject, wanted: number): Health | undefined {
  const extra = countOf(object, "replicas") - wanted;
  if (extra <= 0) return undefined;
  const toGo = `${count(extra, "old Pod")} still to go`;
  // An old Pod stays because a new one is not ready, so its count alone would blame the wrong Pod.
  const unready = countOf(object, "replicas") - countOf(object, "readyReplicas");
  return inProgress(unready > 0 ? `${count(unready, "Pod")} not ready, and ${toGo}` : toGo);
}

const specReplicas = (object: KubeObject): number => numberAt(object, "spec", "replicas") ?? 1;

function ofDeployment(object: KubeObject): Health {
  const progressing = conditionOf(object, "Progressing");
  if (progressing?.reason === "ProgressDeadlineExceeded") return failed("its progress deadline has passed");
  const wanted = specReplicas(object);
  const hasDeadline = (numberAt(object, "spec", "progressDeadlineSeconds") ?? Infinity) < 2 ** 31 - 1;
  const isRolledOut =
    !hasDeadline || (progressing?.status === "True" && progressing.reason === "NewReplicaSetAvailable");
  return (
    shortOf(object, wanted, { replicas: "exist", updatedReplicas: "are up to date" }) ??
    surplusOf(object, wanted) ??
    shortOf(object, wanted, { availableReplicas: "are available", readyReplicas: "are ready" }) ??
    (isRolledOut && conditionOf(object, "Available")?.status === "True"
      ? CURRENT
      : inProgress(progressing?.message || "its rollout is not complete"))
  );
}

function ofStatefulSet(object: KubeObject): Health {
  if (textAt(object, "spec", "updateStrategy", "type") === "OnDelete") return CURRENT;
  const wanted = specReplicas(object);
  const short =
    shortOf(object, wanted, { replicas: "exist", readyReplicas: "are ready" }) ?? surplusOf(object, wanted);
  if (short) return short;
  const partition = numberAt(object, "spec", "updateStrategy", "rollingUpdate", "partition");
  if (partition !== undefined)
    return shortOf(object, wanted - partition, { updatedReplicas: "are up to date" }) ?? CURRENT;
  const isUpdated =
    textAt(object, "status", "currentRevision") === textAt(object, "status", "updateRevision");
  return (
    shortOf(object, wanted, { currentReplicas: "are up to date" }) ??
    (isUpdated ? CURRENT : inProgress("its Pods are of an older revision"))
  );
}

function ofDaemonSet(object: KubeObject): Health {
  const wanted = numberAt(object, "status", "desiredNumberScheduled");
  if (wanted === undefined || numberAt(object, "status", "observedGeneration") === undefined)
    return inProgress("it has no status");
  const counts = {
    currentNumberScheduled: "exist",
    updatedNumberScheduled: "are up to date",
    numberAvailable: "are available",
    numberReady: "are ready",
  };
  return shortOf(object, wanted, counts) ?? CURRENT;
}

/** Flux waits for a Job to complete, where plain kstatus is content once it has started. */
function ofJob(object: KubeObject): Health {
  const failure = conditionOf(object, "Failed");
  if (failure?.status === "True") return failed(failure.message || "it has failed");
  return conditionOf(object, "Complete")?.status === "True" ? CURRENT : inProgress("it has not completed");
}

function ofPod(object: KubeObject): Health {
  const phase = textAt(object, "status", "phase");
  if (phase === "Succeeded" || phase === "Failed" || conditionOf(object, "Ready")?.status === "True")
    return CURRENT;
  const isLooping = listAt(object, "status", "containerStatuses").some(
    (status) => textAt(status, "state", "waiting", "reason") === "CrashLoopBackOff",
  );
  if (phase === "Running" && isLooping) return failed("a container is in CrashLoopBackOff");
  return conditionOf(object, "PodScheduled")?.reason === "Unschedulable"
    ? failed("it cannot be scheduled")
    : inProgress("it is not ready");
}

function ofDefinition(object: KubeObject): Health {
  const refusal = ["NamesAccepted", "Established"]
    .map((type) => conditionOf(object, type))
    .find((one) => one?.status === "False" && one.reason !== "Installing");
  if (refusal) return failed(refusal.message);
  return conditionOf(object, "Established")?.status === "True"
    ? CURRENT
    : inProgress("it is being installed");
}

const BY_KIND = new Map<string, (object: KubeObject) => Health>([
  [KINDS.Deployment.id, ofDeployment],
  [KINDS.StatefulSet.id, ofStatefulSet],
  [KINDS.DaemonSet.id, ofDaemonSet],
  [KINDS.Job.id, ofJob],
  [KINDS.Pod.id, ofPod],
  [KINDS.CustomResourceDefinition.id, ofDefinition],
  [
    KINDS.PersistentVolumeClaim.id,
    (claim) => (textAt(claim, "status", "phase") === "Bound" ? CURRENT : inProgress("it is not bound")),
  ],
]);

/** Whether its controller has yet to see the latest spec. */
export function isUnobserved(object: KubeObject): boolean {
  const [observed, generation] = [
    numberAt(object, "status", "observedGeneration"),
    object.metadata.generation,
  ];
  return observed !== undefined && generation !== undefined && observed !== generation;
}

export const healthOf = derived((object: KubeObject): Health => {
  if (object.metadata.deletionTimestamp) return { status: "Terminating", why: "it is being deleted" };
  if (textAt(object, "status", "observedGeneration") !== undefined)
    return { status: "Unknown", why: "its status.observedGeneration is a string, which kstatus cannot read" };
  if (isUnobserved(object)) return inProgress("its controller has not seen its latest spec");
  const abnormal = conditionsOf(object).find(
    ({ type, status }) => status === "True" && /^(?:Reconciling|Stalled)$/.test(type),
  );
  if (abnormal) return (abnormal.type === "Stalled" ? failed : inProgress)(abnormal.message || abnormal.type);
  const ofKind = BY_KIND.get(kindOf(object).id);
  if (ofKind) return ofKind(object);
  const ready = conditionOf(object, "Ready");
  return ready && ready.status !== "True" ? inProgress(ready.message || `Ready is ${ready.status}`) : CURRENT;
});
