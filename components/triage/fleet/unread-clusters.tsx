import type { ReactNode } from "react";
import { FLEET_PATH } from "@/components/live/place";
import { Callout } from "@/components/ui/callout";
import { problemOf } from "@/components/ui/cluster";
import { Link } from "@/components/ui/link";
import type { ClusterStanding } from "@/lib/api/fleet/gather";
import { count, figure } from "@/lib/base/words";

const MOST_LISTED = 3;

interface UnreadProps {
  clusters: readonly ClusterStanding[];
  /** What follows for this page. */
  risk: string;
  className?: string;
}

/** The clusters in which having no finding proves nothing, and why. */
export function UnreadClusters({ clusters, risk, className }: UnreadProps): ReactNode {
  const unread = clusters
    .filter(({ problem }) => problem)
    .map((cluster) => ({ name: cluster.name, problem: problemOf(cluster) }));
  if (unread.length === 0) return null;
  return (
    <section aria-label="Clusters that could not be read" className={className}>
      <Callout
        tone="warning"
        title={`${figure(unread.length)} of ${count(clusters.length, "cluster")} could not be read in full, so ${risk}`}
      >
        <ul className="text-xs leading-5">
          {unread.slice(0, MOST_LISTED).map(({ name, problem }) => (
            <li key={name} title={problem} className="line-clamp-2">
              <Link href="/" cluster={name} className="link font-medium">
                {name}
              </Link>
              : {problem}
            </li>
          ))}
          {unread.length > MOST_LISTED && (
            <li>
              <Link href={FLEET_PATH} className="link">
                See all {figure(unread.length)}
              </Link>
            </li>
          )}
        </ul>
      </Callout>
    </section>
  );
}
