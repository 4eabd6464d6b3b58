"use client";

import { clsx } from "clsx";
import { SearchX, X } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import { useSummary } from "@/components/live/hooks";
import { useOnDemand } from "@/components/live/on-demand";
import { useLive } from "@/components/live/provider";
import { codeOf } from "@/components/live/request";
import { useGo, useHasHistory } from "@/components/live/rewind";
import { Button, IconButton } from "@/components/ui/button";
import { MomentDialog } from "@/components/ui/moment-dialog";
import { Page } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { Empty, Loaded, Skeleton } from "@/components/ui/states";
import { formatTime, parseTime } from "@/lib/base/time";
import { count } from "@/lib/base/words";
import { useAddress } from "./address";
import { Chart } from "./chart";
import { NoHistory, NoIncidents, Unreadable } from "./empty-states";
import { Story, StoryOfFinding } from "./story";
import { Toolbar } from "./toolbar";

const PER_PAGE = 100;
const PANE = "relative min-w-0 rounded-lg border bg-surface";

const SKELETON = (
  <div className="p-3">
    <Skeleton />
  </div>
);

/** Takes the focus as it opens, and gives it back to the incident's row. */
function StoryPane(): ReactNode {
  const [{ incident, finding }, setAddress] = useAddress();
  const pane = useRef<HTMLElement>(null);
  useEffect(() => pane.current?.focus(), []);
  const close = (): void => {
    const row = document.querySelector<HTMLElement>("[data-incident][aria-current=true]");
    void setAddress({ incident: null, finding: null }, { history: "push" }).then(() => row?.focus());
  };
  return (
    <section
      ref={pane}
      aria-label="Incident"
      tabIndex={-1}
      onKeyDown={({ key }) => key === "Escape" && close()}
      className={clsx(PANE, "overflow-y-auto outline-none")}
    >
      <IconButton icon={X} label="Close the incident" onClick={close} className="absolute top-3 right-3" />
      {incident ? <Story id={incident} /> : finding && <StoryOfFinding finding={finding} />}
    </section>
  );
}

function Timeline(): ReactNode {
  const [{ window, until, severity, namespace, offset, incident, finding }, setAddress] = useAddress();
  const filters = { severity: severity === "all" ? undefined : severity, namespace: namespace || undefined };
  const range = { since: window, until: until ? formatTime(until.getTime()) : undefined };
  const query = useOnDemand(
    "incidents",
    { ...range, ...filters, offset, limit: PER_PAGE, cap: 0 },
    { keepPrevious: true },
  );
  const { data, error } = query;
  const go = useGo();
  const { at } = useLive();
  const [isChoosing, setChoosing] = useState(false);
  const rewind = (time?: number): void =>
    time === undefined ? setChoosing(true) : go("/", "push", { at: formatTime(time) });
  const select = useCallback(
    (id: string) => void setAddress({ incident: id, finding: null }, { history: "push" }),
    [setAddress],
  );
  const opened = incident ?? finding;
  const isFiltered = Object.values(filters).some(Boolean) || offset > 0;
  const clear = (): void => void setAddress({ severity: null, namespace: null, offset: null });
  const toolbar = (
    <div className={clsx("flex flex-wrap items-center gap-2", opened && "max-lg:hidden")}>
      <Toolbar namespaces={data?.namespaces ?? []} onRewind={() => rewind()} />
    </div>
  );
  return (
    <Page
      fill
      title="Timeline"
      lead={data && data.total > 0 && count(data.total, "incident")}
      actions={toolbar}
    >
      <div
        className={clsx(
          "grid min-h-0 flex-1 grid-cols-1 grid-rows-1 gap-3",
          opened && "lg:grid-cols-[minmax(0,1fr)_28rem] xl:grid-cols-[minmax(0,1fr)_33rem]",
        )}
      >
        <section
          aria-label="Chart"
          className={clsx(PANE, "flex flex-col overflow-hidden", opened && "max-lg:hidden")}
        >
          {error && codeOf(error) === "history-unavailable" ? (
            <Unreadable problem={error.message} retry={() => void query.refetch()} />
          ) : (
            <Loaded query={query} skeleton={SKELETON}>
              {(reply) => (
                <Chart
                  reply={reply}
                  shown={incident}
                  onSelect={select}
                  onRewind={rewind}
                  empty={
                    isFiltered ? (
                      <Empty
                        icon={SearchX}
                        title="No incident matches"
                        action={<Button onClick={clear}>Clear the filters</Button>}
                      />
                    ) : (
                      <NoIncidents reply={reply} />
                    )
                  }
                  pager={
                    <Pager
                      offset={offset}
                      limit={PER_PAGE}
                      total={reply.total}
                      onChange={(to) => void setAddress({ offset: to })}
                    />
                  }
                />
              )}
            </Loaded>
          )}
        </section>
        {opened && <StoryPane key={opened} />}
      </div>
      {isChoosing && (
        <MomentDialog initial={parseTime(at)} onPick={rewind} onClose={() => setChoosing(false)} />
      )}
    </Page>
  );
}

export function TimelineScreen(): ReactNode {
  const source = useSummary()?.source;
  if (useHasHistory()) return <Timeline />;
  return (
    <Page fill title="Timeline">
      <div className={clsx(PANE, "flex-1")}>{source ? <NoHistory source={source} /> : SKELETON}</div>
    </Page>
  );
}
