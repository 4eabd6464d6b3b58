import { groupBy } from "@/lib/base/collections";
import { aimed } from "@/lib/base/command";
import { NotFound } from "@/lib/base/errors";
import { findFlux, type FluxObject } from "@/lib/flux/model";
import { planWithSource, sourceChainOf, wholePlan } from "@/lib/flux/plan";
import { hasGivenUp } from "@/lib/flux/release";
import { waitsForAll } from "@/lib/flux/settings";
import { acceptsSteps, fluxCommand, requestCommand, type Step } from "@/lib/flux/steps";
import type { Cluster } from "@/lib/store/cluster";
import type { Ref } from "@/lib/store/object";
import { refId, sameRef } from "@/lib/store/ref";
import type { Scene } from "@/lib/triage/scene";
import { isUnhealthyParent } from "@/lib/triage/step-order";
import { findingWithId } from "@/lib/triage/triage";
import { cautionFor } from "./cautions";
import { mergePlans, type OrderedStep } from "./order";
import type { PlanRequest } from "./request";
import { mayAct } from "./rights";
import type { FixStep } from "@/lib/triage/finding";

export interface PlannedStep extends OrderedStep {
  command?: string;
  /** What to know before agreeing to it. */
  caution?: string;
}

export interface LeftOut {
  ref: Ref;
  reason: string;
}

/** What can be run in one go. */
export interface PlanPart {
  /** What a person must do before these steps. */
  manual?: FixStep[];
  steps: PlannedStep[];
}

export interface Plan extends PlanPart {
  /** The rest of a fix, in order. Each part may run only once its manual steps are done. */
  later?: PlanPart[];
  leftOut: LeftOut[];
  notes: string[];
}

const HIDDEN_INPUT =
  "A source or parent is outside what you may list, so the plan leaves it out. If that one is behind, the revision will not move.";

function obstacleTo(cluster: Cluster, { action, ref }: Step): string | undefined {
  const target = findFlux(cluster, ref);
  if (!acceptsSteps(ref)) return "Flux takes no requests for this kind.";
  if (!target) return cluster.presenceOf(ref) === "hidden" ? "You may not list it." : "It was not found.";
  if (!mayAct(cluster, ref)) return "You may not patch it.";
  if (target.state === "static") return "An OCI HelmRepository is only an address: nothing reconciles it.";
  if (action === "suspend") return target.suspended ? "It is already suspended." : undefined;
  if (action === "resume") return target.suspended ? undefined : "It is not suspended.";
  return target.suspended ? "It is suspended. Resume it first." : undefined;
}

function ownStep(target: FluxObject, { action, force, reset }: PlanRequest): Step {
  if (target.ref.kind !== "HelmRelease" || action === "suspend") return { action, ref: target.ref };
  // Without a reset, a release that has spent its retries takes the request and does nothing.
  const resets = reset ?? hasGivenUp(target);
  return { action, ref: target.ref, ...(force && { force }), ...(resets && { reset: true }) };
}

function stepsFor(cluster: Cluster, ref: Ref, request: PlanRequest): Step[] {
  const target = findFlux(cluster, ref);
  if (!target) return [{ action: request.action, ref }];
  const own = ownStep(target, request);
  if (request.action !== "reconcile" || request.reach === "alone" || obstacleTo(cluster, own)) return [own];
  const plan = request.reach === "whole" ? wholePlan(cluster, target) : planWithSource(cluster, target);
  return plan.map((step) => (sameRef(step.ref, ref) ? own : step));
}

function hasHiddenInput(cluster: Cluster, ref: Ref, { action, reach }: PlanRequest): boolean {
  const target = findFlux(cluster, ref);
  if (!target || action !== "reconcile" || reach === "alone") return false;
  const parent = reach === "whole" ? findFlux(cluster, target.parent) : undefined;
  const readers = [target, ...(parent ? [parent] : [])].flatMap((layer) => [
    layer,
    ...sourceChainOf(cluster, layer),
  ]);
  const inputs = [reach === "whole" ? target.parent : undefined, ...readers.map(({ source }) => source)];
  return inputs.some((input) => input && cluster.presenceOf(input) === "hidden");
}

/** A fix, cut before each manual step that follows one that Sluice runs. */
function partsOfFinding(scene: Scene, id: string, possible: (step: Step) => boolean): PlanPart[] {
  const fix = findingWithId(scene, id)?.fix;
  if (!fix) throw new NotFound("That finding is gone. Its cause may have been fixed meanwhile.");
  let part: PlanPart = { steps: [] };
  const parts = [part];
  for (const one of [...fix.filter(({ aside }) => !aside), ...fix.filter(({ aside }) => aside)]) {
    const { step } = one;
    if (step) {
      // After "suspend", a "resume" of the same object is possible although it would not be now.
      const isKnown = parts.some(({ steps }) => steps.some(({ ref }) => sameRef(ref, step.ref)));
      const { length } = part.steps;
      if (isKnown || possible(step)) part.steps.push({ ...step, after: length > 0 ? [length - 1] : [] });
    } else if (!one.confirms) {
      if (part.steps.length > 0) parts.push((part = { steps: [] }));
      (part.manual ??= []).push(one);
    }
  }
  return parts;
}

/** What must be fixed before a step can succeed: sources, dependencies, and the children that a layer waits for. */
function inputsAmong(cluster: Cluster, selected: readonly Ref[]): (step: Step) => string[] {
  const children = groupBy(selected, (ref) => {
    const parent = findFlux(cluster, ref)?.parent;
    return parent && refId(parent);
  });
  return ({ action, ref, asParent }) => {
    const target = findFlux(cluster, ref);
    if (!target || action === "suspend") return [];
    const awaited =
      action === "reconcile" && !asParent && waitsForAll(target.object) ? children.get(target.id) : [];
    const sources = sourceChainOf(cluster, target).map((source) => source.ref);
    return [...sources, ...target.dependsOn, ...(awaited ?? [])].map(refId);
  };
}

/** What a request would do, made only from what the viewer may list. */
export function planFor(scene: Scene, request: PlanRequest): Plan {
  const { cluster } = scene;
  const leftOut = new Map<string, LeftOut>();
  const possible = (step: Step): boolean => {
    const reason = obstacleTo(cluster, step);
    if (reason) leftOut.set(refId(step.ref), { ref: step.ref, reason });
    return !reason;
  };
  const parts =
    request.finding === undefined
      ? [
          {
            steps: mergePlans(
              request.refs.map((ref) => stepsFor(cluster, ref, request).filter(possible)),
              inputsAmong(cluster, request.refs),
            ),
          },
        ]
      : partsOfFinding(scene, request.finding, possible);
  const awaited = new Set(
    parts.flatMap(({ steps }) => steps.flatMap(({ ref, asParent }) => (asParent ? [] : refId(ref)))),
  );
  const commandFor = (step: Step): string | undefined =>
    step.asParent && (awaited.has(refId(step.ref)) || isUnhealthyParent(cluster, step))
      ? requestCommand(step)
      : fluxCommand(step);
  const [first = { steps: [] }, ...later] = parts.map((part): PlanPart => ({
    ...part,
    steps: part.steps.map((step) => ({
      ...step,
      command: aimed({ command: commandFor(step) }, scene.source?.flags).command,
      caution: cautionFor(cluster, step),
    })),
  }));
  return {
    ...first,
    ...(later.length > 0 && { later }),
    leftOut: [...leftOut.values()],
    notes: request.refs.some((ref) => hasHiddenInput(cluster, ref, request)) ? [HIDDEN_INPUT] : [],
  };
}
