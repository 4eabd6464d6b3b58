import { z } from "zod";
import { type Page, pageOf, pageParams } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import { type Progress, traceCommit, type Whereabouts } from "@/lib/flux/graph/commit";
import { type HeldRevision, heldRevisions } from "@/lib/flux/graph/revisions";

export interface Spread extends Page<Whereabouts> {
  counts: Record<Progress, number>;
}

export interface CommitReply {
  matched: string[];
  sources: Spread;
  layers: Spread;
  unseenSources: number;
}

// All of `git show` may be pasted. The hash is at its start.
const pasted = z
  .string()
  .trim()
  .min(1)
  .transform((text) => text.slice(0, 500));

export const commitView = defineView(
  z.object({
    revision: pasted.describe("A commit's hash or its start, a tag, or a revision as Flux prints it."),
    ...pageParams,
  }),
  ({ cluster }, { revision, ...page }): CommitReply => {
    const { sources, layers, ...rest } = traceCommit(cluster, revision);
    const summarise = (all: Whereabouts[]): Spread => {
      const counts = { behind: 0, unhealthy: 0, unknown: 0, here: 0, later: 0 };
      for (const { progress } of all) counts[progress] += 1;
      return { ...pageOf(all, page), counts };
    };
    return { ...rest, sources: summarise(sources), layers: summarise(layers) };
  },
);

export const revisionsView = defineView(z.object(pageParams), ({ cluster }, page): Page<HeldRevision> =>
  pageOf(heldRevisions(cluster), page),
);
