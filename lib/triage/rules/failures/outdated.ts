import { findFlux, type FluxObject } from "@/lib/flux/model";
import { hasApplied, isBehindSource, upstreamOf } from "@/lib/flux/progress";
import { hasFinishedSpec } from "@/lib/flux/state";
import { lagOf } from "@/lib/flux/twins";
import type { Cluster } from "@/lib/store/cluster";
import { isRecent } from "@/lib/store/clock";
import { tolerableLag } from "@/lib/triage/patience";
import { type Hold, probablyHeld } from "@/lib/triage/signals";
import type { Incident } from "./explainer";

// A layer's spec comes through its parent's source and its content through its own. Either can be the older.

const hasWorkedAsItIs = ({ object, revision }: FluxObject): boolean =>
  revision !== undefined && hasFinishedSpec(object);

/** What keeps a layer from delivering the newest commit: itself, or its source. */
function obstacleOf(cluster: Cluster, parent: FluxObject): FluxObject | undefined {
  const source = upstreamOf(cluster, parent);
  if (source && lagOf(cluster, source)) return source;
  const isStuck = parent.state !== "ready" && !hasApplied(cluster, parent);
  return isStuck && isBehindSource(cluster, parent) ? parent : undefined;
}

/** A directory that has left Git was probably moved by the same commit that changes the spec. */
export function heldByOldSpec({ cluster, flux, message }: Incident): Hold[] {
  const parent = hasWorkedAsItIs(flux) ? findFlux(cluster, flux.parent) : undefined;
  const obstacle = parent && obstacleOf(cluster, parent);
  const text = `${message}\nThis spec used to work, so the commit that has not reached it probably changes it.`;
  return obstacle ? [probablyHeld(flux.ref, obstacle.ref, text)] : [];
}

/** The layer fails on a revision that Git has long left behind, and will until its source moves on. */
export function heldByOldContent({ cluster, flux, message, scene }: Incident): Hold[] {
  const source = upstreamOf(cluster, flux);
  const lag = source && lagOf(cluster, source);
  if (!lag || isRecent(scene, tolerableLag(source), lag.since)) return [];
  const text = `${message}\nThat is about an old revision. The newest may have fixed it.`;
  return [probablyHeld(flux.ref, source.ref, text)];
}
