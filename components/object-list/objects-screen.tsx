"use client";

import { SearchX } from "lucide-react";
import { parseAsBoolean, parseAsInteger, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useView } from "@/components/live/hooks";
import { STATE_LOOKS } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CoverageList, CoverageNote } from "@/components/ui/coverage";
import { type Choice, SearchInput, Segmented, Select, useSettled } from "@/components/ui/inputs";
import { Page } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { Empty, Loaded, Skeleton } from "@/components/ui/states";
import { MOST_SELECTED } from "@/lib/actions/limits";
import type { Facet, ObjectsReply } from "@/lib/api/objects/table";
import { count, figure } from "@/lib/base/words";
import { isFlux } from "@/lib/flux/kinds";
import { FLUX_STATES } from "@/lib/flux/state";
import type { Coverage } from "@/lib/store/coverage";
import { SelectionBar } from "./selection-bar";
import { ObjectTable } from "./table";
import { useSelection } from "./use-selection";

/** So that one page is always a selection that a plan accepts. */
const PER_PAGE = MOST_SELECTED;

const PARAMS = {
  q: parseAsString.withDefault(""),
  state: parseAsString.withDefault(""),
  kind: parseAsString.withDefault(""),
  namespace: parseAsString.withDefault(""),
  sort: parseAsStringLiteral(["state", "name", "namespace", "kind", "changed"]).withDefault("state"),
  reverse: parseAsBoolean.withDefault(false),
  offset: parseAsInteger.withDefault(0),
};

function choicesOf(everything: string, facets: Facet[] = []): Choice<string>[] {
  return [
    { value: "", label: everything },
    ...facets.map((facet) => ({ value: facet.id, label: facet.id, count: facet.count })),
  ];
}

function stateChoices(chosen: string, facets: ObjectsReply["states"] = []): Choice<string>[] {
  const states = FLUX_STATES.flatMap((state) => {
    const amount = facets.find(({ id }) => id === state)?.count ?? 0;
    return amount > 0 || state === chosen
      ? [{ value: state, label: STATE_LOOKS[state].word, count: amount }]
      : [];
  });
  return [{ value: "", label: "All" }, ...states];
}

function NoObjects({ coverage }: { coverage: Coverage }): ReactNode {
  return (
    <div
      tabIndex={0}
      role="group"
      aria-label="What was checked"
      className="overflow-y-auto -outline-offset-2"
    >
      <Empty
        tone="unknown"
        title="No Flux objects are in view"
        action={<CoverageList coverage={coverage.filter(({ kind }) => isFlux({ kind }))} />}
      />
    </div>
  );
}

export function ObjectsScreen(): ReactNode {
  const [{ q, state, kind, namespace, sort, reverse, offset }, setParams] = useQueryStates(PARAMS);
  const filters = { q: useSettled(q), state, kind: kind || undefined, namespace: namespace || undefined };
  const query = useView(
    "objects",
    { ...filters, sort, reverse, offset, limit: PER_PAGE },
    { keepPrevious: true },
  );
  const selection = useSelection();
  const { data } = query;
  const change = (params: Parameters<typeof setParams>[0] & object): void =>
    void setParams({ ...params, offset: null });
  const lead =
    data && `${data.total < data.all ? `${figure(data.total)} of ` : ""}${count(data.all, "Flux object")}`;

  return (
    <Page fill title="Objects" lead={lead}>
      <div className="flex flex-wrap gap-2">
        <SearchInput
          label="Search names and messages"
          value={q}
          onChange={(value) => change({ q: value })}
          className="w-full sm:w-72"
        />
        <Select
          label="Kind"
          value={kind}
          onChange={(value) => change({ kind: value })}
          choices={choicesOf("All kinds", data?.kinds)}
          className="w-44 max-sm:flex-1"
        />
        <Select
          label="Namespace"
          value={namespace}
          onChange={(value) => change({ namespace: value })}
          choices={choicesOf("All namespaces", data?.namespaces)}
          className="w-44 max-sm:flex-1"
        />
        <Segmented
          label="State"
          value={state}
          onChange={(value) => change({ state: value })}
          choices={stateChoices(state, data?.states)}
        />
      </div>
      {data && data.all > 0 && (
        <CoverageNote
          coverage={data.coverage.filter((each) => each.state === "forbidden")}
          kinds={data.coverage.filter(isFlux).map((each) => each.kind)}
        />
      )}
      {data?.isClosest && (
        <p className="text-xs text-muted">No object has every word. These have the most similar message.</p>
      )}
      <Loaded query={query} skeleton={<Skeleton rows={12} className="h-8" />}>
        {({ items, total, all, coverage }) => (
          <div className="flex min-h-0 flex-1 flex-col overflow-hidden rounded-lg border bg-surface">
            {items.length > 0 ? (
              <ObjectTable
                key={offset}
                rows={items}
                selection={selection}
                sorting={{ sort, reverse }}
                onSort={change}
              />
            ) : all > 0 ? (
              <Empty
                icon={SearchX}
                title="No object matches"
                action={<Button onClick={() => void setParams(null)}>Clear the filters</Button>}
              />
            ) : (
              <NoObjects coverage={coverage} />
            )}
            <Pager
              offset={offset}
              limit={PER_PAGE}
              total={total}
              onChange={(to) => void setParams({ offset: to })}
            />
          </div>
        )}
      </Loaded>
      <SelectionBar selection={selection} rows={data?.items ?? []} />
    </Page>
  );
}
