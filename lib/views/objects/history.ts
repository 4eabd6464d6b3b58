import { listAt, numberAt, textAt } from "@/lib/cluster/fields";
import type { KubeObject } from "@/lib/cluster/object";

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
    revision: textAt(entry, "metadata", "revision"),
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

/** Newest first, as Flux writes it. */
export function historyOf(layer: KubeObject): HistoryEntry[] {
  return listAt(layer, "status", "history").map(layer.kind === "HelmRelease" ? readRelease : readPass);
}
