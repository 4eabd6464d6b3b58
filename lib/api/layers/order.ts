import { z } from "zod";
import { type Page, pageOf, pageParams } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import { graphOf } from "@/lib/flux/graph/graph";
import { type ColdStart, coldStartOf, type Lockdown, lockdownOf } from "@/lib/flux/graph/ordering";
import { type UndeclaredOrder, undeclaredOrder } from "@/lib/flux/graph/undeclared";
import { hasInventory } from "@/lib/flux/impact/guards";
import { LAYER_KINDS } from "@/lib/flux/kinds";
import { indexWhere } from "@/lib/store/indexes";

export interface OrderReply extends Omit<ColdStart, "waves"> {
  waves: ({ wave: number } & Page<string>)[];
  undeclared: Page<UndeclaredOrder>;
  /** Layers that record no inventory, so that what they use is not known. */
  withoutInventory: number;
  lockdown: Lockdown[];
}

const lackingInventory = indexWhere(LAYER_KINDS, (layer) => !hasInventory(layer));

export const orderView = defineView(z.object(pageParams), ({ cluster }, page): OrderReply => {
  const { waves, ...coldStart } = coldStartOf(graphOf(cluster));
  return {
    ...coldStart,
    waves: waves.map(({ wave, layers }) => ({ wave, ...pageOf(layers, page) })),
    undeclared: pageOf(undeclaredOrder(cluster), page),
    withoutInventory: lackingInventory(cluster).length,
    lockdown: lockdownOf(cluster),
  };
});
