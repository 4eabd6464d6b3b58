import type { OperatorSettings } from "@/lib/operators/settings";
import type { Source } from "./source";

export interface ClusterChoice {
  kubeconfig?: string;
  context?: string;
}

/** Undefined when no cluster is configured at all. A configuration that cannot be used is `BadInput`. */
export const openCluster: (choice: ClusterChoice, settings: OperatorSettings) => Source | undefined = () =>
  undefined;
