import { fluxControllers } from "@/lib/flux/controllers";
import { awaitsConsumer, awaitsDriver, missingClassOf, unboundClaims } from "@/lib/kube/claims";
import { conditionOf } from "@/lib/kube/conditions";
import { claimsOf, podProblems } from "@/lib/kube/pods";
import { isDown, readyReplicas } from "@/lib/kube/workloads";
import { KINDS } from "@/lib/store/kinds";
import { named, refId, refTo } from "@/lib/store/ref";
import { heldByProviders } from "@/lib/triage/links/objects";
import { heldByService } from "@/lib/triage/links/services";
import { heldByStorage } from "@/lib/triage/links/storage";
import { inspectEach } from "@/lib/triage/rule";
import type { Scene } from "@/lib/triage/scene";
import { type Hold, onlyIfBlocking, probablyHeld, type Signal } from "@/lib/triage/signals";
import { bystander } from "@/lib/triage/workloads/account";
import { claimFault } from "@/lib/triage/workloads/claims";
import { unreadyByOwner, type UnreadyWorkload, unreadyWorkloads } from "@/lib/triage/workloads/unready";
import { derivedEach } from "@/lib/store/each";

/** Sluice is about reconciles: a workload that nothing waits for is news only if Flux deploys it. */
function isNews({ cluster }: Scene, { ref, object, layer, overdue, fault }: UnreadyWorkload): boolean {
  if (!object || !layer || ref.kind === "Job" || ref.kind === "Pod") return false;
  if (fault.code !== "workload-unready") return true;
  // A standby source-controller is unready by design, and a DaemonSet is short whenever a node is.
  if (!overdue || fluxControllers(cluster).some(({ deployment }) => deployment === object)) return false;
  return readyReplicas(object) === 0 || conditionOf(object, "Progressing")?.status === "False";
}

/** An application crashes or waits while the database or migration that is deployed with it cannot run at all. */
function heldBySibling(scene: Scene, { fault, layer, ref }: UnreadyWorkload): Hold[] {
  const isVague = fault.code === "workload-unready";
  if (!layer || (!isVague && (fault.code !== "crash-loop" || ref.kind !== "Deployment"))) return [];
  return unreadyByOwner(scene, refId(layer))
    .filter(
      (other) =>
        other.ref.namespace === ref.namespace &&
        other.overdue &&
        other.fault.role !== "fallback" &&
        other.object &&
        isDown(other.object),
    )
    .filter((other) => other.ref.kind === "StatefulSet" || (isVague && other.ref.kind === "Job"))
    .map((other) =>
      probablyHeld(
        ref,
        other.ref,
        `${fault.summary}\n${named(other.ref)} is deployed with it and is down, so it probably needs that.`,
      ),
    );
}

function signalsOf(scene: Scene, workload: UnreadyWorkload): Signal[] {
  const { fault, holds, missing, overdue, ref, unmounted = [] } = workload;
  const said = fault.evidence.at(-1)?.text ?? fault.summary;
  const behind = [
    ...(missing ? heldByProviders(scene, ref, missing, fault.summary) : []),
    ...unmounted.flatMap((claim) => heldByStorage(scene, ref, claim, said)),
    ...heldByService(scene, ref, fault.evidence.map(({ text }) => text).join("\n")),
    ...heldBySibling(scene, workload),
  ];
  if (!isNews(scene, workload) || (!overdue && holds.length > 0))
    return [
      onlyIfBlocking(fault),
      ...(overdue && holds.length > 0 ? [...holds, bystander(ref, said)] : []),
      ...behind,
    ];
  return [{ ...fault, severity: overdue ? fault.severity : "info" }, ...holds, ...behind];
}

export const workloads = derivedEach(unreadyWorkloads, signalsOf);

export function claims(scene: Scene): Signal[] {
  const { cluster } = scene;
  const unbound = unboundClaims(cluster);
  if (unbound.length === 0) return [];
  const mounted = new Set(
    podProblems(cluster).flatMap(({ pod }) =>
      claimsOf(pod).map((name) => refId(refTo(KINDS.PersistentVolumeClaim, pod.metadata.namespace, name))),
    ),
  );
  return inspectEach(unbound, (claim) => {
    const fault = claimFault(cluster, claim);
    if (mounted.has(refId(fault.subject)) && awaitsConsumer(cluster, claim)) return [];
    const storageClass = missingClassOf(cluster, claim);
    const said = fault.evidence[0]?.text ?? "";
    const behind = storageClass
      ? heldByProviders(scene, fault.subject, storageClass, fault.summary)
      : awaitsDriver(cluster, claim)
        ? heldByStorage(scene, fault.subject, claim, said)
        : [];
    return [onlyIfBlocking(fault), ...behind];
  });
}
