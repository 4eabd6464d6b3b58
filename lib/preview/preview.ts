import { append, groupBy, uniqueBy } from "@/lib/base/collections";
import { aimed } from "@/lib/base/command";
import { valueAt } from "@/lib/base/fields";
import { compareText, listInWords } from "@/lib/base/words";
import type { GraphNode } from "@/lib/flux/graph/node";
import { caveatsOn, whyDataUnseen } from "@/lib/flux/impact/aftermath";
import { entriesOf, type ImpactEntry } from "@/lib/flux/impact/impact";
import type { Survey } from "@/lib/flux/impact/survey";
import type { Fate } from "@/lib/flux/impact/verdict";
import type { Ref } from "@/lib/store/object";
import { compareRefs, named, refId, shortId } from "@/lib/store/ref";
import { resumably, type Steps, stepwise } from "@/lib/store/steps";
import { bySeverity, type Finding } from "@/lib/triage/finding";
import type { Scene } from "@/lib/triage/scene";
import { calmed, graphChangesOf } from "./future";
import type { Grouped } from "./group";
import { hasFixedFields } from "./immutable";
import { landingOf } from "./landing";
import { lossesIn } from "./losses";
import type { Move } from "./moves";
import { applyFailed, buildObstacles, type Obstacle } from "./obstacles";
import { type Desired, type Proposal, proposalOf, proposalWith } from "./proposal";
import { type DryRunAnswers, type DryRunReport, refusalsOf } from "./refusals";
import { goneForGood, type Removals, removalsOf } from "./removals";
import { type Rollout, rolloutOf, type Setting } from "./rollout";
import { stillNeeded } from "./still-needed";
import { tenantVerdictsOn } from "./tenant-rules";
import { type NotRendered, notRenderedIn, opaqueIn } from "./unrendered";
import { wedgesIn } from "./wedges";

export interface Preview extends Record<Fate, ImpactEntry[]> {
  /** What would be wrong after the merge, and is not today. Most urgent first. */
  findings: Finding[];
  added: Ref[];
  /** As far as Sluice's trimmed copies show. A ConfigMap's data and a release's values are not compared. */
  changed: Ref[];
  moved: Move[];
  /** The Kustomizations that manifests were given for, and how many objects each gains, changes and drops. */
  layers: { ref: Ref; objects: number; added: number; changed: number; dropped: number }[];
  /** The nodes of the Flux graph that would be new or different. Those that are deleted are not among them. */
  graph: GraphNode[];
  notRendered: NotRendered[];
  /** Set when the API server's dry-run was asked for. */
  dryRun?: DryRunReport;
  /** Why this preview proves nothing. */
  unread?: string;
  /** Why having no finding would prove nothing. */
  incomplete?: string;
  notes: string[];
}

/** All that needs objects to be looked up. A caller with a live cluster repeats it until the survey lacks nothing. */
interface Forecast {
  /** Without the builds of Kustomizations that the change deletes. */
  setting: Setting;
  removals: Removals;
  rollout: Rollout;
  findings: Finding[];
  dryRun?: DryRunReport;
}

export interface Question extends Grouped {
  notRendered: readonly NotRendered[];
  answers?: DryRunAnswers;
}

function* forecastFor(
  scene: Scene,
  survey: Survey,
  proposal: Proposal,
  question: Question,
): Steps<Omit<Forecast, "rollout">> {
  const calm = { ...scene, cluster: yield* calmed(scene) };
  const { refusals, dryRun } = refusalsOf(proposal, question.answers);
  const tenants = tenantVerdictsOn(scene, proposal);
  const flaws = new Map<string, Obstacle[]>();
  for (const [id, build] of proposal.builds) for (const one of buildObstacles(build)) append(flaws, id, one);
  for (const [id, one] of tenants.obstacles) append(flaws, id, one);
  const isTold = (ref: Ref): boolean =>
    tenants.obstacles.some(([, { fault }]) => fault?.aspect === shortId(ref));
  for (const { build, desired, message, isForced } of refusals)
    if (!isForced && !isTold(desired.ref)) append(flaws, refId(build.ref), applyFailed(desired.ref, message));
  const setting = {
    calm,
    survey,
    proposal,
    flaws,
    opaque: opaqueIn(scene.cluster, proposal, question.notRendered),
  };
  // A layer that fails whatever is deleted never gets as far as pruning.
  const { stuck } = yield* rolloutOf(setting, []);
  const removals = yield* removalsOf(survey, proposal, refusals, stuck);
  return { setting, removals, findings: [...lossesIn(survey, removals), ...tenants.findings], dryRun };
}

