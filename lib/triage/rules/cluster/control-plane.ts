import { textAt } from "@/lib/base/fields";
import { formatTime, isWithin, MINUTE, parseTime } from "@/lib/base/time";
import { conditionsOf } from "@/lib/kube/conditions";
import { isUnobserved } from "@/lib/kube/health";
import { podProblems } from "@/lib/kube/pods";
import { createdAt, writtenAt } from "@/lib/kube/times";
import { hasStatus, WORKLOAD_KINDS, workloadOf } from "@/lib/kube/workloads";
import { isRecent } from "@/lib/store/clock";
import { indexWhere } from "@/lib/store/indexes";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refOf } from "@/lib/store/ref";
import type { Evidence } from "@/lib/triage/finding";
import { readLogs } from "@/lib/triage/fixes";
import { PATIENCE } from "@/lib/triage/patience";
import type { Rule } from "@/lib/triage/rule";
import type { Scene } from "@/lib/triage/scene";
import { held, symptom } from "@/lib/triage/signals";
import { summarize } from "@/lib/triage/summarize";

interface Component {
  name: string;
  effect: string;
  /** What has waited for it so long that it cannot be at work. */
  idle: (scene: Scene) => Ref[];
}

const unobservedWorkloads = indexWhere(
  WORKLOAD_KINDS,
  (one) => isUnobserved(one) || (one.status !== undefined && !hasStatus(one) && one.metadata.uid),
);

const unseenPods = indexWhere(
  [KINDS.Pod],
  (pod) =>
    textAt(pod, "status", "phase") === "Pending" &&
    !textAt(pod, "spec", "nodeName") &&
    conditionsOf(pod).length === 0,
);

const waitedLong = (object: KubeObject, now: number): boolean =>
  !isWithin(2 * MINUTE, writtenAt(object, "spec") ?? createdAt(object), now);

const COMPONENTS: Component[] = [
  {
    name: "kube-controller-manager",
    effect: "no workload gets new Pods",
    idle: ({ cluster, now }) =>
      unobservedWorkloads(cluster)
        .filter((one) => waitedLong(one, now))
        .map(refOf),
  },
  {
    name: "kube-scheduler",
    effect: "no Pod is scheduled",
    idle: ({ cluster, now }) =>
      unseenPods(cluster)
        .filter((pod) => waitedLong(pod, now))
        .map((pod) => workloadOf(cluster, pod)),
  },
];

/** Its Pod, if that fails; else its Lease, if nobody renews that. Managed clusters show only the Lease. */
function signOf(scene: Scene, name: string): (Evidence & { since?: number }) | undefined {
  const { cluster } = scene;
  const problem = podProblems(cluster).find(
    ({ pod }) => pod.metadata.namespace === "kube-system" && pod.metadata.name.startsWith(name),
  );
  if (problem) return { ref: refOf(problem.pod), text: problem.said, since: problem.since };
  const lease = cluster.get(KINDS.Lease, "kube-system", name);
  const since = parseTime(textAt(lease, "spec", "renewTime"));
  const hasLapsed =
    lease &&
    since !== undefined &&
    cluster.statusOf(KINDS.Lease).state === "synced" &&
    !isRecent(scene, PATIENCE, since);
  return hasLapsed
    ? { ref: refOf(lease), text: `Its leader last renewed the Lease at ${formatTime(since)}.`, since }
    : undefined;
}

export const controlPlaneDown: Rule = (scene) =>
  COMPONENTS.flatMap(({ name, effect, idle }) => {
    const victims = idle(scene);
    const sign = victims.length > 0 && signOf(scene, name);
    if (!sign) return [];
    const { ref: subject, since, text } = sign;
    const consequence = `While ${name} is down, ${effect}.`;
    return [
      symptom("control-plane-down", {
        subject,
        since,
        summary: `${name} is not running, so ${effect}. ${summarize(text)}.`,
        consequence,
        evidence: [{ ref: subject, text }],
        fix: [
          subject.kind === "Pod"
            ? readLogs(subject, "Read why it stops.")
            : {
                text: `Check ${name} on the control plane, or ask the cluster's provider. Nothing in Git is at fault.`,
              },
        ],
      }),
      ...victims.map((victim) => held(victim, subject, `It has not been acted on by ${name}.`)),
    ];
  });
