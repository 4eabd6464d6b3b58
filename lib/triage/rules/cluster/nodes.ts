import { uniqueBy } from "@/lib/base/collections";
import { textAt } from "@/lib/base/fields";
import { MINUTE } from "@/lib/base/time";
import { failureOf } from "@/lib/flux/failure";
import { parentOf } from "@/lib/flux/links";
import { findFlux } from "@/lib/flux/model";
import { kubectlIn } from "@/lib/kube/kubectl";
import { type NodeProblem, nodeProblems, troubledPodsByNode } from "@/lib/kube/nodes";
import { podProblems, problemOf, type ProblemType } from "@/lib/kube/pods";
import { createdAt } from "@/lib/kube/times";
import { isDown, isShort, workloadOf } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import { isRecent } from "@/lib/store/clock";
import { derived } from "@/lib/store/derived";
import type { KubeObject } from "@/lib/store/object";
import { named, refId, refOf, sameRef } from "@/lib/store/ref";
import type { FixStep } from "@/lib/triage/finding";
import { describe } from "@/lib/triage/fixes";
import { PATIENCE } from "@/lib/triage/patience";
import type { Rule } from "@/lib/triage/rule";
import type { Scene } from "@/lib/triage/scene";
import { awaits, onlyIfBlocking, passingIf, probablyHeld, type Signal, symptom } from "@/lib/triage/signals";
import { summarize } from "@/lib/triage/summarize";
import { bystander } from "@/lib/triage/workloads/account";
import { unreadyWorkloads } from "@/lib/triage/workloads/unready";

/** A new Node is NotReady until its network is up, and a reboot takes a few minutes. */
const JOINING = 10 * MINUTE;

const NETWORK_PLUGIN =
  /cilium|calico|flannel|aws-node|weave|antrea|kube-ovn|ovnkube|canal|multus|\bcni\b|kindnet/;

/** What the scheduler says of the Nodes that have each problem. */
const SCHEDULER_WORDS: Record<NodeProblem["type"], RegExp> = {
  unreachable: /node\.kubernetes\.io\/unreachable|untolerated taint\(s\)/,
  "not-ready": /node\.kubernetes\.io\/not-ready|untolerated taint\(s\)/,
  pressure: /node\.kubernetes\.io\/(?:\w+-pressure|network-unavailable)|untolerated taint\(s\)/,
  cordoned: /were unschedulable/,
};

function wordsFor({ node, type, sign, said }: NodeProblem): { state: string; fix: FixStep[] } {
  const ref = refOf(node);
  if (type === "cordoned")
    return {
      state: "is cordoned, so it takes no Pods",
      fix: [
        {
          text: "If its maintenance is over, uncordon it.",
          command: kubectlIn(undefined, "uncordon", ref.name),
        },
      ],
    };
  if (type === "pressure")
    return {
      state: `has ${sign}, so it takes no Pods and may evict some: ${summarize(said, 100)}`,
      fix: [describe(ref, "Free or add what the Node is short of.")],
    };
  return {
    state: `is NotReady: ${summarize(said, 160)}`,
    fix: [
      describe(
        ref,
        type === "unreachable"
          ? "Bring the Node back: check its machine, its kubelet and its network."
          : "Fix what its kubelet reports.",
      ),
      // No command: for a machine that still runs, this would start a second copy of each StatefulSet Pod.
      ...(type === "unreachable"
        ? [
            {
              text: "If the machine is gone for good, delete the Node object, so that its Pods are replaced.",
            },
          ]
        : []),
    ],
  };
}

const OWN_PROBLEMS = new Set<ProblemType>(["memory", "image", "config", "crash"]);

/** A crash or a wrong image is the workload's own, unless the Pod's Node no longer reports and its status is old. */
const workloadsAtFault = derived((cluster: Cluster): ReadonlySet<string> => {
  const silent = nodeProblems(cluster).flatMap(({ node, type }) =>
    type === "unreachable" ? node.metadata.name : [],
  );
  const own = podProblems(cluster).filter(
    ({ pod, type }) => OWN_PROBLEMS.has(type) && !silent.includes(textAt(pod, "spec", "nodeName") ?? ""),
  );
  return new Set(own.map(({ pod }) => refId(workloadOf(cluster, pod))));
});

/** The Pods that a Node's problem explains. */
function podsHeldBy(cluster: Cluster, { node, type }: NodeProblem): KubeObject[] {
  const onIt = type === "cordoned" ? [] : troubledPodsByNode.at(cluster, node.metadata.name);
  const keptOff = podProblems(cluster).filter(
    (problem) => problem.type === "unscheduled" && SCHEDULER_WORDS[type].test(problem.said),
  );
  return [...onIt, ...keptOff.map(({ pod }) => pod)].filter(
    (pod) => !workloadsAtFault(cluster).has(refId(workloadOf(cluster, pod))),
  );
}

/** Flux deploys it, and it has no ready Pod, or lacks one that nothing will replace. A DaemonSet is short whenever a Node is. */
function isStranded(workload: KubeObject | undefined): boolean {
  if (!workload || !parentOf(workload)) return false;
  return workload.kind === "StatefulSet"
    ? isShort(workload)
    : workload.kind === "Deployment" && isShort(workload) && isDown(workload);
}

function signalsOf(scene: Scene, problem: NodeProblem): Signal[] {
  const { cluster } = scene;
  const { node, said, since, type } = problem;
  const subject = refOf(node);
  const { state, fix } = wordsFor(problem);
  const fault = symptom("node-down", {
    subject,
    summary: `${named(subject)} ${state}.`,
    consequence: `Meanwhile ${named(subject)} cannot run Pods.`,
    evidence: [{ ref: subject, text: said }],
    fix,
    since,
    shared: { key: `${type} ${said}` },
  });
  const plugins = /network|cni/i.test(said)
    ? unreadyWorkloads(scene).filter(
        ({ ref, fault }) => NETWORK_PLUGIN.test(ref.name) && fault.role === "cause",
      )
    : [];
  const victims = uniqueBy(
    podsHeldBy(cluster, problem).map((pod) => ({ pod, ref: workloadOf(cluster, pod) })),
    ({ ref }) => refId(ref),
  );
  const hasFailedALayer = victims.some(({ ref }) => {
    const workload = cluster.find(ref);
    const layer = workload && findFlux(cluster, parentOf(workload));
    return layer && failureOf(cluster, layer);
  });
  const stopsAWorkload =
    (type === "unreachable" || type === "not-ready") &&
    victims.some(
      ({ pod, ref }) => textAt(pod, "spec", "nodeName") !== undefined && isStranded(cluster.find(ref)),
    );
  const mayPass =
    isRecent(scene, JOINING, createdAt(node)) || (isRecent(scene, PATIENCE, since) && !hasFailedALayer);
  return [
    onlyIfBlocking(passingIf(mayPass, fault), mayPass || !stopsAWorkload),
    ...plugins.map(({ ref }) => probablyHeld(subject, ref, said)),
    ...victims
      .filter(({ ref }) => !plugins.some((plugin) => sameRef(plugin.ref, ref)))
      .flatMap(({ pod, ref }) => {
        const isOnIt = textAt(pod, "spec", "nodeName") !== undefined;
        const text = isOnIt
          ? `Pod ${pod.metadata.name} is on ${named(subject)}.`
          : (problemOf(pod)?.said ?? "");
        return [(isOnIt || mayPass ? awaits : probablyHeld)(ref, subject, text), bystander(ref, text)];
      }),
  ];
}

export const nodesDown: Rule = (scene) =>
  nodeProblems(scene.cluster).flatMap((problem) => signalsOf(scene, problem));