export const forecastOf = stepwise(function* (
  survey: Survey,
  scene: Scene,
  question: Question,
): Steps<Forecast> {
  const given = yield* resumably(() => proposalOf(survey, question));
  const first = yield* forecastFor(scene, survey, given, question);
  const gone = goneForGood(given, first.removals);
  const goneIds = new Set(gone.map(({ ref }) => refId(ref)));
  const proposal = proposalWith(
    [...given.builds].flatMap(([id, build]) => (goneIds.has(id) ? [] : build)),
    given.byHand,
  );
  const setting = { ...first.setting, proposal };
  const rollout = yield* rolloutOf(
    setting,
    gone.map(({ ref }) => ref),
  );
  return { ...first, setting, rollout, findings: [...first.findings, ...stillNeeded(proposal, gone)] };
});

const byHarm = (left: Finding, right: Finding): number =>
  bySeverity(left, right) ||
  Number(right.code === "data-loss") - Number(left.code === "data-loss") ||
  compareText(left.id, right.id) ||
  compareText(left.summary, right.summary);

function withOwnIds(findings: readonly Finding[]): Finding[] {
  return [...groupBy(findings, ({ id }) => id).values()].flatMap((same) =>
    same.map((finding, at) => (at === 0 ? finding : { ...finding, id: `${finding.id}:${at + 1}` })),
  );
}

/** An edit to an object that is hidden shows as no edit, though it may stop a layer or delete the object. */
function whyNotCompared({ cluster }: Scene, { appliers }: Proposal): string | undefined {
  const hidden = [...appliers.values()]
    .flatMap(([first]) => first?.desired ?? [])
    .filter(({ manifest, ref }) => hasFixedFields(manifest) && cluster.presenceOf(ref) === "hidden")
    .map(({ ref }) => named(ref));
  return hidden.length > 0
    ? `you may not list ${listInWords(hidden, 2)}, so a change that Flux cannot apply in place would not show.`
    : undefined;
}

/** What merging the manifests would do. It changes nothing. */
export const previewOf = stepwise(function* (
  survey: Survey,
  scene: Scene,
  question: Question,
): Steps<Preview> {
  const forecast = yield* resumably(() => forecastOf(survey, scene, question));
  const { setting, removals, rollout, findings, dryRun } = forecast;
  const { proposal } = setting;
  const builds = [...proposal.builds.values()];
  const objects = [...builds.flatMap((build) => build.objects), ...proposal.byHand];
  const refsWhere = (test: (desired: Desired) => boolean): Ref[] =>
    uniqueBy(objects.filter(test), ({ id }) => id)
      .map(({ ref }) => ref)
      .sort(compareRefs);
  // Each change from one version of the cluster to another costs what differs, so the present comes first.
  const landing = yield* resumably(() => landingOf(scene, proposal));
  const all = [...findings, ...(yield* wedgesIn(scene, setting, rollout)), ...landing];
  const statusless = builds.find(({ live }) => live && valueAt(live, "status") === undefined);
  const deletes = removals.cascade.all().some(({ fate }) => fate !== "kept");
  return {
    findings: withOwnIds(all.sort(byHarm)).map((finding) => ({
      ...finding,
      fix: finding.fix.map((step) => aimed(step, scene.source?.flags)),
    })),
    ...(yield* entriesOf(survey, removals.cascade.all())),
    added: refsWhere(({ isNew, skippedFor }) => isNew && !skippedFor),
    changed: refsWhere(({ isChanged, skippedFor }) => isChanged && !skippedFor),
    moved: Array.from(removals.moves.values(), ({ ref, from, to }) => ({ ref, from, to })).sort(
      (left, right) => compareRefs(left.ref, right.ref),
    ),
    layers: builds
      .map(({ ref, objects: own, dropped }) => ({
        ref,
        objects: own.length,
        added: own.filter(({ isNew }) => isNew).length,
        changed: own.filter(({ isChanged }) => isChanged).length,
        dropped: dropped.length,
      }))
      .sort((left, right) => compareRefs(left.ref, right.ref)),
    graph: yield* graphChangesOf(setting.calm, objects),
    notRendered: uniqueBy(
      [...question.notRendered, ...notRenderedIn(proposal)],
      ({ ref, reason }) => `${refId(ref)} ${reason}`,
    ).sort((left, right) => compareRefs(left.ref, right.ref)),
    dryRun,
    unread: statusless && `${named(statusless.ref)} has no status, so what it applies today is not known.`,
    incomplete:
      whyDataUnseen(survey, removals.cascade) ?? dryRun?.incomplete ?? whyNotCompared(scene, proposal),
    notes: deletes ? caveatsOn(survey, removals.cascade) : [],
  };
});
