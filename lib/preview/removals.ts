import { fieldsAt, textAt, valueAt } from "@/lib/base/fields";
import { type Cascade, cascadeFrom, chainOf, type Outcome } from "@/lib/flux/impact/cascade";
import { guardMarkersOf, prunes } from "@/lib/flux/impact/guards";
import { contentsOf, judgeEntry } from "@/lib/flux/impact/layers";
import type { Survey } from "@/lib/flux/impact/survey";
import type { DeletionVerdict } from "@/lib/flux/impact/verdict";
import { inventoryIdOf } from "@/lib/flux/inventory";
import { isLayer } from "@/lib/flux/kinds";
import { parentOf } from "@/lib/flux/links";
import { readFlux } from "@/lib/flux/model";
import { isRemote } from "@/lib/flux/progress";
import { storedAs, targetNamespaceOf } from "@/lib/flux/release";
import { isSuspended } from "@/lib/flux/settings";
import { isKind, KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { named, refId, sameRef } from "@/lib/store/ref";
import { arrivalsIn, judgeMove, LATE_GUARD, type Move } from "./moves";
import { waitsForCommit } from "./order";
import { type Build, type Desired, nextOf, type Proposal } from "./proposal";
import type { Refusal } from "./refusals";
import { awaitsVariable } from "./variables";
import { atOnce, type Steps } from "@/lib/store/steps";

/** An object that stays in Git, and is deleted in order to be created again. */
export interface Recreation {
  subject: Ref;
  /** Completes a sentence that begins with the subject. */
  why: string;
  /** Where there is a better way than to revert. */
  fix?: string;
  verdicts: DeletionVerdict[];
}

export interface Removals {
  cascade: Cascade;
  /** By inventory id, as are the others. */
  moves: ReadonlyMap<string, Move & { isGuarded: boolean }>;
  /** The Kustomization that drops each of the first deletions. */
  pruners: ReadonlyMap<string, Ref>;
  recreations: ReadonlyMap<string, Recreation>;
}

/** A Kustomization may meet the commit before its parent has given it the spec of that commit. */
function specsAtFirst({ cluster }: Survey, proposal: Proposal, { ref, live, next }: Build): KubeObject[] {
  if (!live || !next) return [];
  const parent = parentOf(live);
  if (!parent || sameRef(parent, ref)) return [live];
  const getsSpecFirst =
    isSuspended(live) ||
    waitsForCommit(
      (one) => cluster.find(one),
      (one) => nextOf(cluster, proposal, one),
      ref,
      parent,
    );
  return getsSpecFirst ? [next] : [live, next];
}

function underPruneSetting(
  survey: Survey,
  proposal: Proposal,
  build: Build,
  verdict: DeletionVerdict,
): DeletionVerdict {
  const { ref, live, next } = build;
  if (!live || !next || verdict.fate === "kept") return verdict;
  const settings = specsAtFirst(survey, proposal, build);
  if (settings.every(prunes))
    return prunes(next)
      ? verdict
      : { ...verdict, reason: `${verdict.reason} Its prune: false takes effect only after that.` };
  if (!settings.some(prunes))
    return {
      ...verdict,
      fate: "kept",
      reason: `${named(ref)} has prune: false, so it becomes an orphan that no later prune collects.`,
    };
  const reason = `A race: the same change sets prune: ${prunes(next)} on ${named(ref)}, which may run before it gets that spec.`;
  return { ...verdict, fate: "unknown", reason };
}

function prunedBy(survey: Survey, proposal: Proposal, build: Build): DeletionVerdict[] {
  const { live, ref: layer } = build;
  if (!live) return [];
  const reason = `Pruned by ${named(layer)} in another cluster, unless it carries a guard.`;
  return build.dropped
    .flatMap((ref): DeletionVerdict[] =>
      isRemote(live)
        ? [{ ref, fate: "unknown", by: "prune", reason }]
        : judgeEntry(survey, live, ref, "drop"),
    )
    .map((verdict) => underPruneSetting(survey, proposal, build, verdict));
}

/** helm-controller uninstalls a release before it installs it under another name or namespace, or from another chart. */
function retargetingOf({ next: layer }: Build, { manifest, live, skippedFor }: Desired): string | undefined {
  if (!live || skippedFor || !isKind(manifest, KINDS.HelmRelease)) return undefined;
  const targetOf = (object: KubeObject): Record<string, string | undefined> => {
    const release = readFlux(object);
    const isByName =
      release.source?.kind === "HelmRepository" &&
      textAt(manifest, "spec", "upgrade", "chartNameChangeStrategy") !== "InPlaceUpdate";
    return {
      "target namespace": targetNamespaceOf(release),
      "storage namespace": storedAs(release).namespace,
      "release name": storedAs(release).name,
      chart: isByName ? textAt(object, "spec", "chart", "spec", "chart") : undefined,
    };
  };
  const given = ["targetNamespace", "storageNamespace", "releaseName"].map((field) =>
    valueAt(manifest, "spec", field),
  );
  if (awaitsVariable(layer, given)) return undefined;
  const before = targetOf(live);
  const [what, value] =
    Object.entries(targetOf(manifest)).find(
      ([field, one]) => one && before[field] && one !== before[field] && !awaitsVariable(layer, one),
    ) ?? [];
  return (
    what && `changes its ${what} from ${before[what]} to ${value}, so Helm uninstalls it and installs it anew`
  );
}

/** With its old path and the new commit, it prunes what has left that path. Then its new spec brings that back. */
function passAtOldPath(survey: Survey, proposal: Proposal, build: Build): Recreation[] {
  const { ref: subject, live, droppedAtOldPath = [] } = build;
  if (!live || !prunes(live) || isRemote(live) || !specsAtFirst(survey, proposal, build).includes(live))
    return [];
  const path = textAt(live, "spec", "path") ?? "./";
  const reason = `A race: ${named(subject)} prunes it if it builds ${path} before it gets its new path.`;
  const verdicts = droppedAtOldPath
    .flatMap((ref) => judgeEntry(survey, live, ref, "drop"))
    .flatMap((verdict): DeletionVerdict[] =>
      verdict.fate === "kept" ? [] : [{ ...verdict, fate: "unknown", reason }],
    );
  const why = `may build its old path once more, and prune what has left it`;
  const fix = `Keep a copy of the manifests in ${path}, and remove it once the new path is applied.`;
  return verdicts.length > 0 ? [{ subject, why, fix, verdicts }] : [];
}

function recreationsIn(survey: Survey, proposal: Proposal, refusals: readonly Refusal[]): Recreation[] {
  const { builds } = proposal;
  const reinstalled = [...builds.values()].flatMap((build) =>
    build.objects.flatMap((desired) => {
      const why = retargetingOf(build, desired);
      if (!why || !desired.live) return [];
      const resumed = { ...desired.live, spec: { ...fieldsAt(desired.live, "spec"), suspend: false } };
      return { subject: desired.ref, why, verdicts: atOnce(contentsOf(survey, resumed)) };
    }),
  );
  const forced = refusals
    .filter(({ isForced }) => isForced)
    .map(({ build, desired: { ref }, message }): Recreation => {
      const reason = `Deleted by ${named(build.ref)}, guarded or not: force is on, and ${message}.`;
      return {
        subject: ref,
        why: "cannot be updated and force is on, so Flux deletes it and applies it again",
        verdicts: [{ ref, object: survey.find(ref).object, fate: "deleted", by: "force", reason }],
      };
    });
  const repathed = [...builds.values()].flatMap((build) => passAtOldPath(survey, proposal, build));
  return [...reinstalled, ...forced, ...repathed];
}

export const firstOf = (outcome: Outcome): Outcome => chainOf(outcome).at(-1) ?? outcome;

/** All that the change deletes, by the model of `sluice impact`. `stuck`: the layers that fail before they prune. */
export function* removalsOf(
  survey: Survey,
  proposal: Proposal,
  refusals: readonly Refusal[],
  stuck: ReadonlySet<string>,
): Steps<Removals> {
  const { cluster } = survey;
  const arrivalOf = arrivalsIn(cluster, proposal);
  const moves = new Map<string, Move & { isGuarded: boolean }>();
  const pruners = new Map<string, Ref>();

  const asMoved = (verdict: DeletionVerdict, from: Ref, pruner: Ref): DeletionVerdict => {
    const { ref } = verdict;
    const arrival = arrivalOf(ref, from);
    if (!arrival) return verdict;
    moves.set(inventoryIdOf(ref), { ref, from, ...arrival });
    return judgeMove(cluster, proposal, stuck, verdict, { ref, from, pruner, ...arrival });
  };

  const dropped = [...proposal.builds.values()].flatMap((build) =>
    prunedBy(survey, proposal, build).map((given): DeletionVerdict => {
      pruners.set(inventoryIdOf(given.ref), build.ref);
      const verdict = build.live && isRemote(build.live) ? given : asMoved(given, build.ref, build.ref);
      if (verdict.fate === "kept" || !stuck.has(refId(build.ref))) return verdict;
      return {
        ...verdict,
        fate: "unknown",
        reason: `${named(build.ref)} fails before it prunes. Once it applies again: ${verdict.reason}`,
      };
    }),
  );
  const recreations = recreationsIn(survey, proposal, refusals);

  const revise = (verdict: DeletionVerdict, cause: Outcome): DeletionVerdict => {
    if (!isLayer(cause.ref) || verdict.by === "owner") return verdict;
    const id = inventoryIdOf(verdict.ref);
    const moved = asMoved(verdict, cause.ref, pruners.get(inventoryIdOf(firstOf(cause).ref)) ?? cause.ref);
    if (moved !== verdict || verdict.fate === "kept") return moved;
    const own = proposal.appliers.get(id)?.[0]?.desired.manifest;
    return own && guardMarkersOf(own).length > 0
      ? { ...verdict, reason: `${verdict.reason} ${LATE_GUARD}` }
      : verdict;
  };
  return {
    cascade: yield* cascadeFrom(
      survey,
      [...dropped, ...recreations.flatMap(({ verdicts }) => verdicts)],
      revise,
    ),
    moves,
    pruners,
    recreations: new Map(
      recreations.flatMap((one) =>
        [one.subject, ...one.verdicts.map(({ ref }) => ref)].map((ref): [string, Recreation] => [
          inventoryIdOf(ref),
          one,
        ]),
      ),
    ),
  };
}

/** What is deleted and does not come back, as far as can be told. */
export function goneForGood(
  proposal: Proposal,
  { cascade, moves, recreations, pruners }: Removals,
): Outcome[] {
  const installsChart = [...proposal.appliers.values()]
    .flat()
    .some(({ desired }) => desired.isNew && isKind(desired.manifest, KINDS.HelmRelease));
  const comesBack = ({ ref, by }: Outcome): boolean =>
    moves.has(inventoryIdOf(ref)) ||
    recreations.has(inventoryIdOf(ref)) ||
    (by === "uninstall" && installsChart);
  // A Secret's guard cannot be read. It has left Git, which is all that its readers can rely on.
  const isUnreadGuard = ({ ref, fate, object }: Outcome): boolean =>
    fate === "unknown" && !object && ref.kind === "Secret" && pruners.has(inventoryIdOf(ref));
  return cascade
    .all()
    .filter(
      (outcome) =>
        (outcome.fate === "deleted" || isUnreadGuard(outcome)) && !chainOf(outcome).some(comesBack),
    );
}
