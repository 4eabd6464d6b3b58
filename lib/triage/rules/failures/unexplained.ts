import { isRecent } from "@/lib/store/clock";
import { knownKindOf } from "@/lib/store/kinds";
import { deliverManifests, describe, retry } from "@/lib/triage/fixes";
import { heldByAggregatedApi } from "@/lib/triage/links/aggregated-apis";
import { heldByChecked, namedUnhealthy } from "@/lib/triage/links/health-checks";
import { A_MOMENT } from "@/lib/triage/patience";
import { cause, fallback, type Fault } from "@/lib/triage/signals";
import { summarize } from "@/lib/triage/summarize";
import { about, type Explainer, type Incident, sameError } from "./explainer";
import { mayRetry } from "./known-error";

export const brokenDiscovery: Explainer = (incident) => {
  const { cluster, flux, message, scene, since } = incident;
  const signals = heldByAggregatedApi(
    cluster,
    flux.ref,
    message,
    mayRetry(incident) && isRecent(scene, A_MOMENT, since),
  );
  return signals.length > 0 ? [...signals, unexplainedFailure(incident)] : undefined;
};

export function unexplainedFailure(incident: Incident): Fault {
  const { flux, message, name, reason } = incident;
  return fallback(
    "reconcile-failed",
    about(incident, {
      summary: `${name} fails${reason ? ` with ${reason}` : ""}${message ? `: ${summarize(message, 180)}` : ""}.`,
      fix: [describe(flux.ref, "Read its conditions and Events, and fix what they name."), ...retry(flux)],
      shared: sameError(incident),
    }),
  );
}

/** Between its stages an apply waits for CRDs and Namespaces, and a prune for what it deleted. */
export const failedStage: Explainer = (incident) => {
  const { cluster, flux, message, name, scene } = incident;
  const awaited = namedUnhealthy(cluster, flux, message);
  if (awaited.length === 0) return undefined;
  const misplaced = awaited.find(
    ({ ref }) => ref.namespace && (knownKindOf(ref)?.namespaced === false || ref.kind === "ClusterRole"),
  )?.ref;
  if (!misplaced) return [unexplainedFailure(incident), ...heldByChecked(scene, flux, awaited, message)];
  return [
    cause(
      "manifest-invalid",
      about(incident, {
        summary: `${name} waits for ${misplaced.kind} ${misplaced.name} in namespace ${misplaced.namespace}, but that kind is cluster-scoped, so it is never found there.`,
        fix: [
          { text: "Remove metadata.namespace from that manifest in Git." },
          ...deliverManifests(cluster, flux),
        ],
      }),
    ),
  ];
};
