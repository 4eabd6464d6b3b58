import { groupBy, type NonEmpty } from "@/lib/base/collections";
import { count, listInWords } from "@/lib/base/words";
import { hitchesIn } from "@/lib/flux/impact/aftermath";
import { fluxControllers } from "@/lib/flux/controllers";
import { generatorOf } from "@/lib/flux/generated";
import { chainOf, type Outcome } from "@/lib/flux/impact/cascade";
import { guardMarkersOf, PRUNE_GUARD } from "@/lib/flux/impact/guards";
import { entryOf } from "@/lib/flux/impact/impact";
import type { Survey } from "@/lib/flux/impact/survey";
import { inventoryIdOf, layersByEntry } from "@/lib/flux/inventory";
import { parentOf } from "@/lib/flux/links";
import { kubectl } from "@/lib/kube/kubectl";
import type { Cluster } from "@/lib/store/cluster";
import type { Ref } from "@/lib/store/object";
import { named, refId, sameRef } from "@/lib/store/ref";
import type { Evidence, Finding, FixStep } from "@/lib/triage/finding";
import { findingOf } from "./finding";
import type { Move } from "./moves";
import { firstOf, type Removals } from "./removals";

// To delete what a change removes is no finding. To lose data is one, and so is to delete what was meant to stay.

const GUARD = `${PRUNE_GUARD}: disabled`;
const MOST_VOLUMES = 5;

const namesOf = (outcomes: readonly Outcome[], most = 2): string =>
  listInWords(
    outcomes.map(({ ref }) => named(ref)),
    most,
  );
const evidenceOf = (outcomes: readonly Outcome[]): Evidence[] =>
  outcomes.map(({ ref, reason }) => ({ ref, text: reason }));
const refsOf = (outcomes: readonly Outcome[], but: Ref): Ref[] =>
  outcomes.map(({ ref }) => ref).filter((ref) => !sameRef(ref, but));

function safeSteps({ from, to }: Move, moving: readonly Outcome[], isRename: boolean): FixStep[] {
  const [first, last] =
    from.kind === "HelmRelease"
      ? [
          `have the chart of ${named(from)} put helm.sh/resource-policy: keep on ${namesOf(moving)}`,
          undefined,
        ]
      : isRename
        ? [`set deletionPolicy: Orphan on ${named(from)}`, undefined]
        : [
            `set prune: false on ${named(from)}, or annotate ${namesOf(moving)} with ${GUARD}`,
            "undo the first step",
          ];
  return [
    { text: `In a pull request of its own, ${first}. Merge it, and wait until it is applied.` },
    { text: "Run the preview again, then merge this change." },
    ...(last ? [{ text: `Once ${named(from)} and ${named(to)} have both applied it, ${last}.` }] : []),
  ];
}

function retainSteps(data: readonly Outcome[]): FixStep[] {
  const patch = '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}';
  return data
    .filter(({ ref }) => ref.kind === "PersistentVolume")
    .slice(0, MOST_VOLUMES)
    .map(({ ref }) => ({
      text: `As a safeguard, set ${named(ref)} to Retain now. The data then outlives the claim.`,
      command: kubectl("patch", ref, "-p", patch),
    }));
}

/** Outcomes with one cause, and how to tell of it. */
interface Loss {
  code: "move-race" | "recreated" | "deletes-more";
  subject: Ref;
  /** A sentence without its full stop. */
  cause: string;
  fix: FixStep[];
  /** What is worth a finding even if no data goes. */
  unmeant: Outcome[];
  isDoubt?: boolean;
}

/** What Kubernetes or a controller has put there, and nobody would miss. */
const isFurniture = ({ ref, object }: Outcome): boolean =>
  /^(?:ServiceAccount\/.*\/default|ConfigMap\/.*\/(?:kube-root-ca|openshift-service-ca)\.crt|(?:Endpoints|Lease)\/.*)$/.test(
    refId(ref),
  ) ||
  (object !== undefined && (object.metadata.ownerReferences ?? generatorOf(object)) !== undefined);

function movedLoss({ cascade, moves }: Removals, move: Move, outcomes: readonly Outcome[]): Loss {
  const moving = outcomes.filter(({ ref }) => moves.has(inventoryIdOf(ref)));
  const isRename = (cascade.outcomeOf(move.from)?.fate ?? "kept") !== "kept";
  const verb = moving.some(({ fate }) => fate === "deleted") ? "deletes" : "may delete";
  return {
    code: "move-race",
    subject: move.from,
    cause: `${isRename ? `Removing ${named(move.from)}` : named(move.from)} ${verb} ${namesOf(moving, 1)} before ${named(move.to)} takes over`,
    fix: safeSteps(move, moving, isRename),
    unmeant: moving,
    isDoubt: moving.every(({ ref, object }) => !object && moves.get(inventoryIdOf(ref))?.isGuarded),
  };
}

