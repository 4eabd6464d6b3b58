import { flagAt } from "@/lib/base/fields";
import type { Survey } from "@/lib/flux/impact/survey";
import { inventoryIdOf, layersByEntry } from "@/lib/flux/inventory";
import { fluxObjects } from "@/lib/flux/model";
import { targetNamespaceOf } from "@/lib/flux/release";
import type { Cluster } from "@/lib/store/cluster";
import { KINDS } from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import { tenantNameOf } from "@/lib/tenants/tenant";
import { generationOf } from "@/lib/triage/rules/failures/generated";

/** The cluster at one point of the rollout. */
export interface World {
  survey: Survey;
  cluster: Cluster;
  /** Inventory ids of what the change has applied so far, of any kind. */
  applied: ReadonlySet<string>;
  /** Inventory ids of what it deletes for good. */
  gone: ReadonlySet<string>;
}

const ALWAYS_THERE = /^(?:default|kube-(?:system|public|node-lease))$/;

function hasNamespace({ cluster }: World, name: string): boolean {
  return (
    ALWAYS_THERE.test(name) ||
    tenantNameOf(cluster, name) !== undefined ||
    fluxObjects(cluster, [KINDS.HelmRelease]).some(
      (release) =>
        flagAt(release.object, "spec", "install", "createNamespace") && targetNamespaceOf(release) === name,
    )
  );
}

/** A dump of some namespaces lacks the others, so there only a namespace that shows other objects proves an absence. */
function isDumpedInPart({ survey: { cluster, onDemand }, applied }: World, ref: Ref): boolean {
  if (onDemand) return false;
  const holdsSomething = (namespace: string): boolean =>
    cluster.kinds().some((kind) => cluster.listIn(kind, namespace).length > 0);
  if (layersByEntry.at(cluster, inventoryIdOf(ref)).length > 0) return true;
  if (!ref.namespace) return holdsSomething(ref.name);
  const home = { kind: KINDS.Namespace.kind, name: ref.namespace };
  return (
    !holdsSomething(ref.namespace) &&
    !cluster.isComplete(KINDS.Namespace) &&
    !applied.has(inventoryIdOf(home))
  );
}

/** True only with proof: what cannot be seen, or awaits a variable, is not missing. */
export function isMissing(world: World, ref: Ref): boolean {
  const { survey, cluster, applied, gone } = world;
  const id = inventoryIdOf(ref);
  if (gone.has(id)) return true;
  if (applied.has(id) || cluster.find(ref) || `${ref.namespace}${ref.name}`.includes("${")) return false;
  if (ref.kind === "Namespace" && hasNamespace(world, ref.name)) return false;
  const { object, problem } = survey.find(ref);
  return !object && !problem && !isDumpedInPart(world, ref);
}

/** Whether a policy will make the object, as it does in the other namespaces that have the labels of this one. */
export function willBeGenerated({ cluster, survey }: World, ref: Ref): boolean {
  const { generator, own, lacking } = generationOf(cluster, ref);
  const today = generationOf(survey.cluster, ref);
  return (
    generator !== undefined &&
    own !== undefined &&
    lacking.length === 0 &&
    (!today.own || today.lacking.length > 0)
  );
}
