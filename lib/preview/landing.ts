import { groupBy } from "@/lib/base/collections";
import { listInWords } from "@/lib/base/words";
import { failureOf } from "@/lib/flux/failure";
import { kustomizeSkipMarkerOf } from "@/lib/flux/generated";
import { inventoryIdOf } from "@/lib/flux/inventory";
import { findFlux, type FluxObject, readFlux } from "@/lib/flux/model";
import { countsAsReady, hasApplied, hasReadyExpression } from "@/lib/flux/progress";
import { isSuspended } from "@/lib/flux/settings";
import { effectiveRef } from "@/lib/flux/sources";
import { fluxCommand } from "@/lib/flux/steps";
import type { KubeObject, Ref } from "@/lib/store/object";
import { named, refId, sameRef } from "@/lib/store/ref";
import { type Finding, type FixStep, isAlarm } from "@/lib/triage/finding";
import type { Scene } from "@/lib/triage/scene";
import { summarize } from "@/lib/triage/summarize";
import { findingsAbout } from "@/lib/triage/triage";
import { findingOf } from "./finding";
import { dependenciesBehind } from "./order";
import { type Build, changesSomething, nextOf, type Proposal } from "./proposal";

// What keeps a change from being applied, and is there before the change.

interface Barrier {
  by: Ref;
  /** Completes a sentence that begins with `by`. */
  state: string;
  fix: FixStep[];
  /** The change touches it, so it may be the fix. */
  mayBeFixed?: boolean;
}

/** No commit mends these. */
const OUTSIDE_GIT =
  /^(?:controller-(?:down|missing)|webhook-(?:down|unreachable|left-over|bad-certificate)|not-selected|artifact-unreachable|workers-busy)$/;

function barriersTo(scene: Scene, proposal: Proposal, build: Build): Barrier[] {
  const { cluster } = scene;
  const find = (ref: Ref): KubeObject | undefined =>
    proposal.builds.get(refId(ref))?.next ?? nextOf(cluster, proposal, ref);
  if (!build.next) {
    const fix = [{ text: "Add it to the manifests of its parent, and give the build of that parent too." }];
    return [{ by: build.ref, state: "does not exist, and none of these manifests adds it", fix }];
  }
  const isEdited = (ref: Ref): boolean =>
    proposal.appliers.get(inventoryIdOf(ref))?.some(({ desired }) => desired.isNew || desired.isChanged) ??
    false;
  const isTouched = (ref: Ref): boolean => {
    const own = proposal.builds.get(refId(ref));
    return isEdited(ref) || (own !== undefined && (own === build || changesSomething(own)));
  };

  const suspension = (ref: Ref): Barrier[] => {
    const object = find(ref);
    const fix = [
      {
        text: "Resume it once the reason for the suspension has passed.",
        command: fluxCommand({ action: "resume", ref }),
      },
    ];
    return object && readFlux(object).suspended ? [{ by: ref, state: "is suspended", fix }] : [];
  };
  const failure = (flux: FluxObject | undefined): Barrier[] => {
    if (!flux || flux.suspended) return [];
    const root = findingsAbout(scene, flux.ref).find(({ finding }) => isAlarm(finding))?.finding;
    const failed = failureOf(cluster, flux) ?? (flux.state === "waiting" && root ? flux.ready : undefined);
    if (!failed) return [];
    const why = root?.title.toLowerCase() ?? summarize(failed.message, 90);
    const mayBeFixed =
      !OUTSIDE_GIT.test(root?.code ?? "") &&
      (isTouched(flux.ref) || (root !== undefined && isTouched(root.subject)));
    const fix = [
      { text: root ? `Fix that first. ${root.summary}` : "Fix that first. sluice triage says how." },
    ];
    return [{ by: flux.ref, state: `is failing (${why})`, fix, mayBeFixed }];
  };
  const pin = (source: FluxObject | undefined): Barrier[] => {
    const followed =
      source?.ref.kind === "GitRepository" && !isEdited(source.ref) ? effectiveRef(source) : "";
    const fix = [{ text: "Move spec.ref after the merge." }];
    return source && /^(?:commit|tag) /.test(followed)
      ? [{ by: source.ref, state: `is pinned to ${followed}`, fix }]
      : [];
  };

  const layer = readFlux(build.next);
  const live = findFlux(cluster, build.ref);
  const source = findFlux(cluster, layer.source);
  const dependencies = [
    ...dependenciesBehind(find, build.ref, (one, other) => !hasReadyExpression(one, other.ref)),
  ];
  const gates = dependencies.flatMap((id) => {
    const [, namespace, name = ""] = id.split("/");
    const gate = findFlux(cluster, { kind: "Kustomization", namespace, name });
    if (!gate) return [];
    const sharesSource =
      gate.source !== undefined && layer.source !== undefined && sameRef(gate.source, layer.source);
    return [
      ...(sharesSource || !countsAsReady(gate) ? suspension(gate.ref) : []),
      ...(gate.state === "waiting" ? [] : failure(gate)),
    ];
  });
  const stopped = findingsAbout(scene, build.ref)
    .filter(({ finding }) => /^(?:controller-down|not-selected)$/.test(finding.code) && isAlarm(finding))
    .map(({ finding }) => ({
      by: finding.subject,
      state: `is at fault (${finding.title.toLowerCase()})`,
      fix: [{ text: `Fix that first. ${finding.summary}` }],
      mayBeFixed: isEdited(build.ref),
    }));
  const own =
    live && !hasApplied(cluster, live) && !(live.state === "waiting" && gates.length > 0)
      ? failure(live)
      : [];
  return [
    ...suspension(build.ref),
    ...(layer.source ? suspension(layer.source) : []),
    ...failure(source),
    ...gates,
    ...stopped,
    ...pin(source),
    ...own,
  ];
}

