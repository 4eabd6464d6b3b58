import { count } from "@/lib/cluster/words";
import { graphOf } from "@/lib/flux/graph/graph";
import { troubleOf } from "@/lib/flux/graph/status";
import type { Tally } from "@/lib/views/tally";
import type { ViewContext } from "@/lib/views/view";
import { commitView, revisionsView } from "./commit";
import { graphView, layersView, statusesOf } from "./estate";
import { nodeView } from "./node";
import { orderView } from "./order";
import { impactView, inventoryView, pruneView } from "./prune";

export type { CommitReply, Spread } from "./commit";
export type { GraphReply, LayersReply } from "./estate";
export type { NodeReply } from "./node";
export type { OrderReply } from "./order";
export type { ImpactReply, InventoryReply, PruneReply } from "./prune";

export const layersViews = {
  layers: layersView,
  "layers/graph": graphView,
  "layers/node": nodeView,
  "layers/order": orderView,
  "layers/prune": pruneView,
  "layers/inventory": inventoryView,
  "layers/commit": commitView,
  "layers/revisions": revisionsView,
  impact: impactView,
};

/** The same figure as the screen's "Only broken". */
export function layersTally(context: ViewContext): Tally | undefined {
  const statuses = new Map(statusesOf(context).map((status) => [status.id, status]));
  const broken = graphOf(context.cluster).nodes.filter(
    (node) => troubleOf(node, statuses.get(node.id)) > 0,
  ).length;
  if (broken === 0) return undefined;
  return {
    count: broken,
    tone: "warning",
    label: `${count(broken, "layer or source", "layers and sources")} broken or held up`,
  };
}
