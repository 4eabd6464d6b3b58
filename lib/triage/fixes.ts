import type { Cluster } from "@/lib/cluster/cluster";
import { kubectl } from "@/lib/cluster/command";
import type { Ref } from "@/lib/cluster/object";
import { refName } from "@/lib/cluster/ref";
import { findFlux, type FluxObject } from "@/lib/flux/model";
import { planWithSource, wholePlan } from "@/lib/flux/plan";
import { fluxCommand, type Step } from "@/lib/flux/steps";
import type { FixStep } from "./finding";

/** `Kustomization shop/cart`, as sentences name an object. */
export function named(ref: Ref): string {
  return `${ref.kind} ${refName(ref)}`;
}

function wordsFor({ action, ref, reset, force, asParent }: Step): string {
  if (action !== "reconcile") return `${action === "resume" ? "Resume" : "Suspend"} ${named(ref)}.`;
  if (reset) return `Reset the failure count of ${named(ref)}, so that it tries again.`;
  if (force) return `Force a new release of ${named(ref)}.`;
  return asParent ? `Reconcile ${named(ref)}, which applies the spec.` : `Reconcile ${named(ref)}.`;
}

/** A step that Sluice can run, with its command to copy. */
export function fixFor(step: Step, text = wordsFor(step)): FixStep[] {
  const command = fluxCommand(step);
  return command ? [{ text, command, step }] : [];
}

const fixesFor = (steps: Step[]): FixStep[] => steps.flatMap((step) => fixFor(step));

/** After a change outside Git: the object alone. */
export function retry(target: FluxObject): FixStep[] {
  const step = { action: "reconcile", ref: target.ref } as const;
  return fixFor(
    target.ref.kind === "HelmRelease" && target.state === "stalled" ? { ...step, reset: true } : step,
  );
}

/** After a commit to what the object reads: its sources, then the object. */
export function deliverContent(cluster: Cluster, target: FluxObject): FixStep[] {
  return fixesFor(planWithSource(cluster, target));
}

/** After a commit to the object's own spec, which only its parent can deliver. */
export function deliverSpec(cluster: Cluster, target: FluxObject): FixStep[] {
  const byHand = { text: `No layer applies ${named(target.ref)}, so apply the edited manifest by hand.` };
  const generated = target.object.metadata.ownerReferences || target.ref.kind === "HelmChart";
  return [...(target.parent || generated ? [] : [byHand]), ...fixesFor(wholePlan(cluster, target))];
}

/** After a commit to an object that a layer applies: for a release its values, else the layer's manifests. */
export function deliverThrough(cluster: Cluster, owner: Ref | undefined): FixStep[] {
  const layer = findFlux(cluster, owner);
  if (!layer) return [];
  return layer.ref.kind === "HelmRelease" ? deliverSpec(cluster, layer) : deliverContent(cluster, layer);
}

export function describe(ref: Ref, text: string): FixStep {
  return { text, command: kubectl("describe", ref) };
}
