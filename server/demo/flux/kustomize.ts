import { flagAt, listAt, numberAt, textAt } from "@/lib/cluster/fields";
import type { Ref } from "@/lib/cluster/object";
import { refId, refName } from "@/lib/cluster/ref";
import { formatAge, SECOND } from "@/lib/cluster/time";
import { inventoryOf } from "@/lib/flux/inventory";
import { type FluxObject, readFlux } from "@/lib/flux/model";
import { hashOf, type World } from "@/server/demo/world";
import type { Pass, Request } from "./controller";
import { type Conditions, progressing, record, setStatus } from "./status";

const DEPENDENCY_POLL = 5 * SECOND;

function fluxAt(world: World, ref: Ref | undefined): FluxObject | undefined {
  const object = world.find(ref);
  return object && readFlux(object);
}

function healthOf(world: World, ref: Ref): "Current" | "InProgress" | "Failed" {
  if (ref.kind === "Deployment")
    return numberAt(world.find(ref), "status", "availableReplicas") ? "Current" : "InProgress";
  const state = ref.kind === "HelmRelease" ? fluxAt(world, ref)?.state : "ready";
  return state === "stalled"
    ? "Failed"
    : state === "ready" || state === "suspended"
      ? "Current"
      : "InProgress";
}

/** Returns why the checks failed, if they did. */
function* checkHealth(world: World, layer: FluxObject): Generator<number, string | undefined> {
  const started = world.now;
  for (;;) {
    yield world.now === started ? 400 : DEPENDENCY_POLL;
    const unwell = inventoryOf(layer.object).filter((ref) => healthOf(world, ref) !== "Current");
    if (unwell.length === 0) return undefined;
    const stalled = unwell.some((ref) => healthOf(world, ref) === "Failed");
    if (!stalled && world.now - started < layer.timeout) continue;
    const names = unwell.map((ref) => `${refId(ref)} status: '${healthOf(world, ref)}'`).join(", ");
    const cause = stalled ? "failed early due to stalled resources" : "timeout waiting for";
    return `health check failed after ${stalled ? "400ms" : formatAge(layer.timeout)}: ${cause}: [${names}]`;
  }
}

/** Entries merge by what was built and how it went. The demo's commits leave what is built alone. */
function historyAfter(
  world: World,
  { object, id }: FluxObject,
  outcome: string,
  revision: string,
): unknown[] {
  const entries = listAt(object, "status", "history");
  const same = entries.find((entry) => textAt(entry, "lastReconciledStatus") === outcome);
  const newest = {
    digest: `sha256:${hashOf(id, 64)}`,
    firstReconciled: textAt(same, "firstReconciled") ?? world.stamp,
    lastReconciled: world.stamp,
    lastReconciledStatus: outcome,
    totalReconciliations: (numberAt(same, "totalReconciliations") ?? 0) + 1,
    metadata: { revision },
  };
  return [newest, ...entries.filter((entry) => entry !== same)];
}

export function kustomizePass(onApply: (layer: FluxObject, request: Request) => void): Pass {
  return function* (world, layer, request) {
    const { ref, object } = layer;
    const revision = fluxAt(world, layer.source)?.revision;
    const unmet = layer.dependsOn.find((dependency) => fluxAt(world, dependency)?.ready?.status !== "True");
    if (!revision || unmet) {
      const ready: Conditions[string] = unmet
        ? ["False", "DependencyNotReady", `dependency '${refName(unmet)}' is not ready`]
        : ["False", "ArtifactFailed", "Source artifact not found, retrying in 5s"];
      setStatus(world, ref, { Ready: ready });
      return DEPENDENCY_POLL;
    }
    setStatus(world, ref, progressing(`Detecting drift for revision ${revision}`), {
      lastAttemptedRevision: revision,
    });
    yield 700;
    onApply(layer, request);
    const waits = flagAt(object, "spec", "wait");
    if (waits)
      setStatus(
        world,
        ref,
        progressing(
          `Running health checks for revision ${revision} with a timeout of ${formatAge(layer.timeout)}`,
        ),
      );
    const failure = waits ? yield* checkHealth(world, layer) : undefined;
    const history = historyAfter(
      world,
      layer,
      failure ? "HealthCheckFailed" : "ReconciliationSucceeded",
      revision,
    );
    if (failure) {
      const failed: Conditions[string] = ["False", "HealthCheckFailed", failure];
      const retrying = `Running health checks for revision ${revision}`;
      setStatus(
        world,
        ref,
        { Reconciling: ["True", "ProgressingWithRetry", retrying], Ready: failed, Healthy: failed },
        { history },
      );
      record(world, ref, "Warning", "HealthCheckFailed", failure);
      return layer.retryInterval;
    }
    const applied = {
      history,
      lastAppliedRevision: revision,
      observedGeneration: object.metadata.generation,
    };
    setStatus(
      world,
      ref,
      { Ready: ["True", "ReconciliationSucceeded", `Applied revision: ${revision}`] },
      applied,
    );
    record(
      world,
      ref,
      "Normal",
      "ReconciliationSucceeded",
      "Reconciliation finished in 700ms, next run in 10m0s",
    );
    return layer.interval;
  };
}
