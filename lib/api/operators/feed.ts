import { z } from "zod";
import { searchParam } from "@/lib/api/filter";
import { pageOf, pageParams } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import { type Show, SHOWS } from "@/lib/operators/record/feed-filters";
import { TRIGGER_SOURCES } from "@/lib/operators/record/observation";
import { derived } from "@/lib/store/derived";
import { refId } from "@/lib/store/ref";
import { ledgerOf, operatorNamed } from "./ledger";
import { operatorParam, semanticsParam } from "./params";
import { type FeedRow, ROWS_OF } from "./rows";

function isShown({ spread, nearMiss }: FeedRow, show: Show): boolean {
  switch (show) {
    case "all":
      return true;
    case "relevant":
      return Boolean(spread ?? nearMiss);
    case "matched":
      return Boolean(spread);
    case "near-miss":
      return Boolean(nearMiss);
    case "unmatched":
      return !spread;
    case "differing":
    case "merged":
      return Boolean(spread?.[show]);
    default:
      return Boolean(spread?.outcomes[show]);
  }
}

const searchTextOf = derived(({ object, event, declaration, key }: FeedRow) =>
  [
    refId(object),
    declaration,
    key?.id,
    event?.type,
    event?.reason,
    event?.regarding && refId(event.regarding),
    event?.note,
  ]
    .join(" ")
    .toLowerCase(),
);

export const feedView = defineView(
  z.object({
    operator: operatorParam,
    semantics: semanticsParam,
    source: z
      .enum(TRIGGER_SOURCES)
      .default("events")
      .describe("Kubernetes Events, changes to watched objects, or changes to the operator's own objects."),
    show: z.enum(SHOWS).default("relevant").describe("Which rows to give."),
    declaration: z.string().optional().describe("Only rows for this declaration of the Katalog."),
    search: searchParam,
    ...pageParams,
  }),
  (
    context,
    { operator, semantics = context.settings.semantics, source, show, declaration, search, ...page },
  ) => {
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    const rows: FeedRow[] = [];
    for (const observation of ledgerOf(context, operatorNamed(context, operator)).observations) {
      if (observation.source !== source) continue;
      for (const row of ROWS_OF[semantics](observation)) {
        const isWanted = isShown(row, show) && (!declaration || row.declaration === declaration);
        if (isWanted && words.every((word) => searchTextOf(row).includes(word))) rows.push(row);
      }
    }
    return { rows: pageOf(rows, page) };
  },
);