function droppedLoss(
  cluster: Cluster,
  { cascade, pruners }: Removals,
  first: Outcome,
  outcomes: readonly Outcome[],
): Loss {
  const { ref, fate } = first;
  const pruner = pruners.get(inventoryIdOf(ref));
  // What a layer has applied is meant to go if that layer is, unless a guard says otherwise.
  const isMeant = (one: Ref, seen: readonly string[] = []): boolean => {
    const id = inventoryIdOf(one);
    const outcome = cascade.outcomeOf(one);
    if (!outcome || outcome.fate === "kept" || seen.includes(id)) return false;
    const { object } = outcome;
    if (object && guardMarkersOf(object).length > 0) return false;
    const parent = object && parentOf(object);
    const holders = parent ? [parent] : layersByEntry.at(cluster, id).map(({ layer }) => layer);
    return pruners.has(id) || holders.some((holder) => isMeant(holder, [...seen, id]));
  };
  const keep =
    ref.kind === "Kustomization"
      ? `To remove ${named(ref)} and keep what it applied, first merge deletionPolicy: Orphan for it.`
      : `To take ${named(ref)} out of Git and keep it running, first merge the annotation ${GUARD} for it.`;
  return {
    code: "deletes-more",
    subject: ref,
    cause: `${pruner ? named(pruner) : "Flux"} ${fate === "deleted" ? "prunes" : "may prune"} ${named(ref)}`,
    fix: [
      { text: `If this is not meant, keep ${named(ref)} in Git.` },
      { text: `${keep} A guard in the same commit as the removal comes too late.` },
    ],
    unmeant: outcomes.filter(
      (one) => (one.by === "namespace" || one.by === "crd") && !isFurniture(one) && !isMeant(one.ref),
    ),
  };
}

function findingFor(survey: Survey, loss: Loss, outcomes: readonly Outcome[]): Finding[] {
  const { code, subject, cause, fix, unmeant, isDoubt } = loss;
  const data = outcomes.filter((outcome) => {
    const { dataLoss, dataAtRisk } = entryOf(survey, outcome);
    return dataLoss ?? dataAtRisk;
  });
  const claims = data.filter(({ ref }) => ref.kind === "PersistentVolumeClaim");
  const [main] = [...claims, ...data];
  if (main) {
    const isSure = data.some((one) => one.fate === "deleted" && entryOf(survey, one).dataLoss);
    const holders = claims.length > 0 ? claims : data;
    return [
      findingOf("data-loss", main.ref, {
        summary: `The data of ${namesOf(holders, 1)} ${isSure ? "is" : "may be"} lost. ${cause}.`,
        confidence: isSure ? "established" : "likely",
        evidence: evidenceOf([...new Set([...chainOf(main).reverse(), ...data])]),
        blocked: refsOf([...new Set([...data, ...unmeant])], main.ref),
        fix: [...fix, ...retainSteps(data)],
      }),
    ];
  }
  if (unmeant.length === 0) return [];
  const along = `, and with it ${count(unmeant.length, "object")} that the change does not remove: ${namesOf(unmeant)}`;
  return [
    findingOf(code, subject, {
      summary: `${cause}${code === "deletes-more" ? along : ""}.${isDoubt ? " That is safe if the guard in its manifest is live already, which Sluice cannot read." : ""}`,
      severity: isDoubt ? "info" : undefined,
      confidence: unmeant.some(({ fate }) => fate === "deleted") ? "established" : "likely",
      evidence: evidenceOf(unmeant),
      blocked: refsOf(unmeant, subject),
      fix,
    }),
  ];
}

const REVERT =
  "If this is not meant, revert that field. Otherwise plan for the outage, and back up its data first.";

function hitches(survey: Survey, { cascade }: Removals): Finding[] {
  const [first] = cascade.all().filter(({ fate }) => fate !== "kept");
  const controller = fluxControllers(survey.cluster).find(
    ({ ref }) => cascade.outcomeOf(ref)?.fate === "deleted",
  );
  return hitchesIn(survey, cascade).flatMap((summary, at) =>
    controller && at === 0
      ? findingOf("controller-down", controller.ref, {
          summary,
          fix: [{ text: "Keep Flux's own manifests in the Kustomization that applies them." }],
        })
      : first
        ? findingOf("deletion-stuck", first.ref, {
            summary,
            fix: [{ text: "Give that account its binding back before you merge." }],
          })
        : [],
  );
}

export function lossesIn(survey: Survey, removals: Removals): Finding[] {
  const { cascade, moves, recreations } = removals;
  const moveBehind = (outcome: Outcome): Move | undefined =>
    chainOf(outcome)
      .flatMap(
        ({ ref, by }) => ((by === "prune" || by === "uninstall") && moves.get(inventoryIdOf(ref))) || [],
      )
      .at(-1);
  const keyOf = (outcome: Outcome): string | undefined => {
    const [move, first] = [moveBehind(outcome), inventoryIdOf(firstOf(outcome).ref)];
    if (outcome.fate === "kept" || recreations.has(first)) return undefined;
    return move ? `${refId(move.from)} ${refId(move.to)}` : first;
  };
  const lossOf = (outcomes: NonEmpty<Outcome>): Loss => {
    const move = moveBehind(outcomes[0]);
    return move
      ? movedLoss(removals, move, outcomes)
      : droppedLoss(survey.cluster, removals, firstOf(outcomes[0]), outcomes);
  };
  const recreated = [...new Set(recreations.values())].flatMap((recreation) => {
    const { subject, why, verdicts } = recreation;
    const outcomes = cascade
      .all()
      .filter(
        (one) => one.fate !== "kept" && recreations.get(inventoryIdOf(firstOf(one).ref)) === recreation,
      );
    const [cause, fix] = [`${named(subject)} ${why}`, [{ text: recreation.fix ?? REVERT }]];
    // A Job with force is the usual way to run it again.
    const isRoutine = subject.kind === "Job";
    const found = findingFor(
      survey,
      {
        code: "recreated",
        subject,
        cause,
        fix,
        unmeant: isRoutine ? [] : outcomes.filter(({ depth }) => depth === 0),
      },
      outcomes,
    );
    return found.length > 0 || isRoutine || verdicts.length > 0
      ? found
      : findingOf("recreated", subject, { summary: `${cause}.`, fix });
  });
  return [
    ...[...groupBy(cascade.all(), keyOf).values()].flatMap((outcomes) =>
      findingFor(survey, lossOf(outcomes), outcomes),
    ),
    ...recreated,
    ...hitches(survey, removals),
  ];
}
