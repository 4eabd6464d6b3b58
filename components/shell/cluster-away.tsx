import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { FLEET_PATH } from "@/components/live/place";
import { useLive } from "@/components/live/provider";
import { statusOf } from "@/components/live/request";
import { buttonClass } from "@/components/ui/button";
import { CLUSTER_LOOKS } from "@/components/ui/cluster";
import { Link } from "@/components/ui/link";
import { Empty } from "@/components/ui/states";

const NO_SUCH_CLUSTER = { children: "Not found", tone: "unknown", icon: SearchX } as const;

export function lookOfRefusal(error: Error): typeof CLUSTER_LOOKS.live {
  if (statusOf(error) === 404) return NO_SUCH_CLUSTER;
  return CLUSTER_LOOKS[statusOf(error) === 403 ? "forbidden" : "unreachable"];
}

/** In place of any screen, when its cluster cannot be read. `refusal` is absent if the cluster's own Sluice says so. */
export function ClusterAway({
  name,
  problem,
  refusal,
}: {
  name: string;
  problem: string;
  refusal?: Error;
}): ReactNode {
  const { fleet, cluster } = useLive();
  const look = refusal ? lookOfRefusal(refusal) : CLUSTER_LOOKS.unreachable;
  const isAwaited = look === CLUSTER_LOOKS.unreachable;
  const title = isAwaited
    ? `Sluice cannot read ${name}`
    : look === NO_SUCH_CLUSTER
      ? "There is no such cluster"
      : `You may not see ${name}`;
  const wayOn = cluster && (
    <Link href={fleet.length > 0 ? FLEET_PATH : "/"} cluster={null} className={buttonClass()}>
      {fleet.length > 0 ? "See the other clusters" : "Open Triage"}
    </Link>
  );
  return (
    <div role="alert" className="pt-12 wrap-anywhere">
      <h1 className="sr-only">No cluster</h1>
      <Empty tone={look.tone} icon={look.icon} title={title} action={wayOn}>
        <p className="text-ink">{problem}</p>
        {isAwaited && (
          <p className="mt-2">It keeps trying, and this page fills in as soon as the cluster answers.</p>
        )}
      </Empty>
    </div>
  );
}
