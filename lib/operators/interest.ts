import type { Cluster } from "@/lib/cluster/cluster";
import type { Kind } from "@/lib/cluster/kinds";
import type { Ref } from "@/lib/cluster/object";
import type { OperatorSettings } from "./settings";

/** What a live source must read, beyond the known kinds, for the operators that it has found so far. */
export interface Interest {
  /** ConfigMaps that may hold a Katalog. All others are known by their metadata alone. */
  configMaps: readonly Ref[];
  /** Primary and observed kinds. */
  kinds: readonly Kind[];
}

export const interestOf: (cluster: Cluster, settings: OperatorSettings) => Interest = () => ({
  configMaps: [],
  kinds: [],
});
