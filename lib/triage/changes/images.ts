import { imagesOf } from "@/lib/kube/images";
import { createdAt } from "@/lib/kube/times";
import { isShort, ownerOf, podsOf } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { dated, type Difference, differing, type Move, pairsOf } from "./move";
import { indexBy } from "@/lib/store/indexes";
import { refName, refOf } from "@/lib/store/ref";

/** Of two Pods, or of two things with a Pod template. */
export function imagesBetween(before: KubeObject, after: KubeObject): Difference[] {
  const [old, present] = [imagesOf(before), imagesOf(after)];
  return [...present].flatMap(([name, image]) =>
    differing(`Image${name && present.size > 1 ? ` of ${name}` : ""} changed`, old.get(name), image),
  );
}

export const isNewImage = ({ what }: Difference): boolean => what.startsWith("Image ");

const revisionOf = ({ metadata }: KubeObject): number =>
  Number(metadata.annotations?.["deployment.kubernetes.io/revision"]);

const byAge = (left: KubeObject, right: KubeObject): number =>
  (createdAt(left) ?? 0) - (createdAt(right) ?? 0);

const replicaSetsByOwner = indexBy([KINDS.ReplicaSet], (replicaSet) => {
  const owner = ownerOf(replicaSet);
  return owner && refName(owner);
});

/** A rollback renumbers an old ReplicaSet. That leaves a gap in the numbers, and a date that is not the rollback's. */
function fromReplicaSets(cluster: Cluster, deployment: KubeObject): Move[] {
  const owned = replicaSetsByOwner.at(cluster, refName(refOf(deployment)));
  return pairsOf(owned.toSorted((left, right) => revisionOf(left) - revisionOf(right)))
    .filter(([older, newer]) => revisionOf(newer) === revisionOf(older) + 1 && byAge(older, newer) < 0)
    .flatMap(([older, newer]) => dated(createdAt(newer), imagesBetween(older, newer)));
}

/** A rollout that is stuck leaves old Pods beside the new. */
function fromPods(cluster: Cluster, workload: KubeObject): Move[] {
  const pods = podsOf(cluster, workload).sort(byAge);
  const first = pods.findIndex((pod) => imagesBetween(pod, workload).length === 0);
  const [older, newer] = [pods[first - 1], pods[first]];
  return older && newer ? dated(createdAt(newer), imagesBetween(older, newer)) : [];
}

export const rollouts = derived((cluster: Cluster, workload: KubeObject): Move[] => {
  const known = workload.kind === "Deployment" ? fromReplicaSets(cluster, workload) : [];
  return known.length === 0 && isShort(workload) ? fromPods(cluster, workload) : known;
});
