import type { Cluster } from "@/lib/cluster/cluster";
import type { Ref } from "@/lib/cluster/object";
import { compareText, refId } from "@/lib/cluster/ref";
import type { FluxObject } from "@/lib/flux/model";
import { healthChecksOf, settingsOf, sourcesOf, waitsForAll } from "./declared";
import { type GraphNode, isLayerId, type LinkType, type Mark } from "./node";
import { type Link, type Schedule, schedule } from "./waves";

export interface Graph {
  /** In order of id. */
  nodes: readonly GraphNode[];
  indexOf: ReadonlyMap<string, number>;
  schedule: Schedule;
}

function readNode(cluster: Cluster, flux: FluxObject, indexOf: Graph["indexOf"]): GraphNode {
  const node: GraphNode = { id: flux.id, wave: null, dependsOn: [], reads: [], ...settingsOf(cluster, flux) };
  const resolve = (type: LinkType, refs: Ref[]): string[] =>
    [...new Map(refs.map((ref) => [refId(ref), ref]))].flatMap(([id, ref]) => {
      if (indexOf.has(id)) return [id];
      (node.unresolved ??= []).push({ type, id, presence: cluster.presenceOf(ref) });
      return [];
    });

  // A release makes its HelmChart in order to read it, so there the labels do not mean "applies".
  const isOwnChart = flux.ref.kind === "HelmChart" && flux.parent?.kind === "HelmRelease";
  if (flux.parent && refId(flux.parent) !== flux.id && !isOwnChart) {
    node.parent = resolve("applies", [flux.parent])[0];
  }
  node.dependsOn = resolve("dependsOn", flux.dependsOn);
  node.reads = resolve("source", sourcesOf(flux));
  if (flux.chart && indexOf.has(refId(flux.chart))) node.reads.push(refId(flux.chart));
  if (node.unresolved?.some(({ presence }) => presence === "absent")) node.marks.push("dangling");
  return node;
}

function linksAmong(objects: FluxObject[], nodes: GraphNode[], indexOf: Graph["indexOf"]): Link[] {
  const links: Link[] = [];
  const link = (type: Link["type"], fromId: string, toId: string): void => {
    const [from, to] = [indexOf.get(fromId), indexOf.get(toId)];
    if (from !== undefined && to !== undefined) links.push({ from, to, type });
  };
  const waiting = new Set(objects.filter(({ object }) => waitsForAll(object)).map(({ id }) => id));
  for (const { id, parent, dependsOn, reads } of nodes) {
    if (parent) link("applies", parent, id);
    if (parent && waiting.has(parent) && isLayerId(id)) link("health", id, parent);
    for (const dependency of dependsOn) link("dependsOn", dependency, id);
    for (const source of reads) link("source", source, id);
  }
  for (const { id, object } of objects) {
    for (const checked of healthChecksOf(object)) link("health", refId(checked), id);
  }
  return links;
}

export function buildGraph(cluster: Cluster, members: readonly FluxObject[]): Graph {
  const objects = members.toSorted((left, right) => compareText(left.id, right.id));
  const indexOf = new Map(objects.map(({ id }, index) => [id, index]));
  const nodes = objects.map((flux) => readNode(cluster, flux, indexOf));
  const order = schedule(nodes.length, linksAmong(objects, nodes, indexOf));

  const markAll = (loops: number[][], mark: Mark): void => {
    for (const index of loops.flat()) nodes[index]?.marks.push(mark);
  };
  markAll(order.cycles, "cycle");
  markAll(order.deadlocks, "deadlock");
  nodes.forEach((node, index) => {
    node.wave = order.waves[index] ?? null;
    if (node.wave === null && !node.marks.includes("cycle")) node.marks.push("behind-cycle");
  });
  return { nodes, indexOf, schedule: order };
}
