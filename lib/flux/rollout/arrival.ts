// How far one object has come with a revision, taken alone.
import { numberAt, textAt } from "@/lib/base/fields";
import { failureOf } from "@/lib/flux/failure";
import type { Reader } from "@/lib/flux/graph/branches";
import { said, type Sighting, whereIs, whereIsSource } from "@/lib/flux/graph/commit";
import { sourcesOf } from "@/lib/flux/graph/declared";
import { runsOf } from "@/lib/flux/history";
import { isLayer } from "@/lib/flux/kinds";
import { findFlux, type FluxObject } from "@/lib/flux/model";
import { sourceChainOf } from "@/lib/flux/plan";
import { countsAsReady, hasApplied, isBehindSource } from "@/lib/flux/progress";
import { failedAttempts } from "@/lib/flux/release";
import { sameRevision, shortRevision } from "@/lib/flux/revision";
import { hasFinishedSpec, hasSeenSpec } from "@/lib/flux/state";
import { conditionOf } from "@/lib/kube/conditions";
import type { Cluster } from "@/lib/store/cluster";
import { named } from "@/lib/store/ref";

export interface Arrival {
  /**
   * - `pending`: it has not taken the revision up, so any failure that it shows is an old one.
   * - `trying`: its first attempt is under way.
   * - `failed`: an attempt has failed, whether or not another is under way.
   * - `overtaken`: it has moved on to a revision that is not known to contain this one.
   */
  stage: "pending" | "trying" | "failed" | "overtaken" | "live";
  /** What it applies has been written, healthy or not. */
  hasApplied: boolean;
  why?: string;
}

const generationOf = ({ object }: FluxObject): number => object.metadata.generation ?? 0;

export const hasSettledSpec = (flux: FluxObject): boolean =>
  countsAsReady(flux) || hasFinishedSpec(flux.object);

/** It has been suspended, and nothing else in its spec has changed since its last pass. */
function isFrozenAsItShouldBe(flux: FluxObject): boolean {
  const attempted = numberAt(flux.object, "status", "lastAttemptedGeneration") ?? Infinity;
  return countsAsReady(flux) && generationOf(flux) - attempted <= 1;
}

/** The first of a layer's sources that is yet to pass on its own spec, or what the one before it holds. */
function laggingLink(cluster: Cluster, chain: readonly FluxObject[]): FluxObject | undefined {
  return chain.find((link, index) => {
    const before = chain[index - 1];
    if (!hasSettledSpec(link) && !link.suspended && link.ref.kind !== "ExternalArtifact") return true;
    // A generator does not say which revision it has read.
    if (link.ref.kind === "ArtifactGenerator")
      return (
        link.state !== "ready" ||
        sourcesOf(cluster, link).some(
          (ref) => (findFlux(cluster, ref)?.fetchedAt ?? 0) > (link.ready?.changedAt ?? 0),
        )
      );
    const read = textAt(link.object, "status", "observedSourceArtifactRevision");
    return read !== undefined && before?.revision !== undefined && !sameRevision(read, before.revision);
  });
}

/** Whether the status is about what the layer's nearest source holds now. */
function hasTakenUp(cluster: Cluster, layer: FluxObject, nearest: FluxObject | undefined): boolean {
  const { object, ready, attemptedRevision, ref, state } = layer;
  const offered = nearest?.revision;
  if (offered === undefined) return true;
  if (ref.kind !== "Kustomization") {
    const digest = textAt(object, "status", "lastAttemptedRevisionDigest");
    return digest && nearest?.ref.kind === "OCIRepository"
      ? sameRevision(digest, offered)
      : !isBehindSource(cluster, layer);
  }
  // What stalls a Kustomization is in its spec. A missing path ends a pass before the revision is recorded.
  return (
    state === "stalled" ||
    sameRevision(attemptedRevision ?? layer.revision, offered) ||
    (ready?.reason === "ArtifactFailed" &&
      ((ready.changedAt ?? 0) > (nearest?.fetchedAt ?? 0) ||
        conditionOf(object, "Reconciling")?.message.includes(offered) === true))
  );
}

