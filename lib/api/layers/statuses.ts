import { extended, NOTHING } from "@/lib/base/collections";
import type { Graph } from "@/lib/flux/graph/build";
import { GRAPH_KINDS, graphOf } from "@/lib/flux/graph/graph";
import { isLayerId } from "@/lib/flux/graph/node";
import { type NodeStatus, troubleInStatus, troubleOf } from "@/lib/flux/graph/status";
import { readFlux } from "@/lib/flux/model";
import { derived } from "@/lib/store/derived";
import { index } from "@/lib/store/indexes";
import { refId } from "@/lib/store/ref";
import { type Finding, isAlarm } from "@/lib/triage/finding";
import type { Scene } from "@/lib/triage/scene";
import { triage } from "@/lib/triage/triage";

type Concern = Pick<NodeStatus, "role" | "finding" | "blockedBy">;

const unreadyNodes = index(GRAPH_KINDS, (object): readonly NodeStatus[] => {
  const { id, state, ready } = readFlux(object);
  if (state === "ready") return NOTHING;
  return [{ id, state, reason: ready?.status === "True" ? undefined : ready?.reason }];
});

const blockedIdsOf = derived(({ blocked }: Finding): string[] => blocked.map((victim) => refId(victim)));

function concernsOf(scene: Scene): Map<string, Concern> {
  const concerns = new Map<string, Concern>();
  const alarms = triage(scene).filter(isAlarm).reverse();
  const { indexOf } = graphOf(scene.cluster);
  for (const finding of alarms) {
    const cause = [refId(finding.subject)].filter((id) => indexOf.has(id));
    const own: Concern = {
      role: "held",
      finding: finding.title,
      ...(cause.length > 0 && { blockedBy: cause }),
    };
    for (const id of blockedIdsOf(finding)) {
      const others = concerns.get(id)?.blockedBy;
      concerns.set(id, others ? { ...own, blockedBy: others.concat(cause) } : own);
    }
  }
  for (const { subject, title } of alarms)
    concerns.set(refId(subject), { ...concerns.get(refId(subject)), role: "cause", finding: title });
  return concerns;
}

export const statusesOf = derived((scene: Scene): NodeStatus[] => {
  const concerns = concernsOf(scene);
  const statuses = unreadyNodes.all(scene.cluster).map((status) => {
    const concern = concerns.get(status.id);
    if (!concern) return status;
    concerns.delete(status.id);
    return extended(status, concern);
  });
  const { indexOf } = graphOf(scene.cluster);
  for (const [id, concern] of concerns) {
    // A healthy source whose own spec may be old misleads nobody, and would only crowd the picture.
    const isWorthSaying = concern.role === "cause" || isLayerId(id);
    if (isWorthSaying && indexOf.has(id)) statuses.push({ id, state: "ready", ...concern });
  }
  return statuses;
});

const wronglyDeclared = derived(
  ({ nodes }: Graph) => new Set(nodes.filter((node) => troubleOf(node, undefined) > 0).map(({ id }) => id)),
);

/** The same figure as the screen's "Only broken". */
export function countBroken(scene: Scene): number {
  const declared = wronglyDeclared(graphOf(scene.cluster));
  const others = statusesOf(scene).filter(
    (status) => troubleInStatus(status) > 0 && !declared.has(status.id),
  );
  return declared.size + others.length;
}
