import { numberAt, textAt } from "@/lib/base/fields";
import { conditionOf, conditionsOf } from "@/lib/kube/conditions";
import type { KubeObject } from "@/lib/store/object";
import { isSuspended } from "./settings";

export const FLUX_STATES = [
  "stalled",
  "failed",
  "waiting",
  "deleting",
  "suspended",
  "progressing",
  "unknown",
  "ready",
  "static",
] as const;

/** What an object says of itself. Whether that is a cause, a symptom or stale is for triage to say. */
export type FluxState = (typeof FLUX_STATES)[number];

const WAITING_REASONS = new Set(["DependencyNotReady", "SourceNotReady"]);

/** An OCI HelmRepository is only an address: nothing reconciles it, and it has no status. */
export function isStatic(object: KubeObject): boolean {
  return object.kind === "HelmRepository" && textAt(object, "spec", "type") === "oci";
}

/**
 * Whether the status speaks of the present spec, well or ill. A failing Kustomization advances only the count in its
 * Ready condition, and versions differ in which of the two they keep up to date.
 */
export function hasSeenSpec(object: KubeObject): boolean {
  if (isStatic(object)) return true;
  const counts = [
    conditionOf(object, "Ready")?.observedGeneration,
    numberAt(object, "status", "observedGeneration"),
  ].filter((one) => one !== undefined);
  return counts.length > 0
    ? Math.max(...counts) >= (object.metadata.generation ?? 0)
    : conditionsOf(object).length > 0;
}

/** Controllers advance this count only once a pass has come to an end, and kustomize-controller only on success. */
export const hasFinishedSpec = (object: KubeObject): boolean =>
  (numberAt(object, "status", "observedGeneration") ?? -1) >= (object.metadata.generation ?? 0);

/** In order of precedence. Suspension comes before conditions because it freezes them, green ones too. */
export function stateOf(object: KubeObject): FluxState {
  if (object.metadata.deletionTimestamp) return "deleting";
  if (isStatic(object)) return "static";
  if (isSuspended(object)) return "suspended";
  if (conditionOf(object, "Stalled")?.status === "True") return "stalled";
  const ready = conditionOf(object, "Ready");
  if (!ready) return "unknown";
  if (ready.status === "False") return WAITING_REASONS.has(ready.reason) ? "waiting" : "failed";
  return ready.status === "Unknown" || !hasSeenSpec(object) ? "progressing" : "ready";
}
