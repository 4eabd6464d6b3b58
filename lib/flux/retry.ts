import type { FluxObject } from "./model";
import { hasGivenUp } from "./release";

/** About when the controller looks at a failing object again by itself. Infinity if it will not, or nothing tells. */
export function nextTryOf(flux: FluxObject, now: number): number {
  if (flux.state === "progressing") return now;
  const lastTry = flux.ready?.changedAt;
  if (flux.state === "stalled" || hasGivenUp(flux) || lastTry === undefined) return Infinity;
  // Only a Kustomization has a fixed retry interval. The others back off, so each wait is about as long as all before it.
  return (
    lastTry + (flux.ref.kind === "Kustomization" ? (flux.retryInterval ?? Infinity) : 2 * (now - lastTry))
  );
}
