import { whyViewIsPartial } from "@/lib/api/shell/watched";
import { whatWasChecked } from "@/lib/api/triage/checked";
import { whyUnread } from "@/lib/api/triage/unread";
import type { ViewContext } from "@/lib/api/view";
import { capitalized } from "@/lib/base/words";
import type { CoverageState } from "@/lib/store/coverage";
import { KINDS, KNOWN_KINDS } from "@/lib/store/kinds";

export type ClusterState = "live" | "syncing" | "stale" | "unreachable" | "forbidden";

/** How far what is said of one cluster can be trusted. */
export interface Standing {
  state: ClusterState;
  /** Why having no finding would prove nothing. A cluster that has one is never counted as healthy. */
  problem?: string;
  /** Set when only some of its namespaces can be seen. */
  partial?: string;
  /** Set when a past moment was asked for, and its history does not hold it. */
  isUnrecorded?: true;
  /** Set when this is a past moment, from its history. `state` is then as it was. */
  isRewound?: true;
  /** Set when it is simulated. */
  isDemo?: true;
}

// A spoke has no Flux objects, and is judged by its workloads.
const TELLING_KINDS = [KINDS.Kustomization, KINDS.HelmRelease, KINDS.Deployment, KINDS.Pod];

function stateOf({ cluster, source }: ViewContext): ClusterState {
  if (source.problem) return KNOWN_KINDS.some((kind) => cluster.count(kind) > 0) ? "stale" : "unreachable";
  const states = TELLING_KINDS.map((kind) => cluster.statusOf(kind).state);
  const has = (state: CoverageState): boolean => states.includes(state);
  if (has("stale") || source.isFrozen) return "stale";
  if (KNOWN_KINDS.some((kind) => cluster.statusOf(kind).state === "syncing")) return "syncing";
  return has("forbidden") && !has("synced") ? "forbidden" : "live";
}

function whyPartial({ cluster }: ViewContext): string | undefined {
  const isNarrowed = TELLING_KINDS.some((kind) => cluster.statusOf(kind).namespaces !== undefined);
  return whyViewIsPartial(cluster) ?? (isNarrowed ? "You may see only some of its namespaces." : undefined);
}

export function standingOf(context: ViewContext, namespace?: string): Standing {
  const state = stateOf(context);
  const unread = context.source.problem ?? whyUnread(context, whatWasChecked(context.cluster), namespace);
  const fallback = {
    live: undefined,
    syncing: "It is still being read.",
    stale: "Its watches are behind, so this is old data.",
    unreachable: "It cannot be reached.",
    forbidden: "Neither its Flux objects nor its workloads may be listed.",
  };
  const problem = unread ? capitalized(unread.trim()) : fallback[state];
  const isDemo = (context.source.rewound?.from ?? context.source.mode) === "demo";
  const isRewound = context.source.rewound !== undefined;
  return {
    state,
    problem,
    partial: whyPartial(context),
    ...(isRewound && { isRewound }),
    ...(isDemo && { isDemo }),
  };
}
