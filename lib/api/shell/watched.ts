import { count, listInWords, sortedDistinct } from "@/lib/base/words";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";

/** Says so when Sluice itself watches only some namespaces. It names those that this viewer may see. */
export const whyViewIsPartial = derived((cluster: Cluster): string | undefined => {
  const limited = cluster.kinds().filter((kind) => !cluster.isWatched(kind));
  if (limited.length === 0) return undefined;
  const names = sortedDistinct(limited.flatMap((kind) => [...cluster.grantOf(kind)]));
  return `Only ${count(names.length, "namespace")} can be seen: ${listInWords(names, 8)}. Sluice cannot tell what is elsewhere.`;
});
