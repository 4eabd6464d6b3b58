import { groupBy } from "@/lib/base/collections";
import { textAt, textsAt } from "@/lib/base/fields";
import { formatAge, latest, parseDuration, parseTime } from "@/lib/base/time";
import { listInWords } from "@/lib/base/words";
import { controllerNameFor, controllerOf, impersonatedAccount } from "@/lib/flux/controllers";
import { standingWarnings } from "@/lib/flux/history";
import { isFlux, isLayer, isOperatorLayer, LAYER_KINDS } from "@/lib/flux/kinds";
import { parentOf } from "@/lib/flux/links";
import { rbacDenial } from "@/lib/flux/messages";
import { readFlux } from "@/lib/flux/model";
import { isCheckingHealth, isRemote } from "@/lib/flux/progress";
import { isCustomKind } from "@/lib/kube/complaints";
import { conditionOf, conditionsOf } from "@/lib/kube/conditions";
import { eventsAbout } from "@/lib/kube/events";
import { claimsOf } from "@/lib/kube/pods";
import { bindingsOf } from "@/lib/kube/rbac";
import { ownedBy } from "@/lib/kube/references";
import { isAuthored } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import { isRecent } from "@/lib/store/clock";
import { indexWhere } from "@/lib/store/indexes";
import { isKind, kindOf, KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { named, refOf, refTo, sameRef } from "@/lib/store/ref";
import { describe, removeFinalizers, rollout } from "@/lib/triage/fixes";
import { heldByAggregatedApi } from "@/lib/triage/links/aggregated-apis";
import { heldByChecked } from "@/lib/triage/links/health-checks";
import { hasNoOperator, heldByOperator } from "@/lib/triage/links/object-faults";
import { heldByService } from "@/lib/triage/links/services";
import { A_MOMENT, PATIENCE } from "@/lib/triage/patience";
import { inspectEach } from "@/lib/triage/rule";
import type { Scene } from "@/lib/triage/scene";
import {
  cause,
  type Fault,
  held,
  onlyIfBlocking,
  passingIf,
  type Signal,
  symptom,
} from "@/lib/triage/signals";
import { summarize } from "@/lib/triage/summarize";
import { heldByUninstalled } from "./uninstalled";

const beingDeleted = indexWhere(isAuthored, ({ metadata }) => metadata.deletionTimestamp);

const deletedAt = (object: KubeObject): number | undefined => parseTime(object.metadata.deletionTimestamp);

/** What has gone wrong since the deletion was asked for. */
function errorSince({ cluster }: Scene, object: KubeObject): string | undefined {
  const since = deletedAt(object) ?? 0;
  const conditions = conditionsOf(object).filter(
    ({ type, status, changedAt = since }) =>
      changedAt >= since &&
      (type === "Ready" || type === "Synced"
        ? status === "False"
        : status === "True" && /^Namespace|^Terminating$/.test(type)),
  );
  const warning = isFlux(object)
    ? standingWarnings(cluster, readFlux(object))[0]
    : eventsAbout(cluster, refOf(object)).find(({ type }) => type === "Warning");
  const said = conditions
    .map(({ message }) => message)
    .join(" ")
    .trim();
  return said || ((warning?.lastSeen ?? 0) >= since ? warning?.message : undefined);
}

/** A layer deletes its objects as the account that it impersonates. Its Event does not say when that has no rights. */
function unboundAccount(cluster: Cluster, object: KubeObject, error: string | undefined): Ref | undefined {
  const name = isLayer(object) && !isRemote(object) ? impersonatedAccount(cluster, object) : undefined;
  const denied = rbacDenial(`${error ?? ""} ${conditionOf(object, "Ready")?.message ?? ""}`)?.account;
  if (denied || !name || !cluster.isComplete(KINDS.RoleBinding, object.metadata.namespace)) return denied;
  const account = refTo(KINDS.ServiceAccount, object.metadata.namespace, name);
  return bindingsOf(cluster, account).length === 0 ? account : undefined;
}

interface Obstacle {
  why?: string;
  advice: string;
  /** The finalizer is doing its job, and to remove it would lose data. */
  protects?: boolean;
}

function obstacleOf({ cluster }: Scene, object: KubeObject, error: string | undefined): Obstacle {
  const { name, namespace } = object.metadata;
  const account = unboundAccount(cluster, object, error);
  if (account)
    return {
      why: `${named(account)}, as which it cleans up, is forbidden by RBAC to delete its objects`,
      advice: `Give ${named(account)} its RoleBinding back.`,
    };
  const user =
    isKind(object, KINDS.PersistentVolumeClaim) &&
    cluster.listIn(KINDS.Pod, namespace).find((pod) => claimsOf(pod).includes(name));
  if (user)
    return {
      why: `Pod ${user.metadata.name} still uses it`,
      advice: "If its data is needed, set the volume's reclaim policy to Retain now. Then stop the Pod.",
      protects: true,
    };
  if (!error && hasNoOperator(cluster, object))
    return {
      why: "no workload looks like its operator, which was probably uninstalled first",
      advice: "Install its operator again.",
    };
  return {
    why: error && summarize(error, 150),
    advice: "Fix what stops the clean-up, or start the controller that owns the finalizer.",
  };
}

/** A controller takes up a deletion only after the pass that it is in, and a health check may last its whole timeout. */
function behindRunningCheck(scene: Scene, object: KubeObject): Signal[] | undefined {
  const { cluster } = scene;
  if (!isLayer(object) || isOperatorLayer(object)) return undefined;
  const layer = readFlux(object);
  const { ready, ref, timeout } = layer;
  const doing = conditionOf(object, "Reconciling");
  const since = deletedAt(object);
  const began = latest([ready?.changedAt, doing?.changedAt]);
  const lasts = parseDuration(/timeout of (\w+)/.exec(doing?.message ?? "")?.[1]) ?? timeout;
  const isChecking = ready?.status === "Unknown" && isCheckingHealth({ ...layer, state: "progressing" });
  if (!isChecking || isRecent(scene, PATIENCE, since) || !isRecent(scene, lasts + A_MOMENT, began))
    return undefined;
  const controller = controllerOf(cluster, object)?.ref;
  const wait = `The deletion goes on by itself once the check passes or its timeout of ${formatAge(lasts)} ends. Leave the finalizer, or its objects are left behind.`;
  // A restart in the middle of a Helm operation would leave the release locked.
  const fix = [
    { text: wait },
    ...(controller && ref.kind === "Kustomization"
      ? [rollout("restart", controller, "To end the check now, restart the controller.")]
      : []),
  ];
  const consequence = `The deletion of ${named(ref)} waits for a health check that is still running.`;
  const text = doing?.message ?? ready.message;
  return [
    symptom("deletion-stuck", {
      subject: ref,
      summary: consequence,
      consequence,
      evidence: [{ ref, text }],
      fix,
      alsoFix: fix,
      since,
    }),
    ...heldByChecked(scene, layer, undefined, text),
  ];
}

function stuck(scene: Scene, object: KubeObject): Fault {
  const subject = refOf(object);
  const since = deletedAt(object);
  const finalizers = [...(object.metadata.finalizers ?? []), ...textsAt(object, "spec", "finalizers")];
  const error = errorSince(scene, object);
  const flux = isFlux(object) ? readFlux(object) : undefined;
  const young = isRecent(scene, flux && error ? A_MOMENT : Math.max(PATIENCE, flux?.timeout ?? 0), since);
  const { why, advice, protects } = obstacleOf(scene, object, error);
  const lastResort = removeFinalizers(
    subject,
    "Only as a last resort, remove the finalizers. Whatever they were to clean up is then left behind.",
  );
  const fault = symptom("deletion-stuck", {
    subject,
    confidence: why ? "established" : "unexplained",
    summary: `The deletion of ${named(subject)} ${young ? "waits" : "is stuck"} on ${finalizers.length > 0 ? `the finalizer ${listInWords(finalizers, 2)}` : "its finalizers"}${why ? `: ${why}` : ""}.`,
    consequence: `Meanwhile ${named(subject)} stays Terminating.`,
    evidence: [
      { ref: subject, text: error ?? `It has been terminating since ${object.metadata.deletionTimestamp}.` },
    ],
    fix: [
      describe(subject, `${advice} The deletion then ends by itself.`),
      ...(object.metadata.finalizers && !protects ? [lastResort] : []),
    ],
    since,
    shared: isCustomKind(kindOf(object)) && !error ? { key: finalizers.join() } : undefined,
  });
  return passingIf(
    young,
    onlyIfBlocking(fault, young || !(flux ?? parentOf(object) ?? object.kind === "Namespace")),
  );
}

const definedKindOf = (crd: KubeObject): string | undefined =>
  isKind(crd, KINDS.CustomResourceDefinition)
    ? `${textAt(crd, "spec", "names", "kind")}.${textAt(crd, "spec", "group")}`
    : undefined;

/** With their CRD all layers of a kind are deleted, and each takes along what it applied. */
function layersLosingTheirDefinition(
  crd: KubeObject,
  deleting: readonly KubeObject[],
): { fault: Fault; victims: KubeObject[] } | undefined {
  const kind = LAYER_KINDS.find(({ id }) => id === definedKindOf(crd));
  if (!kind) return undefined;
  const subject = refOf(crd);
  const victims = deleting.filter((one) => one !== crd && (deletedAt(one) ?? 0) >= (deletedAt(crd) ?? 0));
  const fault = cause("flux-crd-deleted", {
    subject,
    summary: `CRD ${subject.name} is being deleted. That deletes every ${kind.kind}, and each deletes what it applied. The deletion of a CRD cannot be undone.`,
    evidence: [{ ref: subject, text: `It has been terminating since ${crd.metadata.deletionTimestamp}.` }],
    fix: [
      {
        text: `To save what is left, scale ${controllerNameFor(kind.kind)} to zero at once, and set the reclaim policy of the volumes that matter to Retain.`,
      },
      {
        text: `Remove the finalizers of the remaining ${kind.kind}s, which leaves their objects in place. Then install the CRD again, apply the ${kind.kind}s and start the controller.`,
      },
    ],
    since: deletedAt(crd),
  });
  return { fault, victims };
}

export function deletions(scene: Scene): Signal[] {
  const { cluster } = scene;
  const all = beingDeleted(cluster);
  const [wipe] = all.flatMap((object) => layersLosingTheirDefinition(object, all) ?? []);
  const taken = new Set(wipe?.victims);
  const deleting = all.filter((object) => !taken.has(object));
  const overdue = new Set(deleting.filter((object) => !isRecent(scene, PATIENCE, deletedAt(object))));
  const [inNamespace, ofKind, ofLayer] = [
    groupBy(overdue, ({ metadata }) => metadata.namespace),
    groupBy(overdue, (one) => kindOf(one).id),
    groupBy(overdue, (one) => parentOf(one)?.name),
  ];
  const signals = inspectEach(deleting, (object) => {
    const ref = refOf(object);
    const contents = [
      ...((isKind(object, KINDS.Namespace) && inNamespace.get(ref.name)) || []),
      ...(ofKind.get(definedKindOf(object) ?? "") ?? []),
      ...ownedBy(cluster, object).filter((one) => overdue.has(one)),
      ...(ofLayer.get(ref.name) ?? []).filter(
        (one) => sameRef(parentOf(one) ?? refOf(one), ref) && one.kind !== "Namespace",
      ),
    ];
    const error = (overdue.has(object) && errorSince(scene, object)) || "";
    return [
      ...(behindRunningCheck(scene, object) ?? [stuck(scene, object)]),
      ...contents.map((inside) => held(ref, refOf(inside), "It is not deleted until what it holds is.")),
      ...heldByAggregatedApi(cluster, ref, error),
      ...heldByService(scene, ref, error),
      ...(isCustomKind(kindOf(object)) && overdue.has(object)
        ? heldByOperator(cluster, object, "Its finalizer has not been removed.")
        : []),
    ];
  });
  signals.push(...heldByUninstalled(cluster, overdue));
  return wipe
    ? [
        wipe.fault,
        ...wipe.victims.map((one) => held(refOf(one), wipe.fault.subject, "It has been deleted since.")),
        ...signals,
      ]
    : signals;
}