function blockedBuilds(scene: Scene, proposal: Proposal): Finding[] {
  const barred = [...proposal.builds.values()].flatMap((build) => {
    const barriers = barriersTo(scene, proposal, build);
    const barrier = barriers.find(({ mayBeFixed }) => !mayBeFixed) ?? barriers[0];
    return barrier ? { build, barrier } : [];
  });
  return [...groupBy(barred, ({ barrier }) => refId(barrier.by)).values()].map((same) => {
    const changing = same.filter(({ build }) => changesSomething(build));
    const { by, state, fix, mayBeFixed } = (changing[0] ?? same[0]).barrier;
    const layers = (changing.length > 0 ? changing : same).map(({ build }) => build.ref);
    const whose = layers.every((ref) => sameRef(ref, by))
      ? "its manifests"
      : `the manifests of ${listInWords(layers.map(named), 2)}`;
    const outcome = mayBeFixed
      ? `so ${whose} are applied only if this change fixes that`
      : `so ${changing.length > 0 ? "the" : "any"} change to ${whose} will not be applied`;
    return findingOf("will-not-land", by, {
      summary: `${named(by)} ${state}, ${outcome}.`,
      severity: mayBeFixed || changing.length === 0 ? "info" : "warning",
      blocked: layers.filter((ref) => !sameRef(ref, by)),
      fix,
    });
  });
}

/** Objects whose edit is merged, and then not applied or not acted on. */
function ignoredEdits({ builds, byHand }: Proposal): Finding[] {
  const edited = [...builds.values()].flatMap(({ objects }) => objects).filter(({ isChanged }) => isChanged);
  const skipped = edited.flatMap(({ ref, skippedFor, live, manifest }) => {
    // To add the marker is a change that is meant to be skipped.
    if (skippedFor && live && kustomizeSkipMarkerOf(live))
      return findingOf("apply-skipped", ref, {
        summary: `${named(ref)} has ${skippedFor}, so Flux does not apply the change to it.`,
        severity: /ifnotpresent$/i.test(skippedFor) ? "info" : "warning",
        fix: [{ text: "Remove that marker from the manifest and from the live object." }],
      });
    if (ref.kind !== "HelmRelease" || !live || !isSuspended(live) || !isSuspended(manifest)) return [];
    return findingOf("will-not-land", ref, {
      summary: `${named(ref)} is suspended, so it gets its new spec and is not upgraded.`,
      fix: [
        {
          text: "Resume it once the reason for the suspension has passed.",
          command: fluxCommand({ action: "resume", ref }),
        },
      ],
    });
  });
  const manual = byHand
    .filter(({ isChanged }) => isChanged)
    .map(({ ref }) =>
      findingOf("applied-by-hand", ref, {
        summary: `No Kustomization applies ${named(ref)}, so merging this edit changes nothing. The rest of this preview takes it to be applied.`,
        fix: [{ text: "After the merge, apply its manifest with kubectl." }],
      }),
    );
  return [...skipped, ...manual];
}

export const landingOf = (scene: Scene, proposal: Proposal): Finding[] => [
  ...blockedBuilds(scene, proposal),
  ...ignoredEdits(proposal),
];
