import { z } from "zod";
import { whatWasChecked } from "@/lib/api/triage/checked";
import { countBySeverity, type SeverityCounts } from "@/lib/api/triage/findings";
import { whyUnread } from "@/lib/api/triage/unread";
import { manifestsParam, refParam } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import { BadInput } from "@/lib/base/errors";
import { Survey } from "@/lib/flux/impact/survey";
import { groupRendered } from "@/lib/preview/group";
import { type Preview, previewOf, type Question } from "@/lib/preview/preview";
import type { Cluster } from "@/lib/store/cluster";

const anyRef = z.union(
  [
    refParam,
    z.object({
      apiVersion: z.string().optional(),
      kind: z.string(),
      namespace: z.string().optional(),
      name: z.string(),
    }),
  ],
  "expected Kind/namespace/name, or an object with kind, namespace and name",
);

const params = z.object({
  manifests: manifestsParam
    .optional()
    .describe(
      "The output of flux build, or of kustomize build together with `for`. For each Kustomization, all that it will apply.",
    ),
  for: anyRef
    .optional()
    .describe("The Kustomization that applies the manifests, if they have no owner labels."),
  builds: z
    .array(
      z.union(
        [
          z.object({ for: anyRef, error: z.string() }),
          z.object({ for: anyRef, manifests: z.string(), atOldPath: z.string().nullish() }),
        ],
        "expected for, with manifests or an error",
      ),
    )
    .optional()
    .describe(
      "One build for each Kustomization. An empty one applies nothing, and one that failed is a finding. If its path changes, `atOldPath` is the build of the old one, or null if that fails.",
    ),
  notRendered: z
    .array(z.object({ ref: anyRef, reason: z.string() }))
    .default([])
    .describe("What the caller could not render. The reply lists it."),
  dryRun: z
    .boolean()
    .default(false)
    .describe("Also send each manifest but Secrets to the API server as the caller, with dryRun=All."),
});

export interface PreviewReply extends Preview {
  counts: SeverityCounts;
}

/** What the server has read and asked, as the viewer. */
export interface Asked {
  survey: Survey;
  question: Question;
}

export function questionOf(
  cluster: Cluster,
  { notRendered, ...rendered }: z.output<typeof params>,
): Question {
  return { ...groupRendered(cluster, rendered), notRendered };
}

export const NO_DRY_RUN = "A dry-run needs a live cluster, and this is a snapshot, the demo or the past.";

export const previewView = defineView(params, (context, given, asked?: Asked): PreviewReply => {
  const { cluster, source } = context;
  if (given.dryRun && !asked?.question.answers) throw new BadInput(NO_DRY_RUN);
  const preview = previewOf(
    asked?.survey ?? new Survey(cluster),
    context,
    asked?.question ?? questionOf(cluster, given),
  );
  const unread = whyUnread(context, whatWasChecked(cluster));
  return {
    ...preview,
    counts: countBySeverity(preview.findings),
    unread: preview.unread ?? (source.problem ? unread : undefined),
    incomplete: preview.incomplete ?? unread,
  };
});