function hasFailed(cluster: Cluster, flux: FluxObject): boolean {
  if (!failureOf(cluster, flux)) return false;
  if (flux.state !== "progressing" || failedAttempts(flux) > 0) return true;
  const [last] = runsOf(flux);
  return last?.failed === true && sameRevision(last.revision, flux.attemptedRevision);
}

/** A Kustomization is unready for a moment in every pass, and whenever one that it depends on is. */
function isWell(cluster: Cluster, flux: FluxObject): boolean {
  if (flux.suspended) return isFrozenAsItShouldBe(flux);
  if (flux.ref.kind !== "Kustomization") return countsAsReady(flux);
  const isRoutine =
    flux.revision !== undefined && sameRevision(flux.revision, flux.attemptedRevision ?? flux.revision);
  return countsAsReady(flux) || (hasSettledSpec(flux) && isRoutine && !failureOf(cluster, flux));
}

export const pending = (why: string | undefined): Arrival => ({ stage: "pending", hasApplied: false, why });

/** For an object that the revision reaches through its spec, or through what its sources hold now. */
export function arrivalAt(cluster: Cluster, flux: FluxObject): Arrival {
  const chain = isLayer(flux.ref) ? sourceChainOf(cluster, flux) : [];
  const link = laggingLink(cluster, chain);
  const isCurrent = !link && hasTakenUp(cluster, flux, chain.at(-1));
  if (isCurrent && isWell(cluster, flux))
    return { stage: "live", hasApplied: true, why: flux.suspended ? "It is suspended." : undefined };
  if (flux.suspended) return pending("It is suspended.");
  if (flux.state === "waiting") return pending(`It is waiting: ${said(flux)}`);
  if (link) return pending(`It waits for ${named(link.ref)}.`);
  if (!hasSeenSpec(flux.object) || flux.ready?.status === "True")
    return pending(isCurrent ? "It has not taken up its new spec yet." : "It has not picked it up yet.");
  if (!isCurrent) return pending("It has not picked it up yet. Its status is about an earlier revision.");
  const stage = hasFailed(cluster, flux) ? "failed" : "trying";
  const why = flux.ready?.status === "False" ? `It failed: ${said(flux)}` : "It is reconciling now.";
  return { stage, hasApplied: hasApplied(cluster, flux), why };
}

function overtaken(revision = ""): Arrival {
  const why = `It has moved on to ${shortRevision(revision)}, which is not known to contain it.`;
  return { stage: "overtaken", hasApplied: false, why };
}

export function arrivalAtSource(source: FluxObject, { place }: Sighting): Arrival {
  const { progress, why } = whereIsSource(source, place);
  if (progress === "here") return { stage: "live", hasApplied: true };
  return progress === "later" ? overtaken(source.revision) : pending(why);
}

export function arrivalAtReader(cluster: Cluster, reader: Reader, { place }: Sighting): Arrival {
  const { layer, root, chain } = reader;
  const { progress, why } = whereIs(reader, place);
  const offered = place(root ? root.revision : (layer.attemptedRevision ?? layer.revision));
  // A later revision that it has yet to apply, or cannot, takes nothing away.
  const isOnToNext = root !== undefined && !sameRevision(root.revision, layer.revision) && !layer.suspended;
  if (
    progress === "here" &&
    layer.ref.kind === "Kustomization" &&
    chain.length === 1 &&
    isOnToNext &&
    hasSettledSpec(layer)
  )
    return { stage: "live", hasApplied: true };
  if (offered !== "here" && progress !== "here")
    return offered === "later" ? overtaken(root?.revision ?? layer.revision) : pending(why);
  const own = arrivalAt(cluster, layer);
  if (own.stage !== "live") return own;
  // A generator passes nothing on when the files that it takes are unchanged.
  const isGenerated = chain.some(({ ref }) => ref.kind === "ArtifactGenerator");
  if (progress === "here") return { ...own, why: own.why ?? why };
  return isGenerated ? own : pending(why);
}
