"use client";

import { parseAsString, useQueryState } from "nuqs";
import { type ReactNode } from "react";
import { useView } from "@/components/live/hooks";
import { Page } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import type { ReplyOf } from "@/lib/api/registry";
import { count } from "@/lib/base/words";
import { useTab } from "./address";
import { Admit } from "./admit/admit";
import { Matrix } from "./matrix";
import { Bypass, Notices } from "./notices";
import { Registrations } from "./registrations";
import { TenantPage } from "./tenant-page";
import { WebhookSheet } from "./webhook-sheet";
import { hasNothingToShow, Webhooks } from "./webhooks";

// Far more than an API server could call in time, and the page says so if there are more.
const MOST_WEBHOOKS = 2000;

function leadOf({ webhooks, total, operator }: ReplyOf<"webhooks">): string | undefined {
  const due = webhooks.filter(
    ({ set, state }) =>
      state !== "not-needed" &&
      state !== "leftover" &&
      (set === "other" || operator.presence === "installed"),
  );
  if (due.length === 0) return undefined;
  const inState = (wanted: string): number => due.filter(({ state }) => state === wanted).length;
  return [
    `${inState("enforcing")} of ${count(due.length, "webhook")} enforcing`,
    ...(inState("unknown") > 0 ? [`${inState("unknown")} unknown`] : []),
    ...(total > webhooks.length ? [`${total - webhooks.length} more listed only by sluice webhooks`] : []),
  ].join(", ");
}

export function TenantsScreen(): ReactNode {
  const query = useView("webhooks", { limit: MOST_WEBHOOKS });
  const [tenant] = useQueryState("tenant", parseAsString);
  const [tab, setTab] = useTab();

  if (tenant) {
    return (
      <TenantPage name={tenant}>
        {query.data && <Bypass operator={query.data.operator} />}
        {query.data && <WebhookSheet reply={query.data} />}
      </TenantPage>
    );
  }
  return (
    <Page title="Tenants" lead={query.data && leadOf(query.data)}>
      <Loaded query={query}>
        {(reply) => {
          const isInstalled = reply.operator.presence === "installed";
          const shown = tab ?? (isInstalled ? "enforcement" : "webhooks");
          return (
            <>
              <Notices reply={reply} saysUnseen={shown === "admit" || !hasNothingToShow(reply)} />
              <Tabs
                label="Tenants"
                value={shown}
                onChange={setTab}
                choices={[
                  { value: "enforcement", label: "Enforcement" },
                  { value: "webhooks", label: "Webhooks" },
                  { value: "admit", label: "Would this be admitted?" },
                ]}
              >
                {shown === "enforcement" && <Matrix isInstalled={isInstalled} />}
                {shown === "enforcement" && isInstalled && <Registrations webhooks={reply.webhooks} />}
                {shown === "webhooks" && <Webhooks reply={reply} />}
                {shown === "admit" && <Admit />}
              </Tabs>
              <WebhookSheet reply={reply} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
