import { count } from "@/lib/cluster/words";
import { graphObjects } from "@/lib/flux/graph/graph";
import { isLayerId } from "@/lib/flux/graph/node";
import type { Tally } from "@/lib/views/tally";
import type { ViewContext } from "@/lib/views/view";
import { commitView, revisionsView } from "./commit";
import { graphView, layersView } from "./estate";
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

export function layersTally({ cluster }: ViewContext): Tally | undefined {
  const stuck = graphObjects(cluster).filter(
    ({ id, state }) => (state === "failed" || state === "stalled" || state === "waiting") && isLayerId(id),
  ).length;
  return stuck > 0
    ? { count: stuck, tone: "neutral", label: `${count(stuck, "layer")} failing or waiting` }
    : undefined;
}
