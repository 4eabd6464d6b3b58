import { isEqual, textAt } from "@/lib/base/fields";
import { earliest } from "@/lib/base/time";
import { compareText } from "@/lib/base/words";
import { parentOf } from "@/lib/flux/links";
import { findFlux } from "@/lib/flux/model";
import { blockingClaim } from "@/lib/kube/claims";
import { eventsAbout } from "@/lib/kube/events";
import { kubectl } from "@/lib/kube/kubectl";
import { byProblemType, MANY_RESTARTS, type PodProblem, podProblems } from "@/lib/kube/pods";
import { type RefusedPods, refusedWorkloads } from "@/lib/kube/refused-pods";
import { hasStatus, isShort, ownerOf, shortWorkloads, workloadOf } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import { isRecent } from "@/lib/store/clock";
import { derived, reusing } from "@/lib/store/derived";
import { filed } from "@/lib/store/filed";
import { derivedEach } from "@/lib/store/each";
import type { KubeObject, Ref } from "@/lib/store/object";
import { compareRefs, named, refId, refOf, shortId } from "@/lib/store/ref";
import type { FixStep } from "@/lib/triage/finding";
import { deliverThrough } from "@/lib/triage/fixes";
import { A_MOMENT, PATIENCE, SLOWEST_START } from "@/lib/triage/patience";
import { checkFailed } from "@/lib/triage/rule";
import type { Scene } from "@/lib/triage/scene";
import { cause, fallback, type Fault, type Hold } from "@/lib/triage/signals";
import { ownAccount, rerunSteps, unexplained } from "./account";
import { podCause, refusalCause, type WorkloadCause } from "./causes";
import { claimFault } from "./claims";

/** A workload that is short of Pods, and why. */
export interface UnreadyWorkload {
  ref: Ref;
  object?: KubeObject;
  /** Its subject is the workload, or the claim that its Pods wait for. */
  fault: Fault;
  /** From the workload to that claim. */
  holds: Hold[];
  missing?: Ref;
  unmounted?: KubeObject[];
  /** It has lasted longer than a rollout may. */
  overdue: boolean;
  /** The layer that applies it. */
  layer?: Ref;
  /** The custom resource or CronJob that made it. */
  owner?: Ref;
}

interface Signs {
  ref: Ref;
  pods: PodProblem[];
  refusal?: RefusedPods;
}

/** An autoscaler has ordered a Node for the Pod, and one takes minutes to join. */
function awaitsNewNode(scene: Scene, { pod, type }: PodProblem): boolean {
  const { cluster } = scene;
  const order =
    type === "unscheduled"
      ? eventsAbout(cluster, refOf(pod)).find(({ reason }) => /ScaleUp$|^Nominated$/.test(reason))
      : undefined;
  return (
    order !== undefined &&
    /^(?:TriggeredScaleUp|Nominated)$/.test(order.reason) &&
    isRecent(scene, SLOWEST_START, order.firstSeen)
  );
}

/** A StatefulSet does not replace a Pod that is not ready, so a corrected template never reaches it. */
function forStatefulSet(
  object: KubeObject,
  problem: PodProblem,
  found: WorkloadCause,
  delivery: FixStep[],
): WorkloadCause {
  const pod = refOf(problem.pod);
  const [has, wanted] = [
    problem.pod.metadata.labels?.["controller-revision-hash"],
    textAt(object, "status", "updateRevision"),
  ];
  const replace = (text: string): FixStep => ({
    text: `${text} Its volumes stay.`,
    command: kubectl("delete", pod),
    cures: refOf(object),
  });
  if (!has || !wanted || has === wanted)
    return {
      ...found,
      fix: [
        ...found.fix,
        ...delivery,
        replace(
          "If the fix changes the Pod template, delete the Pod once that is applied: a StatefulSet does not replace a Pod that is not ready.",
        ),
      ],
    };
  return {
    ...found,
    code: "statefulset-pod-outdated",
    role: cause,
    shared: undefined,
    missing: undefined,
    summary: `${named(pod)} is of an old revision, and its StatefulSet does not replace a Pod that is not ready, so the new template never reaches it. ${found.summary}`,
    fix: [replace("Delete the Pod, so that it is made again from the current template.")],
  };
}

function waitForClaim(
  cluster: Cluster,
  ref: Ref,
  { pod, said }: PodProblem,
  claim: KubeObject,
  delivery: FixStep[],
): Pick<UnreadyWorkload, "fault" | "holds"> {
  const fault = claimFault(cluster, claim);
  // The claim may be deleted only once the corrected manifest has arrived, or it comes back the same.
  const fix = [
    ...fault.fix.slice(0, 1),
    ...delivery.slice(0, -1),
    ...fault.fix.slice(1),
    ...delivery.slice(-1),
  ];
  const text = `Pod ${pod.metadata.name} waits for its volume. ${said}`;
  return { fault: { ...fault, fix }, holds: [{ victim: ref, by: fault.subject, text }] };
}

