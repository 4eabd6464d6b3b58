import { z } from "zod";
import { flagParam, type Page, pageOf, pageParams, refParam } from "@/lib/api/params";
import { whatWasChecked } from "@/lib/api/triage/checked";
import { whyUnread } from "@/lib/api/triage/unread";
import { defineView } from "@/lib/api/view";
import { BadInput } from "@/lib/base/errors";
import { exposureOf, type Orphan, type Owned } from "@/lib/flux/impact/exposure";
import { hasInventory } from "@/lib/flux/impact/guards";
import { type Impact, impactOf } from "@/lib/flux/impact/impact";
import { guardsIn, type GuardStatus, type Protection } from "@/lib/flux/impact/inventory";
import { whyNothingIsDeleted } from "@/lib/flux/impact/layers";
import { Survey } from "@/lib/flux/impact/survey";
import { type Fate, titleOf } from "@/lib/flux/impact/verdict";
import { isLayer } from "@/lib/flux/kinds";
import { totalsOf } from "./impact-sections";

const impactParams = z.object({
  ref: refParam,
  drop: flagParam
    .default(false)
    .describe(
      "Answer as if the object were removed from Git or from its chart, and what applies it then reconciled.",
    ),
  ...pageParams,
});

export interface ImpactReply extends Impact {
  offset: number;
  /**
   * The length of each whole list, and how many of the deleted and of the unknown hold data. `deletedAtRisk`: how many
   * of the deleted may take data along.
   */
  totals: Record<Fate | "stranded" | "dataLost" | "dataAtRisk" | "deletedAtRisk", number>;
}

export const impactView = defineView(
  impactParams,
  (context, { ref, drop, ...page }, survey?: Survey): ImpactReply => {
    const { cluster } = context;
    const impact = impactOf(survey ?? new Survey(cluster), ref, drop ? "drop" : "delete");
    const { deleted, unknown, kept, stranded } = impact;
    return {
      ...impact,
      deleted: pageOf(deleted, page).items,
      unknown: pageOf(unknown, page).items,
      kept: pageOf(kept, page).items,
      stranded: pageOf(stranded, page).items,
      offset: page.offset,
      totals: totalsOf(impact),
      incomplete: impact.incomplete ?? whyUnread(context, whatWasChecked(cluster)),
    };
  },
);

const inventoryParams = z.object({ ref: refParam, ...pageParams });

export interface InventoryReply extends Page<GuardStatus> {
  recorded: boolean;
  counts: Record<Protection, number>;
  /** Why deleting the layer would delete nothing. */
  spared?: string;
}

export const protectionView = defineView(
  inventoryParams,
  ({ cluster }, { ref, ...page }, fetched?: Survey): InventoryReply => {
    if (!isLayer(ref))
      throw new BadInput(
        `${titleOf(ref)} has no inventory. Name a Kustomization, HelmRelease, ResourceSet or FluxInstance.`,
      );
    const survey = fetched ?? new Survey(cluster);
    const layer = survey.require(ref);
    const statuses = guardsIn(survey, layer);
    const counts = { guarded: 0, moved: 0, unguarded: 0, unknown: 0, missing: 0 };
    for (const { protection } of statuses) counts[protection] += 1;
    return {
      ...pageOf(statuses, page),
      recorded: hasInventory(layer),
      counts,
      spared: whyNothingIsDeleted(survey, layer),
    };
  },
);

export interface PruneReply {
  unguarded: Page<Owned>;
  orphans: Page<Orphan>;
}

export const pruneView = defineView(z.object(pageParams), ({ cluster }, page): PruneReply => {
  const { unguarded, orphans } = exposureOf(cluster);
  return { unguarded: pageOf(unguarded, page), orphans: pageOf(orphans, page) };
});
