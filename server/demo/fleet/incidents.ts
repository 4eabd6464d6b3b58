// What only a fleet can show. Each function plants one cluster's share of an incident at the present moment.
import { MINUTE } from "@/lib/base/time";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { refTo, sameRef } from "@/lib/store/ref";
import { namespace } from "@/server/demo/estate";
import { kustomization } from "@/server/demo/estate/flux";
import { annotated, manifest } from "@/server/demo/estate/manifest";
import { rollOut, workload } from "@/server/demo/estate/workloads";
import { crash, failsFor } from "@/server/demo/healed";
import { type Incident, type Stage, writtenByFlux } from "@/server/demo/stage";

type Plant = (stage: Stage) => Incident;

function artifact(path: string, url: string, tag: string): KubeObject {
  return manifest(KINDS.OCIRepository, path, { spec: { interval: "5m", url, ref: { tag } } });
}

/** A layer whose manifests come from a registry. */
export const policyBundle = (): KubeObject[] => [
  artifact("platform-policy/policies", "oci://registry.example.com/platform/policies", "stable"),
  ...kustomization(
    "platform-policy/policies",
    { path: "./", sourceRef: { kind: "OCIRepository", name: "policies" } },
    [],
  ),
];

/** The registry throttles. Its limit is lifted just as someone asks for a fetch. */
export function throttledRegistry({ world }: Stage): Incident {
  const ref = refTo(KINDS.OCIRepository, "platform-policy", "policies");
  const cause =
    "failed to determine artifact digest: GET https://registry.example.com/v2/platform/policies/manifests/stable: TOOMANYREQUESTS: rate limit exceeded";
  let isLifted = false;
  world.patch(ref, { spec: { interval: "1m" } });
  return {
    onPass: (source, request) => (isLifted ||= request.reconcile && sameRef(source.ref, ref)),
    failure: (source) => (!isLifted && sameRef(source.ref, ref) ? cause : undefined),
  };
}

/** With a `cause`, the upgrade spends its retries on it. It then passes, so a reset helps. */
export const upgrade =
  (namespace: string, name: string, version: string, cause?: string): Plant =>
  ({ world }) => {
    const ref = refTo(KINDS.HelmRelease, namespace, name);
    world.patch(ref, writtenByFlux(world, { chart: { spec: { version } } }));
    return cause ? failsFor(world, 5 * MINUTE, (release) => sameRef(release.ref, ref) && cause) : {};
  };

export const newImage =
  (namespace: string, name: string, tag: string): Plant =>
  ({ world }) => {
    rollOut(world, refTo(KINDS.Deployment, namespace, name), tag);
    return {};
  };

/** The layer, then what it applies. */
function edgeGateway(): KubeObject[] {
  const spec = {
    path: "./",
    sourceRef: { kind: "OCIRepository", name: "edge" },
    kubeConfig: { secretRef: { name: "us-access" } },
    wait: true,
    timeout: "30s",
  };
  return kustomization("platform-cluster/edge-us", spec, [namespace("edge"), ...workload("edge", "gateway")]);
}

/** The hub gets a layer that applies to prod-us, and whose health check never passes. */
export function layerOnHub({ world }: Stage): Incident {
  const [layer] = edgeGateway();
  world.create(artifact("platform-cluster/edge", "oci://artifacts.example.com/edge", "2.1.0"), 0);
  if (layer) world.create(annotated(layer, { "sluice.dev/cluster": "prod-us" }), 0);
  return {};
}

/** What that layer applies crashes from the start. */
export function crashOnSpoke({ world }: Stage): Incident {
  for (const object of edgeGateway().slice(1)) world.create(object, 0);
  crash(world, refTo(KINDS.Deployment, "edge", "gateway"), 7);
  return {};
}