function examine(scene: Scene, { ref, pods, refusal }: Signs): UnreadyWorkload | undefined {
  const { cluster } = scene;
  const object = cluster.find(ref);
  const settled = object && ref.kind !== "Pod" && hasStatus(object) && !isShort(object);
  if (settled && !refusal && !pods.some(({ suspectUntil }) => suspectUntil)) return undefined;
  const [problem] = pods.toSorted(
    (left, right) =>
      byProblemType(left, right) ||
      (left.since ?? 0) - (right.since ?? 0) ||
      compareText(left.pod.metadata.name, right.pod.metadata.name),
  );
  const account = object && ref.kind !== "Pod" ? ownAccount(object) : undefined;
  const ofPod = problem && podCause(cluster, ref, problem);
  const specific =
    ofPod && ofPod.role !== fallback ? ofPod : refusal ? refusalCause(cluster, refusal) : ofPod;
  const since = earliest([specific?.since, account?.since]);
  const claim = problem && blockingClaim(cluster, problem);
  if (problem && !account?.gaveUp && awaitsNewNode(scene, problem)) return undefined;
  const vague = !claim && !refusal && (!specific || specific.role === fallback);
  const hasLasted = (span: number): boolean => (since === undefined ? !vague : !isRecent(scene, span, since));
  const looping = !vague && (problem?.restarts ?? 0) >= MANY_RESTARTS;
  const overdue = account?.gaveUp === true || looping || hasLasted(vague ? SLOWEST_START : PATIENCE);
  // A Pod that is merely starting explains nothing.
  if (vague && !overdue && !hasLasted(problem?.type === "unready" ? A_MOMENT : PATIENCE)) return undefined;

  const layer = object && parentOf(object);
  const delivery = findFlux(cluster, layer)?.state === "deleting" ? [] : deliverThrough(cluster, layer);
  const about = { ref, object, overdue, layer, owner: object && ownerOf(object) };
  if (claim) return { ...about, ...waitForClaim(cluster, ref, problem, claim, delivery) };
  const found = specific ?? unexplained(cluster, ref, account?.text ?? "");
  const rerun = rerunSteps(object);
  const needsReplacing =
    object?.kind === "StatefulSet" && problem && found === ofPod && problem.type !== "starting";
  const {
    missing,
    unmounted,
    code,
    role = cause,
    ...details
  } = needsReplacing
    ? forStatefulSet(object, problem, found, delivery)
    : { ...found, fix: [...found.fix, ...rerun, ...delivery], alsoFix: rerun };
  // Between two crashes the workload counts its Pod as ready, which would only contradict the evidence.
  const own = account && !settled ? [{ ref, text: account.text }] : [];
  const fault = role(code, { ...details, subject: ref, evidence: [...own, ...details.evidence], since });
  return { ...about, fault, holds: [], missing, unmounted };
}

// Apart, so that a step of the clock does not have every Pod looked at again.
const refusalsIn = derived(({ cluster, now }: Scene) => refusedWorkloads(cluster, now));

function gatherSigns(scene: Scene): Map<string, Signs> {
  const all = new Map<string, Signs>();
  const signsOf = (ref: Ref): Signs => {
    const signs = all.get(refId(ref)) ?? { ref, pods: [] };
    all.set(refId(ref), signs);
    return signs;
  };
  for (const workload of shortWorkloads(scene.cluster)) signsOf(refOf(workload));
  for (const refusal of refusalsIn(scene)) signsOf(refusal.ref).refusal = refusal;
  for (const problem of podProblems(scene.cluster))
    if (problem.suspectUntil === undefined || isRecent(scene, 0, problem.suspectUntil))
      signsOf(workloadOf(scene.cluster, problem.pod)).pods.push(problem);
  return all;
}

const reused = reusing(({ ref }: Signs) => refId(ref), isEqual);

export const unreadyWorkloads = derivedEach(
  derived((scene: Scene) => reused(scene, gatherSigns(scene).values())),
  (scene, signs): UnreadyWorkload[] => {
    try {
      const found = examine(scene, signs);
      return found ? [found] : [];
    } catch (error) {
      return [{ ref: signs.ref, fault: checkFailed(signs.ref, error), holds: [], overdue: false }];
    }
  },
);

const unreadyAs = filed(unreadyWorkloads, ({ ref }) => [refId(ref)]);

export const unreadyWorkload = (scene: Scene, id: string): UnreadyWorkload | undefined =>
  unreadyAs(scene, id)[0];

const unreadyUnder = filed(unreadyWorkloads, ({ layer, owner }) => [
  ...(layer ? [refId(layer)] : []),
  ...(owner ? [shortId(owner)] : []),
]);

/** By the id of the layer that applies them, and of the object that made them. */
export const unreadyByOwner = (scene: Scene, id: string): UnreadyWorkload[] =>
  unreadyUnder(scene, id).toSorted((left, right) => compareRefs(left.ref, right.ref));
