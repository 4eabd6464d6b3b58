"use client";

import { Camera } from "lucide-react";
import type { ReactNode } from "react";
import { FLEET_INBOX, useFleetView } from "@/components/live/fleet";
import { useLive } from "@/components/live/provider";
import { Button } from "@/components/ui/button";
import { Page } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import type { ClusterRow } from "@/lib/api/fleet/clusters";
import { count, figure } from "@/lib/base/words";
import { useAddress } from "./address";
import { Clusters } from "./clusters";
import { Commit } from "./commit";
import { Versions } from "./versions";

function leadOf(clusters: readonly ClusterRow[]): string {
  const stuck = clusters.filter(({ counts }) => counts && counts.critical + counts.warning > 0).length;
  const unread = clusters.filter(({ problem }) => problem).length;
  return [
    count(clusters.length, "cluster"),
    stuck > 0 && `${figure(stuck)} with something stuck`,
    unread > 0 && `${figure(unread)} not read in full`,
  ]
    .filter(Boolean)
    .join(", ");
}

function Fleet(): ReactNode {
  const [{ tab }, setAddress] = useAddress();
  const query = useFleetView("fleet/findings", FLEET_INBOX);
  return (
    <Page title="Fleet" lead={query.data && leadOf(query.data.clusters)}>
      <Tabs
        label="Views of the fleet"
        value={tab}
        onChange={(to) => void setAddress({ tab: to, q: null, offset: null }, { history: "push" })}
        choices={[
          { value: "clusters", label: "Clusters" },
          { value: "versions", label: "What runs where" },
          { value: "commit", label: "Where is my commit?" },
        ]}
      >
        {tab === "clusters" && <Loaded query={query}>{(reply) => <Clusters {...reply} />}</Loaded>}
        {tab === "versions" && <Versions fleet={query.data?.clusters ?? []} />}
        {tab === "commit" && <Commit />}
      </Tabs>
    </Page>
  );
}

export function FleetScreen(): ReactNode {
  const { isDropped, closeFiles } = useLive();
  if (!isDropped) return <Fleet />;
  return (
    <Page title="Fleet">
      <Empty
        icon={Camera}
        title="A snapshot is of one cluster"
        action={<Button onClick={closeFiles}>Close it and see the fleet</Button>}
      />
    </Page>
  );
}
