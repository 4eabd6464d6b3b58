import { textAt } from "@/lib/base/fields";
import type { KubeObject } from "@/lib/store/object";
import { isRemote } from "./progress";

const CLUSTER_ANNOTATION = "sluice.dev/cluster";

/** The name of the cluster that a layer with `spec.kubeConfig` applies to. Cluster API calls its Secret `NAME-kubeconfig`. */
export function targetClusterOf(layer: KubeObject): string | undefined {
  if (!isRemote(layer)) return undefined;
  const secret = textAt(layer, "spec", "kubeConfig", "secretRef", "name") ?? "";
  return layer.metadata.annotations?.[CLUSTER_ANNOTATION] || /^(.+)-kubeconfig$/.exec(secret)?.[1];
}

/** Which of a fleet's names means that cluster. Cluster API calls its context `NAME-admin@NAME`. */
export function nameInFleet(target: string | undefined, names: readonly string[]): string | undefined {
  const spellings = target ? [target, `${target}-admin@${target}`] : [];
  return spellings.find((name) => names.includes(name));
}
