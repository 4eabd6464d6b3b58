import { extended, NOTHING } from "@/lib/base/collections";
import { isEqual } from "@/lib/base/fields";
import type { Graph } from "@/lib/flux/graph/build";
import { GRAPH_KINDS, graphOf } from "@/lib/flux/graph/graph";
import { isLayerId } from "@/lib/flux/graph/node";
import { type NodeStatus, troubleInStatus, troubleOf } from "@/lib/flux/graph/status";
import { readFlux } from "@/lib/flux/model";
import { derived, reusing } from "@/lib/store/derived";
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

/** All that the graph shows of an alarm. */
interface Alarm {
  id: string;
  title: string;
  subject: string;
  blocked: readonly string[];
}

const idsOf = derived((refs: Finding["blocked"]) => refs.map((ref) => refId(ref)));

const alarmOf = derived(({ id, title, subject, blocked }: Finding): Alarm => {
  return { id, title, subject: refId(subject), blocked: idsOf(blocked) };
});

const reused = reusing(({ id }: Alarm) => id, isEqual);

/** The least urgent first. It stays the same list while findings change only their words. */
const alarmsOf = derived((scene: Scene) =>
  reused(scene, triage(scene).filter(isAlarm).reverse().map(alarmOf)),
);

const concernsOf = derived((scene: Scene): ReadonlyMap<string, Concern> => {
  const concerns = new Map<string, Concern>();
  const alarms = alarmsOf(scene);
  const { indexOf } = graphOf(scene.cluster);
  for (const { title, subject, blocked } of alarms) {
    const cause = indexOf.has(subject) ? [subject] : [];
    const own: Concern = { role: "held", finding: title, ...(cause.length > 0 && { blockedBy: cause }) };
    for (const id of blocked) {
      const others = concerns.get(id)?.blockedBy;
      concerns.set(id, others ? { ...own, blockedBy: others.concat(cause) } : own);
    }
  }
  for (const { subject, title } of alarms)
    concerns.set(subject, { ...concerns.get(subject), role: "cause", finding: title });
  return concerns;
});

/** Those that have a status even if they are ready. */
const namedNodes = derived((scene: Scene): ReadonlyMap<string, Concern> => {
  const { indexOf } = graphOf(scene.cluster);
  const named = new Map<string, Concern>();
  // A healthy source whose own spec may be old misleads nobody, and would only crowd the picture.
  for (const [id, concern] of concernsOf(scene))
    if ((concern.role === "cause" || isLayerId(id)) && indexOf.has(id)) named.set(id, concern);
  return named;
});

function withConcern(status: NodeStatus, concern: Concern | undefined): NodeStatus {
  return concern ? extended(status, concern) : status;
}

export const statusesOf = derived((scene: Scene): NodeStatus[] => {
  const concerns = concernsOf(scene);
  const statuses = unreadyNodes.all(scene.cluster).map((one) => withConcern(one, concerns.get(one.id)));
  const unready = new Set(statuses.map(({ id }) => id));
  for (const [id, concern] of namedNodes(scene))
    if (!unready.has(id)) statuses.push({ id, state: "ready", ...concern });
  return statuses;
});

const wronglyDeclared = derived(({ nodes }: Graph) =>
  nodes.filter((node) => troubleOf(node, undefined) > 0).map(({ id }) => id),
);

/** The same figure as the screen's "Only broken". */
export const countBroken = derived((scene: Scene): number => {
  const [named, concerns] = [namedNodes(scene), concernsOf(scene)];
  const others = new Set(wronglyDeclared(graphOf(scene.cluster)).filter((id) => !named.has(id)));
  for (const status of unreadyNodes.all(scene.cluster)) {
    const { id } = status;
    if (!named.has(id) && troubleInStatus(withConcern(status, concerns.get(id))) > 0) others.add(id);
  }
  return named.size + others.size;
});
