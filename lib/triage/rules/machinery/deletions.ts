import { kubectl } from "@/lib/cluster/command";
import { conditionsOf } from "@/lib/cluster/conditions";
import { groupBy } from "@/lib/cluster/collections";
import { textsAt } from "@/lib/cluster/fields";
import type { KubeObject } from "@/lib/cluster/object";
import { refOf } from "@/lib/cluster/ref";
import { parseTime } from "@/lib/cluster/time";
import { listInWords } from "@/lib/cluster/words";
import { standingWarnings } from "@/lib/flux/history";
import { isFlux } from "@/lib/flux/kinds";
import { parentOf } from "@/lib/flux/links";
import { readFlux } from "@/lib/flux/model";
import { NOTHING, selection } from "@/lib/flux/select";
import { A_MOMENT, gist, isWithin, passingIf, PATIENCE } from "@/lib/triage/faults";
import { describe, named } from "@/lib/triage/fixes";
import { type Fault, type Hold, inspectEach, type Signal } from "@/lib/triage/rule";
import { appliedKinds } from "@/lib/triage/rules/stale/markers";
import type { Scene } from "@/lib/triage/scene";

const selectDeleting = selection((object) => (object.metadata.deletionTimestamp ? [object] : NOTHING));

const deletedAt = (object: KubeObject): number | undefined => parseTime(object.metadata.deletionTimestamp);

/** What has gone wrong since the deletion was asked for. */
function complaintOf({ cluster }: Scene, object: KubeObject): string | undefined {
  const since = deletedAt(object) ?? 0;
  const conditions = conditionsOf(object).filter(({ type, status, changedAt = since }) => {
    return (
      changedAt >= since &&
      (type === "Ready" ? status === "False" : status === "True" && /^Namespace|^Terminating$/.test(type))
    );
  });
  const warning = isFlux(object) ? standingWarnings(cluster, readFlux(object))[0] : undefined;
  const said = conditions.map(({ message }) => message).join(" ");
  return said || ((warning?.lastSeen ?? 0) >= since ? warning?.message : undefined);
}

function stuck(scene: Scene, object: KubeObject): Fault {
  const subject = refOf(object);
  const since = deletedAt(object);
  const finalizers = [...(object.metadata.finalizers ?? []), ...textsAt(object, "spec", "finalizers")];
  const complaint = complaintOf(scene, object);
  const flux = isFlux(object) ? readFlux(object) : undefined;
  const allowed = flux && complaint ? A_MOMENT : Math.max(PATIENCE, flux?.timeout ?? 0);
  const young = isWithin(allowed, since, scene.now);
  const lastResort = {
    text: "Only as a last resort, remove the finalizers. Whatever they were to clean up is then left behind.",
    command: kubectl("patch", subject, "--type=merge", "-p", '{"metadata":{"finalizers":null}}'),
  };
  return passingIf(young, {
    subject,
    code: "deletion-stuck",
    title: young ? "Being deleted" : "Deletion stuck",
    severity: "warning",
    depth: "symptom",
    onlyIfBlocking: young || !(flux ?? parentOf(object) ?? object.kind === "Namespace"),
    summary: `The deletion of ${named(subject)} ${young ? "waits" : "is stuck"} on ${finalizers.length > 0 ? `the finalizer ${listInWords(finalizers, 2)}` : "its finalizers"}${complaint ? `: ${gist(complaint, 130)}` : ""}.`,
    evidence: [
      {
        ref: subject,
        text: complaint ?? `It has been terminating since ${object.metadata.deletionTimestamp}.`,
      },
    ],
    fix: [
      describe(
        subject,
        "Mend what stops the clean-up, or start the controller that owns the finalizer. The deletion then ends by itself.",
      ),
      ...(object.metadata.finalizers ? [lastResort] : []),
    ],
    since,
  });
}

export function deletions(scene: Scene): Signal[] {
  const { cluster, now } = scene;
  const deleting = selectDeleting(cluster, appliedKinds(cluster));
  const overdue = deleting.filter((object) => !isWithin(PATIENCE, deletedAt(object), now));
  const inNamespace = groupBy(overdue, ({ metadata }) => metadata.namespace);
  return inspectEach(deleting, (object) => {
    const contents = object.kind === "Namespace" ? (inNamespace.get(object.metadata.name) ?? []) : [];
    const text = "A Namespace is not deleted until everything in it is.";
    return [
      stuck(scene, object),
      ...contents.map((inside): Hold => ({ victim: refOf(object), by: refOf(inside), text })),
    ];
  });
}
