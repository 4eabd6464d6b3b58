import { z } from "zod";
import { pageOf, pageParams } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import type { Graph } from "@/lib/flux/graph/build";
import { graphOf } from "@/lib/flux/graph/graph";
import { type GraphNode, isLayerId, type LinkType } from "@/lib/flux/graph/node";
import type { NodeStatus } from "@/lib/flux/graph/status";
import { findFlux, type FluxObject } from "@/lib/flux/model";
import type { FluxState } from "@/lib/flux/state";
import { derived } from "@/lib/store/derived";
import type { Ref } from "@/lib/store/object";
import { statusesOf } from "./statuses";
import { tryParseRef } from "@/lib/store/ref";

export interface LayerNode extends Omit<GraphNode, "parent" | "dependsOn" | "reads"> {
  ref: Ref;
  state: FluxState;
  revision?: string;
}

export interface LayerEdge {
  from: Ref;
  to: Ref;
  type: LinkType;
}

export interface LayersReply {
  nodes: LayerNode[];
  /** Those that lead to this page's nodes. */
  edges: LayerEdge[];
  offset: number;
  total: number;
}

const LAST = Number.MAX_SAFE_INTEGER;

const inWaveOrder = derived(({ nodes }: Graph) => {
  const byWave = (isLayer: boolean): GraphNode[] =>
    nodes
      .filter(({ id }) => isLayerId(id) === isLayer)
      .sort((left, right) => (left.wave ?? LAST) - (right.wave ?? LAST));
  return byWave(true).concat(byWave(false));
});

/** Layers by wave, then sources. */
export const layersView = defineView(z.object(pageParams), ({ cluster }, page): LayersReply => {
  const objectOf = (id: string): FluxObject | undefined => findFlux(cluster, tryParseRef(id));
  const { items, offset, total } = pageOf(inWaveOrder(graphOf(cluster)), page);
  const reply: LayersReply = { nodes: [], edges: [], offset, total };
  for (const { parent, dependsOn, reads, ...node } of items) {
    const flux = objectOf(node.id);
    if (!flux) continue;
    reply.nodes.push({ ref: flux.ref, state: flux.state, ...node, revision: flux.revision });
    const link = (type: LinkType, ids: string[]): void => {
      for (const from of ids.flatMap((id) => objectOf(id) ?? [])) {
        reply.edges.push({ from: from.ref, to: flux.ref, type });
      }
    };
    link("applies", node.marks.includes("self-applied") ? [node.id] : parent ? [parent] : []);
    link("dependsOn", dependsOn);
    link("source", reads);
  }
  return reply;
});

export interface GraphReply {
  nodes: readonly GraphNode[];
  statuses: NodeStatus[];
}

/** What the screen draws. Structure and status travel apart, so a change of status sends and moves nothing else. */
export const graphView = defineView(z.object({}), (context): GraphReply => ({
  nodes: graphOf(context.cluster).nodes,
  statuses: statusesOf(context),
}));
