import { textAt } from "@/lib/base/fields";
import { isOperatorLayer } from "@/lib/flux/kinds";
import { isFailedWait } from "@/lib/flux/messages";
import type { FluxObject } from "@/lib/flux/model";
import { failsAfterApply, isCheckingHealth } from "@/lib/flux/progress";
import { sameRevision } from "@/lib/flux/revision";
import { hasSeenSpec } from "@/lib/flux/state";
import type { Ref } from "@/lib/store/object";

/** Finds a Flux object as it is now, unless it is missing or the viewer may not list it. */
export type Lookup = (ref: Ref | undefined) => FluxObject | undefined;

export function isPastApply(layer: FluxObject): boolean {
  if (isOperatorLayer(layer.ref)) return layer.state === "failed" && isFailedWait(layer.ready?.message ?? "");
  if (layer.ref.kind !== "Kustomization") return false;
  return isCheckingHealth(layer) || (layer.state === "failed" && failsAfterApply(layer.ready?.reason));
}

/** Whether a layer's last attempt was on this revision of its source. */
export function hasAttempted(layer: FluxObject, offered: string): boolean {
  // A release from an OCIRepository records a chart version, and the artifact's digest beside it.
  const digest = textAt(layer.object, "status", "lastAttemptedRevisionDigest");
  return sameRevision(layer.attemptedRevision ?? layer.revision, offered) || sameRevision(digest, offered);
}

/** Whether a layer has applied what its source now holds, healthy or not. */
export function hasAppliedLatest(layer: FluxObject, lookup: Lookup): boolean {
  const offered = lookup(layer.chart ?? layer.source)?.revision;
  if (offered === undefined || layer.suspended || !hasSeenSpec(layer.object)) return false;
  return (layer.state === "ready" || isPastApply(layer)) && hasAttempted(layer, offered);
}
