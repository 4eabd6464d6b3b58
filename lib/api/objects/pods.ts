import { z } from "zod";
import { flagParam, type Page, pageOf, pageParams, refParam } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import { fieldsAt, listAt, numberAt, textAt } from "@/lib/base/fields";
import { isLayer } from "@/lib/flux/kinds";
import { isRemote } from "@/lib/flux/progress";
import type { FluxState } from "@/lib/flux/state";
import { containerStatusesOf } from "@/lib/kube/pods";
import { podsMatching } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import { isKind, KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { compareRefs, refId, refOf, sameRef } from "@/lib/store/ref";
import { mapInSteps, resumably, type Steps, stepwise } from "@/lib/store/steps";
import type { Scene } from "@/lib/triage/scene";
import { findingsAbout } from "@/lib/triage/triage";
import { appliedBy, labelledBy } from "./inventory";
import { statusOf } from "./status";

export interface ContainerChoice {
  name: string;
  restarts: number;
  /** It is down after a crash, so the reason is in the previous container's log. */
  crashed: boolean;
}

export interface PodChoice {
  id: string;
  ref: Ref;
  state?: FluxState;
  /** Its status, in a sentence. */
  words: string;
  /** The likeliest culprit first. */
  containers: ContainerChoice[];
}

const WORKLOADS = [KINDS.Deployment, KINDS.StatefulSet, KINDS.DaemonSet, KINDS.ReplicaSet, KINDS.Job];

const isWorkload = (object: KubeObject): boolean => WORKLOADS.some((kind) => isKind(object, kind));

export function mayHavePods(object: KubeObject): boolean {
  if (isLayer(object)) return !isRemote(object);
  return isWorkload(object) || isKind(object, KINDS.Pod) || isKind(object, KINDS.Service);
}

function selectedBy(cluster: Cluster, object: KubeObject): KubeObject[] {
  if (isKind(object, KINDS.Pod)) return [object];
  const isService = isKind(object, KINDS.Service);
  const selector = isService || isWorkload(object) ? fieldsAt(object, "spec", "selector") : undefined;
  if (!selector || Object.keys(selector).length === 0) return [];
  const wanted = isService ? { matchLabels: selector } : selector;
  return podsMatching(cluster, object.metadata.namespace, wanted);
}

function* podsOf(cluster: Cluster, object: KubeObject): Steps<KubeObject[]> {
  if (!mayHavePods(object)) return [];
  if (!isLayer(object)) return yield* resumably(() => selectedBy(cluster, object));
  const applied = yield* mapInSteps(
    yield* resumably(() => appliedBy(cluster, object)),
    (ref) => cluster.find(ref) ?? [],
  );
  // Helm's hooks are in no inventory.
  const members = new Set([
    ...applied.flat(),
    ...(yield* resumably(() => labelledBy(cluster, refOf(object)))),
  ]);
  const pods: KubeObject[][] = [];
  for (const member of members)
    if (!isKind(member, KINDS.Service)) pods.push(yield* resumably(() => selectedBy(cluster, member)));
  return pods.flat();
}

/** A hook's Pod may be in no inventory and carry no label of its release, and still be what the release failed on. */
function blamedFor(scene: Scene, object: KubeObject): KubeObject[] {
  if (!isLayer(object)) return [];
  const ref = refOf(object);
  return findingsAbout(scene, ref).flatMap(({ finding: { evidence, log } }) => {
    // Further up the chain, the Pod belongs to another layer.
    const last = evidence.findLastIndex((link) => isLayer(link.ref));
    if (!sameRef(evidence[last]?.ref ?? ref, ref)) return [];
    const named = [...evidence.slice(last + 1).map((link) => link.ref), ...(log ? [log.pod] : [])];
    return named.filter(({ kind }) => kind === "Pod").flatMap((pod) => scene.cluster.find(pod) ?? []);
  });
}

const choiceOf = derived((pod: KubeObject): PodChoice => {
  const statuses = new Map(containerStatusesOf(pod).map((status) => [textAt(status, "name"), status]));
  const declared = [...listAt(pod, "spec", "containers"), ...listAt(pod, "spec", "initContainers")];
  const names = new Set([...declared.map((container) => textAt(container, "name")), ...statuses.keys()]);
  const containers = [...names].flatMap((name): ContainerChoice[] => {
    const status = statuses.get(name);
    const crashed = Boolean(
      fieldsAt(status, "state", "waiting") && fieldsAt(status, "lastState", "terminated"),
    );
    return name ? [{ name, restarts: numberAt(status, "restartCount") ?? 0, crashed }] : [];
  });
  containers.sort(
    (left, right) => Number(right.crashed) - Number(left.crashed) || right.restarts - left.restarts,
  );
  const ref = refOf(pod);
  const { state, words } = statusOf(pod);
  return { id: refId(ref), ref, state, words, containers };
});

const rankOf = ({ state }: PodChoice): number => (state === "failed" ? 0 : state === "ready" ? 2 : 1);

const choicesFor = stepwise(function* (scene: Scene, ref: Ref): Steps<PodChoice[]> {
  const object = scene.cluster.find(ref);
  if (!object) return [];
  const own = yield* podsOf(scene.cluster, object);
  const blamed = yield* resumably(() => blamedFor(scene, object));
  const pods = yield* mapInSteps(new Set([...own, ...blamed]), choiceOf);
  return pods.sort((left, right) => rankOf(left) - rankOf(right) || compareRefs(left.ref, right.ref));
});

export const podsView = defineView(
  z.object({
    ref: refParam,
    unready: flagParam.default(false).describe("Only Pods that are not ready."),
    ...pageParams,
  }),
  (context, { ref, unready, ...page }): Page<PodChoice> & { complete: boolean } => {
    const { cluster } = context;
    const pods = choicesFor(context, ref).filter(({ state }) => !unready || state !== "ready");
    return { ...pageOf(pods, page), complete: cluster.isComplete(KINDS.Pod, ref.namespace) };
  },
);
