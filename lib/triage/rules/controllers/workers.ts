import { groupBy, NOTHING } from "@/lib/base/collections";
import { listAt, textAt } from "@/lib/base/fields";
import { formatAge, latest } from "@/lib/base/time";
import { listInWords } from "@/lib/base/words";
import { type Controller, controllerOf, selects } from "@/lib/flux/controllers";
import { unsettledObjects } from "@/lib/flux/failure";
import { isOperatorLayer, LAYER_KINDS } from "@/lib/flux/kinds";
import { findFlux, type FluxObject, readFlux } from "@/lib/flux/model";
import { countsAsReady, isCheckingHealth, layersBehindSource, upstreamOf } from "@/lib/flux/progress";
import { kubectl } from "@/lib/kube/kubectl";
import { createdAt, writtenAt } from "@/lib/kube/times";
import { isDown } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import { isRecent } from "@/lib/store/clock";
import { derived } from "@/lib/store/derived";
import { refId, refName } from "@/lib/store/ref";
import type { FixStep } from "@/lib/triage/finding";
import { PATIENCE } from "@/lib/triage/patience";
import type { Rule } from "@/lib/triage/rule";
import type { Scene } from "@/lib/triage/scene";
import { held, symptom } from "@/lib/triage/signals";
import { unreadyWorkload } from "@/lib/triage/workloads/unready";
import { index } from "@/lib/store/indexes";

const DEFAULT_WORKERS = 4;

const checkingLayers = index(LAYER_KINDS, (object) => {
  const layer = readFlux(object);
  return layer.state !== "ready" && !isOperatorLayer(layer.ref) && isCheckingHealth(layer)
    ? [layer]
    : NOTHING;
}).all;

const busyLayers = derived((cluster: Cluster) =>
  groupBy(checkingLayers(cluster), ({ object }) => controllerOf(cluster, object)),
);

/** What has a new revision, spec or dependency to act on, and has not had its turn. */
function starvedOf(scene: Scene, controller: Controller): FluxObject[] {
  const { cluster } = scene;
  const hasWaited = (since: number | undefined): boolean =>
    since !== undefined && !isRecent(scene, PATIENCE, since);
  const isDue = (layer: FluxObject): boolean => {
    const { object, ready, state } = layer;
    if (state === "unknown" || (state === "progressing" && ready?.status === "True"))
      return hasWaited(writtenAt(object, "spec") ?? createdAt(object));
    const dependencies = layer.dependsOn.map((ref) => findFlux(cluster, ref));
    if (state === "waiting")
      return (
        dependencies.length > 0 &&
        dependencies.every((one) => one && countsAsReady(one) && hasWaited(one.ready?.changedAt))
      );
    return state === "ready" && hasWaited(latest([upstreamOf(cluster, layer)?.fetchedAt, ready?.changedAt]));
  };
  return [...layersBehindSource(cluster), ...unsettledObjects(cluster)].filter(
    (layer) => selects(controller, layer.object) && isDue(layer),
  );
}

function raiseConcurrency({ deployment, name, ref }: Controller, workers: number): FixStep {
  const at = listAt(deployment, "spec", "template", "spec", "containers").findIndex(
    (one) => textAt(one, "name") === "manager",
  );
  // Of a repeated flag the last one counts, so adding it is enough.
  const patch = [
    {
      op: "add",
      path: `/spec/template/spec/containers/${Math.max(0, at)}/args/-`,
      value: `--concurrent=${workers}`,
    },
  ];
  return {
    text: `Give ${name} more workers. Where Flux or Helm manages it, make the change in Git too, or it is reverted.`,
    command: kubectl("patch", ref, "--type=json", "-p", JSON.stringify(patch)),
  };
}

/** A health check keeps its worker until it ends, so a few that cannot pass starve every other layer. */
export const busyWorkers: Rule = (scene) =>
  [...busyLayers(scene.cluster)].flatMap(([controller, busy]) => {
    const workers = Number(controller.flags.get("concurrent") ?? DEFAULT_WORKERS);
    // A controller that has died leaves its checks looking busy.
    const starved =
      busy.length >= workers &&
      !unreadyWorkload(scene, refId(controller.ref)) &&
      !isDown(controller.deployment)
        ? starvedOf(scene, controller)
        : [];
    if (starved.length === 0) return [];
    const { name, ref: subject } = controller;
    const more = raiseConcurrency(controller, Math.max(2 * workers, busy.length + DEFAULT_WORKERS));
    const consequence = `All ${workers} workers of ${name} are busy with health checks, so other layers wait.`;
    return [
      symptom("workers-busy", {
        subject,
        summary: `${consequence} The checks are those of ${listInWords(busy.map(({ ref }) => refName(ref)))}.`,
        consequence,
        evidence: busy.slice(0, 10).map(({ ref, timeout }) => ({
          ref,
          text: `Its health check may keep a worker for ${formatAge(timeout)}.`,
        })),
        fix: [
          more,
          { text: "Fix what those checks wait for. Each frees its worker as soon as it passes." },
          {
            text: "To keep this from recurring, shorten their spec.timeout. A check that is already running keeps its old timeout.",
          },
        ],
        alsoFix: [more],
      }),
      ...busy.map(({ ref }) => held(subject, ref, "A worker is busy with its health check.")),
      ...starved.map(({ ref }) => held(ref, subject, `It waits for a worker of ${name}.`)),
    ];
  });
