import { isCustomKind } from "@/lib/kube/complaints";
import type { Cluster } from "@/lib/store/cluster";
import type { Ref } from "@/lib/store/object";
import { refName } from "@/lib/store/ref";
import { covers, FULL_SCOPE } from "@/lib/store/scope";
import { type Fault, passingIf, symptom } from "@/lib/triage/signals";
import type { Graph, Link } from "./graph";
import { derived } from "@/lib/store/derived";
import type { Wording } from "./words";

/** It repeats only what the victim itself says, so nothing hidden can get into it. */
function heldOutOfSight(cluster: Cluster, { victim: node, by }: Link, text: string): Fault {
  const { kind } = by.ref;
  const type = cluster.kindOf(by.ref);
  const isTheirRight = !type || !covers(cluster.scope.list(type), by.ref.namespace);
  const where = isTheirRight ? "that you may not see" : "in a namespace that Sluice does not watch";
  const own = node.faults.find((fault) => fault.role === "fallback");
  return passingIf(
    own?.passing === true,
    symptom("cause-hidden", {
      subject: node.ref,
      severity: own?.severity ?? "warning",
      summary: `${node.ref.kind} ${refName(node.ref)} is held up by a ${kind} ${where}, so Sluice cannot show you the cause.`,
      evidence: [{ ref: node.ref, text }],
      fix: [{ text: `Send this finding to someone who may list that ${kind}, such as the platform team.` }],
      since: own?.since,
      confidence: "unexplained",
      shared: { key: by.id },
    }),
  );
}

/** A viewer's cluster does not even name a custom kind that they may list nowhere. */
function isHidden(cluster: Cluster, ref: Ref): boolean {
  const kind = cluster.kindOf(ref);
  return kind && isCustomKind(kind)
    ? !cluster.mayList(kind, ref.namespace)
    : cluster.presenceOf(ref) === "hidden";
}

const seesAll = derived(
  (cluster: Cluster): boolean =>
    cluster.scope.key === FULL_SCOPE.key && cluster.kinds().every((kind) => cluster.isWatched(kind)),
);

/** Ends each chain that leaves the viewer's scope with a fault that says so. */
export function markHidden(graph: Graph, cluster: Cluster, wording: Wording): void {
  if (seesAll(cluster)) return;
  for (const node of graph.nodes.values()) {
    const link = node.heldBy.find(({ by }) => isHidden(cluster, by.ref));
    if (!link || node.faults.some((fault) => fault.role === "symptom")) continue;
    if (isHidden(cluster, node.ref)) continue;
    const fault = heldOutOfSight(cluster, link, wording.text(link.hold));
    node.faults = [...node.faults.filter((other) => other.role !== "fallback"), fault];
  }
}
