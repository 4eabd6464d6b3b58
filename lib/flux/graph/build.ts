import { append, NOTHING, uniqueBy } from "@/lib/base/collections";
import { compareText } from "@/lib/base/words";
import type { FluxObject } from "@/lib/flux/model";
import { waitsForAll } from "@/lib/flux/settings";
import type { Cluster } from "@/lib/store/cluster";
import type { Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import { mapInSteps, type Steps, stepwise } from "@/lib/store/steps";
import { appliesItself, healthChecksOf, settingsOf, sourcesOf } from "./declared";
import { type GraphNode, isLayerId, type Mark, type Unresolved } from "./node";
import { type Link, type Schedule, schedule } from "./waves";

export interface Graph {
  /** In order of id. */
  nodes: readonly GraphNode[];
  indexOf: ReadonlyMap<string, number>;
  schedule: Schedule;
}

/** What an object says of itself and of others, which may not be in the graph. */
export interface Declared {
  id: string;
  settings: ReturnType<typeof settingsOf>;
  parent?: Ref;
  dependsOn: readonly Ref[];
  sources: readonly Ref[];
  chart?: Ref;
  checks: readonly Ref[];
  /** Its health check covers all that it applies. */
  waits: boolean;
}

const distinct = (refs: readonly Ref[]): readonly Ref[] =>
  refs.length > 0 ? uniqueBy(refs, refId) : NOTHING;

export function declaredBy(cluster: Cluster, flux: FluxObject): Declared {
  // A release makes its HelmChart in order to read it, so there the labels do not mean "applies".
  const isOwnChart = flux.ref.kind === "HelmChart" && flux.parent?.kind === "HelmRelease";
  const checks = healthChecksOf(flux.object);
  return {
    id: flux.id,
    settings: settingsOf(cluster, flux),
    parent: appliesItself(flux) || isOwnChart ? undefined : flux.parent,
    dependsOn: distinct(flux.dependsOn),
    sources: distinct(sourcesOf(cluster, flux)),
    chart: flux.chart,
    checks: checks.length > 0 ? checks : NOTHING,
    waits: waitsForAll(flux.object),
  };
}

interface Linked {
  nodes: GraphNode[];
  indexOf: Graph["indexOf"];
  links: Link[];
  /** By node's index: what it needs, and the graph does not hold. */
  lacking: Map<number, (Pick<Unresolved, "type"> & { ref: Ref })[]>;
}

/** Nodes in order of id, with no waves yet. Links name a node by the very text that it has as its id, which is so held once. */
function* linkedNodes(declared: readonly Declared[]): Steps<Linked> {
  const members = declared.toSorted((left, right) => compareText(left.id, right.id));
  const indexOf = new Map<string, number>();
  yield* mapInSteps(members, ({ id }) => indexOf.set(id, indexOf.size));
  const links: Link[] = [];
  const lacking: Linked["lacking"] = new Map();
  let to = 0;

  const link = (type: Link["type"], ref: Ref, isNeeded: boolean): string | undefined => {
    const from = indexOf.get(refId(ref));
    const other = from === undefined ? undefined : members[from];
    if (from !== undefined) links.push({ from, to, type });
    else if (isNeeded && type !== "health") append(lacking, to, { type, ref });
    if (from !== undefined && type === "applies" && other?.waits && isLayerId(members[to]?.id ?? ""))
      links.push({ from: to, to: from, type: "health" });
    return other?.id;
  };
  const linkAll = (type: Link["type"], refs: readonly Ref[]): string[] => {
    const ids = refs.map((ref) => link(type, ref, true));
    return ids.every(isText) ? ids : ids.filter(isText);
  };

  const nodes = yield* mapInSteps(members, (member, index): GraphNode => {
    to = index;
    const { id, settings } = member;
    const parent = member.parent && link("applies", member.parent, true);
    const dependsOn = linkAll("dependsOn", member.dependsOn);
    const sources = linkAll("source", member.sources);
    const chart = member.chart && link("source", member.chart, false);
    const node: GraphNode = {
      id,
      wave: null,
      dependsOn,
      reads: chart ? sources.concat(chart) : sources,
      ...settings,
      parent,
    };
    const checks = linkAll("health", member.checks);
    if (checks.length > 0) node.checks = checks;
    return node;
  });
  return { nodes, indexOf, links, lacking };
}

const isText = (id: string | undefined): id is string => id !== undefined;

// A node shares its marks with its declaration, which later graphs use too.
function mark(node: GraphNode | undefined, added: Mark): void {
  if (node) node.marks = [...node.marks, added];
}

/** All that follows from the declarations alone. */
const outlineOf = stepwise(function* (declared: readonly Declared[]): Steps<Graph & Pick<Linked, "lacking">> {
  const { nodes, indexOf, links, lacking } = yield* linkedNodes(declared);
  yield;
  const order = schedule(nodes.length, links);
  yield;
  for (const index of order.cycles.flat()) mark(nodes[index], "cycle");
  for (const index of order.deadlocks.flat()) mark(nodes[index], "deadlock");
  nodes.forEach((node, index) => {
    node.wave = order.waves[index] ?? null;
    if (node.wave === null && !node.marks.includes("cycle")) mark(node, "behind-cycle");
  });
  return { nodes, indexOf, schedule: order, lacking };
});

export function buildGraph(cluster: Cluster, declared: readonly Declared[]): Graph {
  const { nodes, indexOf, schedule: order, lacking } = outlineOf(declared);
  const withLacks = (node: GraphNode, index: number): GraphNode => {
    const unresolved = lacking
      .get(index)
      ?.map(({ type, ref }) => ({ type, id: refId(ref), presence: cluster.presenceOf(ref) }));
    if (!unresolved) return node;
    const isDangling = unresolved.some(({ presence }) => presence === "absent");
    return { ...node, unresolved, marks: isDangling ? [...node.marks, "dangling"] : node.marks };
  };
  return { nodes: nodes.map(withLacks), indexOf, schedule: order };
}
