"use client";

import { Users } from "lucide-react";
import { parseAsBoolean, parseAsInteger, parseAsString, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useView } from "@/components/live/hooks";
import { Checkbox, SearchInput, useSettled } from "@/components/ui/inputs";
import { Link } from "@/components/ui/link";
import { Pager } from "@/components/ui/pager";
import { Panel, Scroller } from "@/components/ui/panel";
import { Empty, Loaded } from "@/components/ui/states";
import { DataTable } from "@/components/ui/table";
import type { ReplyOf } from "@/lib/api/registry";
import type { Cell, MatrixRow } from "@/lib/api/tenants/matrix";
import { count } from "@/lib/base/words";
import { tenantUrl, useOpenWebhook } from "./address";
import { EnforcementBadge } from "./looks";

// Those with gaps come first, and the webhooks below stay within reach.
const LIMIT = 12;

const FILTERS = {
  q: parseAsString.withDefault(""),
  gaps: parseAsBoolean.withDefault(false),
  offset: parseAsInteger.withDefault(0),
};

function MatrixCell({
  cell,
  tenant,
  onOpen,
}: {
  cell: Cell;
  tenant: string;
  onOpen: (webhook: string) => void;
}): ReactNode {
  const badge = <EnforcementBadge enforcement={cell} />;
  if (cell.state === "not-set" || cell.state === "enforced") return badge;
  // A gap that is the tenant's own is explained on its page, and any other by the webhook.
  const isOwn = cell.state === "not-enforced" && (cell.gap === "invalid-rule" || cell.gap === "excluded");
  const look = "inline-flex rounded align-middle hover:ring-1 hover:ring-line-strong";
  return isOwn ? (
    <Link href={tenantUrl(tenant)} title={cell.why} className={look}>
      {badge}
    </Link>
  ) : (
    <button type="button" title={cell.why} onClick={() => onOpen(cell.webhook)} className={look}>
      {badge}
    </button>
  );
}

function Row({
  row: { id, refusing, cells },
  onOpen,
}: {
  row: MatrixRow;
  onOpen: (webhook: string) => void;
}): ReactNode {
  return (
    <tr className="h-13 *:align-middle!">
      <th scope="row" className="sticky left-0 max-w-56 bg-surface pl-4! max-sm:max-w-32">
        <Link
          href={tenantUrl(id)}
          title={id}
          className="block truncate text-sm font-semibold text-ink hover:underline"
        >
          {id}
        </Link>
        {refusing > 0 && (
          <span className="block text-2xs font-normal text-warning">
            refusing {count(refusing, "object")}
          </span>
        )}
      </th>
      {cells.map((cell) => (
        <td key={cell.id} className="py-1!">
          <MatrixCell cell={cell} tenant={id} onOpen={onOpen} />
        </td>
      ))}
    </tr>
  );
}

function NoRows({
  reply: { unseen, unfiltered },
  isInstalled,
}: {
  reply: ReplyOf<"tenants">;
  isInstalled: boolean;
}): ReactNode {
  if (unfiltered > 0)
    return <Empty title="No tenant matches">None of {count(unfiltered, "tenant")} passes the filters.</Empty>;
  if (unseen)
    return (
      <Empty tone="unknown" title="Tenants are unknown">
        {unseen}
      </Empty>
    );
  return isInstalled ? (
    <Empty icon={Users} title="No tenants yet">
      The operator is installed, and no Tenant has been created.
    </Empty>
  ) : (
    <Empty icon={Users} title="The Multi Tenant Operator is not installed">
      The other two tabs cover every admission webhook, with or without it.
    </Empty>
  );
}

export function Matrix({ isInstalled }: { isInstalled: boolean }): ReactNode {
  const [{ q, gaps, offset }, setFilters] = useQueryStates(FILTERS);
  const [, openWebhook] = useOpenWebhook();
  const query = useView(
    "tenants",
    { q: useSettled(q), gaps, offset: Math.max(0, offset), limit: LIMIT },
    { keepPrevious: true },
  );
  const { data } = query;
  return (
    <Panel
      flush
      title="Tenants against rules"
      hint={data && data.withGaps > 0 && `${data.withGaps} of ${count(data.unfiltered, "tenant")} with a gap`}
      actions={
        data?.unfiltered !== 0 && (
          <>
            <Checkbox
              label="Only with gaps"
              value={gaps}
              onChange={(value) => void setFilters({ gaps: value, offset: 0 })}
            />
            <SearchInput
              label="Tenant or namespace"
              value={q}
              onChange={(value) => void setFilters({ q: value, offset: 0 })}
            />
          </>
        )
      }
    >
      <Loaded query={query}>
        {(reply) =>
          reply.total === 0 ? (
            <NoRows reply={reply} isInstalled={isInstalled} />
          ) : (
            <>
              <Scroller label="Tenants against rules" className="rounded-b-lg">
                <DataTable
                  columns={[
                    ["Tenant", "sticky left-0 bg-surface pl-4!"],
                    ...reply.controls.map(({ title }) => title),
                  ]}
                >
                  {reply.tenants.map((row) => (
                    <Row key={row.id} row={row} onOpen={openWebhook} />
                  ))}
                </DataTable>
              </Scroller>
              <Pager
                offset={reply.offset}
                limit={LIMIT}
                total={reply.total}
                onChange={(value) => void setFilters({ offset: value })}
              />
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}
