"use client";

import type { ReactNode } from "react";
import { FLEET_INBOX, useFleetView } from "@/components/live/fleet";
import { useInboxAddress } from "@/components/triage/address";
import { InboxPage } from "@/components/triage/inbox-page";
import { isNamed } from "@/lib/api/fleet/keys";
import { FleetAllClear } from "./all-clear";
import { RowDetail } from "./row-detail";
import { UnreadClusters } from "./unread-clusters";

/** The root causes of all clusters. One that strikes several is one row. */
export function FleetInbox(): ReactNode {
  const address = useInboxAddress("key");
  const { chosen, filters } = address;
  const query = useFleetView("fleet/findings", { ...FLEET_INBOX, ...filters }, { keepPrevious: true });
  // Beside a list of advice, the figures are still those of the causes.
  const isAdvice = filters.advice === "only";
  const causes = useFleetView(
    "fleet/findings",
    { ...FLEET_INBOX, ...filters, advice: "without" },
    { enabled: isAdvice },
  );
  const { findings = [], clusters = [] } = query.data ?? {};
  return (
    <InboxPage
      address={address}
      query={query}
      counts={isAdvice ? causes.data?.counts : undefined}
      chosenRow={chosen ? findings.find((row) => isNamed(row, chosen))?.key : undefined}
      notice={
        <UnreadClusters
          clusters={clusters}
          risk="more may be stuck"
          className={chosen ? "max-lg:hidden" : undefined}
        />
      }
      detail={(key, onLeave) => (
        <RowDetail rowKey={key} listed={findings} address={address} onLeave={onLeave} />
      )}
      allClear={(reply) => <FleetAllClear clusters={reply.clusters} />}
    />
  );
}
