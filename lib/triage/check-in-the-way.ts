import { formatTime } from "@/lib/base/time";
import { controllerOf } from "@/lib/flux/controllers";
import { findFlux, type FluxObject } from "@/lib/flux/model";
import { shortRevision } from "@/lib/flux/revision";
import { CANCEL_GATE, runningCheckOf } from "@/lib/flux/running-check";
import { named, sameRef } from "@/lib/store/ref";
import type { FixStep } from "./finding";
import { rollout } from "./fixes";
import { PATIENCE } from "./patience";
import type { Scene } from "./scene";

/** A sentence for a summary, if a new revision waits behind the check of an old one. */
export function waitingRevisionInWords(scene: Scene, layer: FluxObject): string | undefined {
  const check = runningCheckOf(scene.cluster, layer);
  if (!check?.waiting || check.endsBy <= scene.now) return undefined;
  return `${named(layer.ref)} is still checking the old revision ${shortRevision(check.revision)}, until ${formatTime(check.endsBy)} at most, and ${shortRevision(check.waiting)} waits for that.`;
}

/** How to end a running check, where it may outlast the five minutes for which `flux reconcile` waits. */
export function endRunningCheck(scene: Scene, layer: FluxObject): FixStep[] {
  const check = runningCheckOf(scene.cluster, layer);
  if (!check || check.endsBy - scene.now <= PATIENCE) return [];
  const why = check.waiting
    ? `${named(layer.ref)} takes up ${shortRevision(check.waiting)} only once its health check of the old revision ${shortRevision(check.revision)} has ended`
    : `If the fix is a commit, ${named(layer.ref)} takes it up only once its health check of ${shortRevision(check.revision)} has ended`;
  const text = `${why}, which may take until ${formatTime(check.endsBy)}. To end it now, restart kustomize-controller; its other running passes start again too. From Flux 2.7, its feature gate ${CANCEL_GATE} spares you this.`;
  const controller = controllerOf(scene.cluster, layer.object)?.ref;
  return [controller ? rollout("restart", controller, text) : { text }];
}

/** Says so between a source's step and that of the first layer whose check would hold up what was fetched. */
export function withChecksEnded(scene: Scene, steps: readonly FixStep[]): FixStep[] {
  const said = new Set<string>();
  return steps.flatMap((one, index) => {
    const layer = findFlux(scene.cluster, one.step?.ref);
    const source = layer?.source;
    if (!layer || !source) return one;
    const isFetched = steps.slice(0, index).some(({ step }) => step && sameRef(step.ref, source));
    const [end] = isFetched || waitingRevisionInWords(scene, layer) ? endRunningCheck(scene, layer) : [];
    if (!end || said.has(end.command ?? layer.id)) return one;
    said.add(end.command ?? layer.id);
    return [end, one];
  });
}
