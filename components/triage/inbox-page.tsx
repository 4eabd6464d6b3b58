"use client";

import type { UseQueryResult } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ChevronLeft, SearchX } from "lucide-react";
import { type ReactNode, useCallback } from "react";
import { Button } from "@/components/ui/button";
import { namespaceChoices, SearchInput, Segmented, Select } from "@/components/ui/inputs";
import { Page } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { Empty, Loaded, Skeleton } from "@/components/ui/states";
import { useIsPainted } from "@/components/ui/use-is-painted";
import type { FindingsReply, SeverityCounts } from "@/lib/api/triage/findings";
import { count, figure } from "@/lib/base/words";
import type { InboxAddress } from "./address";
import { Inbox, type InboxRow, keyOfRow, type OnSelect } from "./inbox";
import { INBOX } from "./params";
import { useTwoPanes } from "./use-two-panes";
import { useSettleAddress } from "@/components/live/settle-address";

const NOTHING_CHOSEN = { chosen: null, victims: null, fix: null };
const NO_FILTERS = { severity: null, namespace: null, q: null, offset: null };

const PANES = "grid min-h-0 flex-1 grid-cols-1 grid-rows-1 gap-3";
const TWO_PANES = "lg:grid-cols-[22rem_minmax(0,1fr)] xl:grid-cols-[26rem_minmax(0,1fr)]";
const PANE = "relative min-w-0 overflow-y-auto rounded-lg border bg-surface";

const SKELETON = (
  <div className={clsx(PANES, TWO_PANES)}>
    <div className={clsx(PANE, "p-3")}>
      <Skeleton className="h-20" />
    </div>
    <div className={clsx(PANE, "max-lg:hidden")} />
  </div>
);

function leadOf({ critical, warning }: SeverityCounts): string | undefined {
  if (critical + warning === 0) return undefined;
  return `${count(critical + warning, "root cause")}${critical > 0 ? `, ${figure(critical)} critical` : ""}`;
}

interface InboxReply extends Pick<
  FindingsReply,
  "total" | "counts" | "adviceTotal" | "namespaces" | "isClosest"
> {
  findings: InboxRow[];
}

interface InboxPageProps<Reply> {
  address: InboxAddress;
  query: UseQueryResult<Reply>;
  counts?: SeverityCounts;
  /** The row that is open, if it is listed under another key than the address gives. */
  chosenRow?: string;
  /** What qualifies the whole list. */
  notice?: ReactNode;
  detail: (shown: string, onLeave: () => void) => ReactNode;
  allClear: (reply: Reply) => ReactNode;
}

/** The list of root causes with its filters, beside the one that is open: of one cluster, or of all. */
export function InboxPage<Reply extends InboxReply>({
  address,
  query,
  counts = query.data?.counts,
  chosenRow,
  notice,
  detail,
  allClear,
}: InboxPageProps<Reply>): ReactNode {
  const { chosen, severity, namespace, q, offset, isFiltered, set: setParams } = address;
  const { namespaces = [], total: found = 0, adviceTotal = 0 } = query.data ?? {};
  const first = query.data?.findings[0];
  // A wait on something hidden begins as info, though what it waits for may be broken. That is no all-clear.
  const urgent = query.data?.findings.find(
    ({ severity, code }) => severity !== "info" || code === "cause-hidden",
  );
  const isCalm = !isFiltered && !urgent;
  const unasked = isFiltered ? first : urgent;
  const shown = chosen ?? (unasked && keyOfRow(unasked));

  // The first finding is shown unasked. Naming it in the address keeps it there when another overtakes it.
  const hasTwoPanes = useTwoPanes();
  // A new address draws the page again.
  const isPainted = useIsPainted(shown !== undefined);
  // `isFetching` comes first, since a query tells of changes only to the fields that have been read.
  const isCurrent = !query.isFetching && !query.isPlaceholderData && isPainted && !address.isTyping;
  useSettleAddress(!chosen && shown && isCurrent && hasTwoPanes ? { [address.chosenAs]: shown } : undefined);

  const filter = (change: Parameters<typeof setParams>[0] & object): void =>
    void setParams({ ...change, ...NOTHING_CHOSEN, offset: null });
  const select = useCallback<OnSelect>(
    (id, how) =>
      void setParams({ ...NOTHING_CHOSEN, chosen: id }, { history: how === "click" ? "push" : "replace" }),
    [setParams],
  );
  const leave = (): void => void setParams(NOTHING_CHOSEN);

  const controls = counts && (found + adviceTotal > 0 || isFiltered || q) && (
    <div className={clsx("flex flex-wrap gap-2", chosen && "max-lg:hidden")}>
      <Segmented
        label="Severity"
        value={severity}
        onChange={(value) => filter({ severity: value })}
        choices={[
          { value: "all", label: "All" },
          { value: "critical", label: "Critical", count: counts.critical },
          { value: "warning", label: "Warning", count: counts.warning },
          { value: "info", label: "Info", count: counts.info },
          ...(adviceTotal > 0 || severity === "advice"
            ? [{ value: "advice", label: "Advice", count: adviceTotal } as const]
            : []),
        ]}
      />
      <Select
        label="Namespace"
        value={namespace}
        onChange={(value) => filter({ namespace: value })}
        choices={namespaceChoices(namespaces)}
        className="w-40"
      />
      <SearchInput
        label="Filter findings"
        value={q}
        onChange={(value) => filter({ q: value })}
        className="w-44 grow sm:w-56"
      />
    </div>
  );

  return (
    <Page fill title="Triage" lead={counts && leadOf(counts)} actions={controls}>
      {notice}
      <Loaded query={query} skeleton={SKELETON}>
        {(reply) => {
          const { findings, total, isClosest } = reply;
          const hasList = total > 0 || isFiltered;
          return (
            <div
              className={clsx(
                PANES,
                hasList && TWO_PANES,
                isCalm && !chosen && "max-lg:flex max-lg:flex-none max-lg:flex-col-reverse",
              )}
            >
              {hasList && (
                <section aria-label="Inbox" className={clsx(PANE, chosen && "max-lg:hidden")}>
                  {isClosest && first && (
                    <p className="border-b px-3 py-2 text-xs text-muted">
                      No finding has every word. This is the most similar message.
                    </p>
                  )}
                  {first ? (
                    <Inbox findings={findings} shown={chosenRow ?? shown} onSelect={select} />
                  ) : (
                    <Empty
                      icon={SearchX}
                      title="No finding matches"
                      action={<Button onClick={() => void setParams(NO_FILTERS)}>Clear the filters</Button>}
                    />
                  )}
                  <Pager
                    offset={offset}
                    limit={INBOX.limit}
                    total={total}
                    onChange={(to) => void setParams({ offset: to })}
                  />
                </section>
              )}
              <section
                key={shown}
                aria-label="Details"
                className={clsx(PANE, !chosen && !isCalm && "max-lg:hidden")}
              >
                {chosen && (
                  <Button
                    variant="ghost"
                    size="small"
                    icon={ChevronLeft}
                    onClick={leave}
                    className="mt-2 ml-2 lg:hidden"
                  >
                    Inbox
                  </Button>
                )}
                {shown ? detail(shown, leave) : isCalm && allClear(reply)}
              </section>
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}
