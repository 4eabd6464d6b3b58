import { conditionOf } from "@/lib/cluster/conditions";
import type { FluxObject } from "./model";

const SPENT = new Set(["RetriesExceeded", "MissingRollbackTarget"]);

/** A HelmRelease that will not try again until its failure counts are reset. Before v2beta2 only Ready said so. */
export function hasGivenUp({ ref, object, ready }: FluxObject): boolean {
  if (ref.kind !== "HelmRelease") return false;
  const stalled = conditionOf(object, "Stalled");
  if (stalled?.status === "True") return SPENT.has(stalled.reason);
  return ready?.status === "False" && /retries exhausted/.test(ready.message);
}
