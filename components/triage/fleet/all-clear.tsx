import type { ReactNode } from "react";
import { useLink } from "@/components/live/hooks";
import { FLEET_PATH } from "@/components/live/place";
import { useIsPast } from "@/components/live/rewind";
import { buttonClass } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { Empty } from "@/components/ui/states";
import type { ClusterRow } from "@/lib/api/fleet/clusters";
import { count, listInWords } from "@/lib/base/words";

const namesOf = (clusters: readonly ClusterRow[]): string => listInWords(clusters.map(({ name }) => name));

/** It is green only if every cluster was read, whole and just now. */
export function FleetAllClear({ clusters }: { clusters: readonly ClusterRow[] }): ReactNode {
  const isLost = "lastHeard" in useLink();
  const when = useIsPast()
    ? "As of this moment in the past."
    : isLost && "As of when the connection was lost.";
  const unread = clusters.filter(({ problem }) => problem);
  const partial = clusters.filter(({ problem, partial }) => partial && !problem);
  const isWhole = unread.length + partial.length === 0;
  const layers = clusters.reduce((sum, { layers = 0 }) => sum + layers, 0);
  if (!clusters.some(({ counts }) => counts))
    return (
      <Empty tone="unknown" title="No cluster could be read">
        Anything may be stuck.
      </Empty>
    );
  return (
    <Empty
      tone={isWhole && !isLost ? "ok" : "unknown"}
      title={isWhole ? "Nothing is stuck in any cluster" : "Nothing is stuck in what could be checked"}
      action={
        <Link href={FLEET_PATH} className={buttonClass()}>
          See each cluster
        </Link>
      }
    >
      {isWhole && `Sluice checked ${count(clusters.length, "cluster")}, with ${count(layers, "layer")}. `}
      {unread.length > 0 && `That says nothing of ${namesOf(unread)}. `}
      {partial.length > 0 && `Only some namespaces of ${namesOf(partial)} can be seen. `}
      {when}
    </Empty>
  );
}
