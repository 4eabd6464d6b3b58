import { listAt, numberAt, textAt } from "@/lib/base/fields";
import { deployedEntryOf } from "@/lib/flux/model";
import type { KubeObject } from "@/lib/store/object";

export interface HistoryEntry {
  id: string;
  revision?: string;
  /** In the controller's own word. */
  outcome: string;
  failed: boolean;
  first?: string;
  last?: string;
  /** Kustomization: how many passes had this outcome. */
  passes?: number;
  /** HelmRelease: Helm's release number. */
  release?: number;
}

function readPass(entry: unknown, index: number): HistoryEntry {
  const outcome = textAt(entry, "lastReconciledStatus") ?? "Unknown";
  return {
    id: String(index),
    // Flux Operator records the version of Flux, or for a ResourceSet only a digest of what it rendered.
    revision:
      textAt(entry, "metadata", "revision") ??
      textAt(entry, "metadata", "flux") ??
      (textAt(entry, "metadata", "resources") && textAt(entry, "digest")),
    outcome,
    failed: outcome.endsWith("Failed"),
    first: textAt(entry, "firstReconciled"),
    last: textAt(entry, "lastReconciled"),
    passes: numberAt(entry, "totalReconciliations"),
  };
}

function readRelease(entry: unknown, index: number): HistoryEntry {
  const outcome = textAt(entry, "status") ?? "unknown";
  return {
    id: String(index),
    revision: textAt(entry, "chartVersion"),
    outcome,
    failed: outcome === "failed",
    last: textAt(entry, "lastDeployed"),
    release: numberAt(entry, "version"),
  };
}

/** Newest first. After a rollback, Flux leaves a release's history out of order. */
export function historyOf(layer: KubeObject): HistoryEntry[] {
  const entries = listAt(layer, "status", "history");
  if (layer.kind !== "HelmRelease") return entries.map(readPass);
  return entries.map(readRelease).sort((left, right) => (right.release ?? 0) - (left.release ?? 0));
}

/** Whether a release last tried other values than those that are deployed. Its chart version does not show that. */
export function hasUndeployedValues(release: KubeObject): boolean {
  const [running, attempted] = [
    textAt(deployedEntryOf(release), "configDigest"),
    textAt(release, "status", "lastAttemptedConfigDigest"),
  ];
  return running !== undefined && attempted !== undefined && running !== attempted;
}
