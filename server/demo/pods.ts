// What the demo's Pods say when asked: their logs, and the figures that controllers report.
import { fieldsAt, flagAt, listAt, textAt } from "@/lib/base/fields";
import { formatTime, SECOND } from "@/lib/base/time";
import { stateOf } from "@/lib/flux/state";
import { KINDS, type KnownKind } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { refOf } from "@/lib/store/ref";
import { app } from "./estate/operator";
import type { World } from "./world";

const STARTING = ["level=info msg=starting", 'level=info msg="configuration loaded"'];
const SERVING = [...STARTING, 'level=info msg="listening on :9443"'];
const EXHAUSTING = [
  ...STARTING,
  ...[96, 171, 248].map(
    (heap, shard) => `level=info msg="loading index shard ${shard + 1} of 8" heap=${heap}Mi`,
  ),
];
const CRASHING = [...STARTING, 'level=fatal msg="no upstream is configured for region us"'];

export function logsOf(world: World, pod: KubeObject): string {
  const last = fieldsAt(listAt(pod, "status", "containerStatuses")[0], "lastState", "terminated");
  const killed = textAt(last, "finishedAt");
  const lines = !killed ? SERVING : textAt(last, "reason") === "OOMKilled" ? EXHAUSTING : CRASHING;
  const end = Date.parse(killed ?? world.stamp);
  return lines
    .map((line, index) => `time=${formatTime(end - (lines.length - index) * SECOND)} ${line}\n`)
    .join("");
}

export function runtimeReport(world: World): string {
  const gated = flagAt(world.find(refOf(app("catalog"))), "spec", "maintenance");
  const queueDepth = Math.round(
    3 + 2 * Math.sin(world.now / (37 * SECOND)) + Math.sin(world.now / (11 * SECOND)),
  );
  const gate = gated && { state: "gated", gated, gatedReason: 'when: "spec.maintenance" = "true", want ""' };
  const entry = {
    name: "app",
    state: "healthy",
    queueDepth,
    maxDepth: 0,
    workers: 2,
    errorRate: 0.4,
    resourceCount: 4,
    ...gate,
  };
  return JSON.stringify({ name: "shop-apps", healthy: true, isKonductor: true, crds: [entry] });
}

const RECONCILED = new Map<string | undefined, KnownKind[]>([
  ["kustomize-controller", [KINDS.Kustomization]],
  ["helm-controller", [KINDS.HelmRelease]],
  ["source-controller", [KINDS.GitRepository, KINDS.HelmRepository, KINDS.HelmChart]],
]);

export function metricsOf(world: World, pod: KubeObject): string {
  const lines = (RECONCILED.get(pod.metadata.labels?.app) ?? []).flatMap((kind) => {
    const name = kind.kind.toLowerCase();
    const objects = world.list(kind);
    const busy = objects.filter((object) => stateOf(object) === "progressing").length;
    const passes = Math.floor(world.now / (60 * SECOND)) % 100_000;
    return [
      `workqueue_depth{name="${name}"} ${Math.max(0, busy - 4)}`,
      `controller_runtime_active_workers{controller="${name}"} ${Math.min(busy, 4)}`,
      `controller_runtime_max_concurrent_reconciles{controller="${name}"} 4`,
      `controller_runtime_reconcile_total{controller="${name}",result="success"} ${passes * objects.length}`,
      `controller_runtime_reconcile_total{controller="${name}",result="error"} 0`,
    ];
  });
  return `${lines.join("\n")}\n`;
}
