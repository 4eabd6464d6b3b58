import { type ReactNode, useState } from "react";
import { useFleetView } from "@/components/live/fleet";
import { useView } from "@/components/live/hooks";
import { InCluster, useLive } from "@/components/live/provider";
import type { InboxAddress } from "@/components/triage/address";
import { DETAIL_SKELETON, FindingDetail } from "@/components/triage/finding-detail";
import { VICTIMS_PER_PAGE } from "@/components/triage/victims";
import { Button } from "@/components/ui/button";
import { Empty, Loaded } from "@/components/ui/states";
import { findingOfKey, isNamed, keyOfFinding } from "@/lib/api/fleet/keys";
import type { FleetFinding } from "@/lib/api/fleet/rows";
import { SpanningDetail } from "./spanning-detail";
import { useSettleAddress } from "@/components/live/settle-address";

interface DetailProps {
  address: InboxAddress;
  onLeave: () => void;
}

/** A cause in one cluster is shown as that cluster shows it. */
function OwnDetail({
  cluster,
  id,
  address,
  onLeave,
}: DetailProps & { cluster: string; id: string }): ReactNode {
  // Here the shell follows no cluster, and the viewer's rights in this one may change.
  useView("summary", {});
  return (
    <FindingDetail
      id={id}
      cluster={cluster}
      offset={address.victims}
      onPage={(victims) => void address.set({ victims })}
      onLeave={onLeave}
    />
  );
}

const isSpanning = ({ occurrences }: FleetFinding): boolean => occurrences.length > 1;

/** The row that has taken over from one that is gone, as when a cause is fixed in all clusters but one. */
function heirOf({ occurrences }: FleetFinding, rows: readonly FleetFinding[]): FleetFinding | undefined {
  const causes = occurrences.filter(({ role }) => role === "cause");
  return rows.find((row) => causes.some(({ cluster, id }) => isNamed(row, keyOfFinding(cluster, id))));
}

export function RowDetail({
  rowKey,
  listed,
  address,
  onLeave,
}: DetailProps & { rowKey: string; listed: readonly FleetFinding[] }): ReactNode {
  const own = findingOfKey(rowKey, useLive().fleet);
  const row = listed.find((one) => isNamed(one, rowKey));
  const isOwn = own !== undefined && row !== undefined && !isSpanning(row);
  const query = useFleetView(
    "fleet/findings",
    { key: rowKey, advice: "without", cap: VICTIMS_PER_PAGE },
    { enabled: !isOwn },
  );
  const answered = query.data?.findings[0];
  const [lastSeen, setLastSeen] = useState(answered);
  if (answered && answered !== lastSeen) setLastSeen(answered);
  // The list is another question, which a slow cluster may have answered when it missed this one.
  const whole = answered ?? (row && lastSeen);
  const heir = lastSeen && !row && !whole ? heirOf(lastSeen, listed)?.key : undefined;
  const { set } = address;
  useSettleAddress(heir ? { key: heir, fix: null } : undefined);

  if (own && (isOwn || (query.data && !row && !(whole && isSpanning(whole)))))
    return (
      <InCluster name={own.cluster}>
        <OwnDetail {...own} address={address} onLeave={onLeave} />
      </InCluster>
    );
  return (
    <Loaded query={query} skeleton={DETAIL_SKELETON}>
      {({ clusters }) =>
        whole ? (
          <SpanningDetail
            row={whole}
            clusters={clusters}
            fixIn={address.fix}
            onFixIn={(fix) => void set({ fix })}
          />
        ) : row ? (
          DETAIL_SKELETON
        ) : (
          <Empty
            tone="unknown"
            title="This cause is not found in several clusters"
            action={<Button onClick={onLeave}>Back to the inbox</Button>}
          >
            It is fixed, or is left in one cluster and has a row of its own.
            {clusters.some(({ problem }) => problem) && " It may also be in a cluster that cannot be read."}
          </Empty>
        )
      }
    </Loaded>
  );
}
