import { uniqueBy } from "@/lib/base/collections";
import { textAt } from "@/lib/base/fields";
import { clip, compareText } from "@/lib/base/words";
import type { FluxObject } from "@/lib/flux/model";
import type { Cluster } from "@/lib/store/cluster";
import type { Ref } from "@/lib/store/object";
import { named, refId, refName } from "@/lib/store/ref";
import { mapInSteps, resumably, type Steps, stepwise } from "@/lib/store/steps";
import { type Branch, branchesOf, isStuck, type Reader } from "./branches";
import { objectsById } from "./graph";
import { revisionKey } from "./revision-order";
import { matcherFor } from "./revisions";
import { STILL_CHECKING, type Trail, type Visit, wasUndone } from "./trail";

/**
 * `unhealthy`: it applied the revision, and is not Ready with it. `later`: it has moved on to a newer revision. Whether
 * that includes the change, only Git knows. `unknown`: it is at another revision, and nothing shows which came first.
 */
export const PROGRESSES = ["behind", "unhealthy", "unknown", "here", "later"] as const;
export type Progress = (typeof PROGRESSES)[number];

export interface Whereabouts {
  id: string;
  progress: Progress;
  /** What it holds or has applied. */
  revision?: string;
  /** Why it is behind, or what to know although it is not. */
  why?: string;
}

export interface CommitTrace {
  /** The revisions that the text matched. More than one hash means that it was ambiguous. */
  matched: string[];
  sources: Whereabouts[];
  layers: Whereabouts[];
  /** Sources that layers read, and that may hold the revision, but that are hidden or were not read. */
  unseenSources: number;
}

const NO_ORDER = "Nothing shows whether its revision came before or after.";

export const said = ({ ready }: FluxObject): string =>
  clip(ready?.message.trim() || "it gives no reason", 200);

function whySourceLags(source: FluxObject): string {
  if (source.suspended) return "It is suspended.";
  if (source.ready?.status === "False") return `It cannot fetch: ${said(source)}`;
  return `It has not fetched it yet. It looks every ${textAt(source.object, "spec", "interval") ?? "interval"}.`;
}

function whyLayerLags({ layer, chain, root, unseen }: Reader, source: Progress | undefined): string {
  const lagging = source === "behind" ? root : chain.find((one) => one !== root && isStuck(one));
  if (layer.suspended) return "It is suspended.";
  if (lagging) return `Its ${named(lagging.ref)} is behind. ${whySourceLags(lagging)}`;
  if (layer.state === "waiting") return `It is waiting: ${said(layer)}`;
  if (layer.ready?.reason === "HealthCheckFailed")
    return `What it last applied is not healthy: ${said(layer)}`;
  if (layer.ready?.status === "False") return `It failed: ${said(layer)}`;
  if (layer.state === "progressing") return "It is reconciling now.";
  return unseen
    ? `Its ${named(unseen)} cannot be seen, and may not have fetched it.`
    : "It has not picked it up yet.";
}

function whatBecameOfIt(trail: Trail, visit: Visit): string | undefined {
  const remarks = [
    visit.failure && `It failed on this revision (${visit.failure}).`,
    wasUndone(trail, visit) && "Its manifests are back to what they were before it, as after a revert.",
  ];
  return remarks.filter(Boolean).join(" ") || undefined;
}

function whyChartMayBeOld({ chain }: Reader): string | undefined {
  const chart = chain.find(({ ref }) => ref.kind === "HelmChart");
  if (!chart || textAt(chart.object, "spec", "reconcileStrategy") === "Revision") return undefined;
  return "An edit to its chart arrives only with a new chart version (reconcileStrategy: ChartVersion).";
}

type Placing = (revision: string | undefined) => Exclude<Progress, "unhealthy">;

