// The tools, for both transports. Each is a view of the registry, with a part of its parameters.
import type { Params } from "@/lib/api/address";
import type { FleetViewName, ReplyOf, ViewName } from "@/lib/api/registry";
import { type Fields, textAt } from "@/lib/base/fields";
import { withoutSecrets } from "@/lib/preview/input";

export type ReadName = ViewName | FleetViewName;

export interface Where {
  cluster?: string;
  at?: string;
}

/** All that a transport supplies. It answers as the caller, and no view writes. */
export type Ask = <Name extends ReadName>(name: Name, params: Params, where: Where) => Promise<ReplyOf<Name>>;

export interface Tool {
  title: string;
  description: string;
  view: ReadName;
  /** The view's parameters that a caller may give. */
  takes: string[];
  /** Those that must be given, if more than the view requires. */
  needs?: string[];
  /** In place of the view's schema for a parameter, where that takes more forms than a model needs. */
  simpler?: Record<string, Fields>;
  /** Where the view's own defaults would give too much. */
  defaults?: Params;
  /** Changes what was given, before it may leave for another Sluice. */
  prepare?: (given: Params) => Params;
  /** The field that the reply's `total` counts. */
  pagedList?: string;
  /** The view that answers with `allClusters`. */
  acrossClusters?: FleetViewName;
}

const PAGE = ["offset", "limit"];

export const TOOLS: Record<string, Tool> = {
  findings: {
    title: "Why is it not reconciling?",
    description:
      "Start here. The root causes of what Flux cannot reconcile, most urgent first, one finding for each cause. Each has its evidence from symptom to cause, what changed just before, what it blocks, and the steps of its fix in order. `confidence` says whether the cause is established, likely or unexplained. With several clusters, set `allClusters`, or it answers for one only. No findings proves nothing while `unread` is set.",
    view: "findings",
    takes: ["severity", "namespace", "q", ...PAGE],
    defaults: { limit: 10, cap: 10 },
    pagedList: "findings",
    acrossClusters: "fleet/findings",
  },
  finding: {
    title: "All that one cause blocks",
    description:
      "One finding by its id, with all its evidence and a page of the objects that it blocks. There is no `finding` in the reply once the cause is gone.",
    view: "finding",
    takes: ["id", ...PAGE],
    defaults: { limit: 30 },
  },
  object: {
    title: "One object",
    description:
      "One Kubernetes object of any kind: its status in words, conditions, revisions, recent Events, what it waits for, what waits for it, and the findings that concern it. `presence` tells an object that is absent from one that is hidden from you or unknown. Secrets are never read.",
    view: "object",
    takes: ["ref"],
    defaults: { waiters: 20 },
  },
  changes: {
    title: "What changed?",
    description:
      "What changed in a window of time, newest first: revisions, chart versions, images, edits and suspends, and the actions that people took through Sluice. It is evidence, not blame. Nothing was recorded within `gaps`, so of those times it knows only the changes that present findings name.",
    view: "changes",
    takes: ["since", "until", "namespace", ...PAGE],
    defaults: { limit: 50 },
    pagedList: "changes",
  },
  incidents: {
    title: "Past and present incidents",
    description:
      "The incidents of a window of time, newest first, each with its cause, when it opened and when it was resolved. Nothing was recorded within `gaps`, so an empty list proves nothing about those times. To see the cluster as it was, give an incident's `openedAt` as `at` to another tool.",
    view: "incidents",
    takes: ["since", "until", "namespace", "severity", ...PAGE],
    defaults: { limit: 15, cap: 5 },
    pagedList: "incidents",
  },
  incident: {
    title: "One incident's story",
    description:
      "One incident by its id, in order of time: what changed, who did what, and what ended it. Use it to write a post-mortem.",
    view: "incident",
    takes: ["id"],
  },
  impact: {
    title: "What would a deletion destroy?",
    description:
      "What Flux and Kubernetes would delete and keep if one object were deleted, or removed from Git, and which data would be lost. It deletes nothing. What is under `unknown` may be deleted too.",
    view: "impact",
    takes: ["ref", "drop", ...PAGE],
    simpler: { drop: { type: "boolean" } },
    defaults: { limit: 50 },
  },
  commit: {
    title: "Where is my commit?",
    description:
      "How far a commit, tag or revision has got: which sources have fetched it, which Kustomizations and HelmReleases have applied it, and why the others have not.",
    view: "layers/commit",
    takes: ["revision", ...PAGE],
    defaults: { limit: 50 },
    acrossClusters: "fleet/commit",
  },
  preview: {
    title: "What would this merge do?",
    description:
      "What merging rendered manifests would add, move, delete and block. It writes nothing. Give all that a Kustomization will apply, not only what changed: whatever is left out counts as removed. No findings proves nothing while `unread` or `incomplete` is set.",
    view: "preview",
    takes: ["manifests", "for"],
    needs: ["manifests"],
    simpler: { manifests: { type: "string" }, for: { type: "string" } },
    prepare: (given) => ({
      ...given,
      manifests: [withoutSecrets({ name: "Manifests", text: textAt(given, "manifests") ?? "" })],
    }),
  },
  clusters: {
    title: "Clusters",
    description:
      "Each cluster that this Sluice answers for, with its state and its counts of findings. The other tools take a name from here as `cluster`, and otherwise answer for the first.",
    view: "clusters",
    takes: [],
  },
};