export function whereIs(reader: Reader, place: Placing): Whereabouts {
  const { layer, root, trail } = reader;
  const { running } = trail;
  const at = { id: layer.id, revision: running?.failure ? running.revision : layer.revision };
  const own = place(running?.revision);
  if (own === "here" && running?.failure) {
    const cause =
      running.failure === STILL_CHECKING || layer.ready?.status !== "False"
        ? `${running.failure}.`
        : said(layer);
    return { ...at, progress: "unhealthy", why: `It applied it, but is not Ready: ${cause}` };
  }
  if (own === "here") return { ...at, progress: own, why: whyChartMayBeOld(reader) };
  if (own === "later") {
    const visit = trail.visits.findLast(({ revision }) => place(revision) === "here");
    return { ...at, progress: own, why: visit && whatBecameOfIt(trail, visit) };
  }
  const source = root && place(root.revision);
  const hasNothing = !running && layer.revision === undefined;
  if (own === "behind" || hasNothing || source === "behind" || (source === "here" && trail.isTraceable))
    return { ...at, progress: "behind", why: whyLayerLags(reader, source) };
  return {
    ...at,
    progress: "unknown",
    why: trail.isTraceable ? NO_ORDER : "Its status does not say which revision of its source it runs.",
  };
}

export function whereIsSource(source: FluxObject, place: Placing): Whereabouts {
  const progress = source.revision === undefined ? "behind" : place(source.revision);
  const why = progress === "behind" ? whySourceLags(source) : progress === "unknown" ? NO_ORDER : undefined;
  return { id: source.id, progress, revision: source.revision, why };
}

/** What one branch knows of a revision. */
export interface Sighting {
  branch: Branch;
  /** The names that matched. None if the branch has not seen it. */
  hits: string[];
  place: Placing;
  firstSeen?: number;
}

export function sightingOn(branch: Branch, isWanted: (revision: string) => boolean): Sighting {
  const hits = branch.names.flat().filter(isWanted);
  if (hits.length === 0) return { branch, hits, place: () => "behind" };
  const wanted = new Set(
    branch.names.filter((names) => names.some(isWanted)).map(([revision]) => revisionKey(revision)),
  );
  const relative = branch.order.relativeTo(wanted);
  const place: Placing = (revision) => {
    if (revision === undefined) return "unknown";
    return wanted.has(revisionKey(revision)) ? "here" : relative(revisionKey(revision));
  };
  return { branch, hits, place, firstSeen: branch.order.firstSightingOf(wanted) };
}

/** Sources that layers read, but that are hidden or were not read. */
export function unseenSourcesIn(cluster: Cluster): Ref[] {
  const unseen = branchesOf(cluster).flatMap(({ readers }) =>
    readers.flatMap((reader) => reader.unseen ?? []),
  );
  return uniqueBy(unseen, refId).filter((ref) => cluster.presenceOf(ref) !== "absent");
}

export const traceCommit = stepwise(function* (cluster: Cluster, text: string): Steps<CommitTrace> {
  const isWanted = matcherFor(text);
  const branches = yield* resumably(() => branchesOf(cluster));
  const all = yield* mapInSteps(branches, (branch) => sightingOn(branch, isWanted));
  const sightings = all.filter(({ hits }) => hits.length > 0);
  const matched = sightings.flatMap(({ hits }) => hits);
  const sources = sightings.flatMap(({ branch, place }) =>
    branch.sources.map((one) => whereIsSource(one, place)),
  );
  const readers = sightings.flatMap(({ branch, place }) => branch.readers.map((one) => ({ one, place })));
  const layers = yield* mapInSteps(readers, ({ one, place }) => whereIs(one, place));

  // A layer's own spec arrives through its parent, so having the commit is not having all of it.
  const behind = new Set(layers.filter(({ progress }) => progress === "behind").map(({ id }) => id));
  const objects = objectsById(cluster);
  for (const layer of layers) {
    const parent = objects.get(layer.id)?.parent;
    if (!layer.why && parent && behind.has(refId(parent))) {
      layer.why = `Its own spec may be older: ${refName(parent)}, which applies it, is behind.`;
    }
  }

  yield;
  const order = (left: Whereabouts, right: Whereabouts): number =>
    PROGRESSES.indexOf(left.progress) - PROGRESSES.indexOf(right.progress) || compareText(left.id, right.id);
  return {
    // The fullest name of each.
    matched: uniqueBy(
      matched.sort((left, right) => right.length - left.length),
      revisionKey,
    ).sort(compareText),
    sources: sources.sort(order),
    layers: layers.sort(order),
    unseenSources: unseenSourcesIn(cluster).length,
  };
});
