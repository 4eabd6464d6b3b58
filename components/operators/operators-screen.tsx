"use client";

import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import { useView } from "@/components/live/hooks";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Code } from "@/components/ui/copy";
import { CoverageNote } from "@/components/ui/coverage";
import { Segmented, Select } from "@/components/ui/inputs";
import { Page } from "@/components/ui/page";
import { Loaded, Skeleton } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import type { OperatorSummary } from "@/lib/api/operators/overview";
import type { ReplyOf } from "@/lib/api/registry";
import { SEMANTICS } from "@/lib/operators/settings";
import type { Coverage } from "@/lib/store/coverage";
import { NO_FILTERS, type Subject, useAddress } from "./address";
import { ComposeSheet, useLastComposed } from "./compose-sheet";
import { Declarations } from "./declarations";
import { Feed } from "./feed";
import { HistoryNote, Identity, KatalogNotices, Problems } from "./notices";
import { READING_WORDS } from "./outcome";
import { Pipeline } from "./pipeline";
import { Primaries } from "./primaries";
import { Queues } from "./queues";
import { TraceSheet } from "./trace-sheet";
import { WhySheet } from "./why-sheet";

const MOST_IN_SIGHT = 4;

function OperatorChoice({ operators, chosen }: { operators: OperatorSummary[]; chosen: string }): ReactNode {
  const [, go] = useAddress();
  const isAmbiguous = new Set(operators.map(({ name }) => name)).size < operators.length;
  const Choice = operators.length > MOST_IN_SIGHT || isAmbiguous ? Select : Segmented;
  return (
    <Choice
      label="Operator"
      value={chosen}
      onChange={(operator) => go({ operator, source: null, ...NO_FILTERS })}
      choices={operators.map(({ id, name }) => ({ value: id, label: isAmbiguous ? id : name }))}
    />
  );
}

/** Most clusters have Flux alone, so this is a footnote to its queues. */
function NoOrkestra({ coverage }: { coverage: Coverage }): ReactNode {
  const { state, namespaces } = coverage.find(({ kind }) => kind === "ConfigMap") ?? {};
  const absence =
    state === "syncing"
      ? "Sluice is still looking for Orkestra operators."
      : state === "synced" && namespaces === undefined
        ? "No Orkestra operator runs here."
        : "No Orkestra Katalog is among the ConfigMaps in view.";
  return (
    <p className="text-xs text-muted">
      {absence} To try a Katalog from a file, start Sluice with <Code>--katalog FILE</Code>.
    </p>
  );
}

function Sheet(subject: Subject): ReactNode {
  const [{ trace, why, compose }] = useAddress();
  if (trace) return <TraceSheet {...subject} id={trace} />;
  if (why) return <WhySheet {...subject} objectKey={why} />;
  return compose === null ? null : <ComposeSheet {...subject} start={compose} />;
}

function OperatorPanels({ history, ...subject }: Subject & Pick<ReplyOf<"operators">, "history">): ReactNode {
  const [{ tab }, go] = useAddress();
  const { operator } = subject;
  return (
    <>
      <Problems operator={operator} />
      <Pipeline {...subject} />
      <Tabs
        label="About this operator"
        value={tab}
        onChange={(value) => go({ tab: value, q: null, offset: null })}
        choices={[
          { value: "feed", label: "Feed" },
          { value: "declarations", label: "Declarations", count: operator.declarations.length },
          { value: "crs", label: "CRs", count: operator.objects },
          { value: "queues", label: "Queues" },
        ]}
      >
        {tab === "feed" && <Feed {...subject} isLive={history !== undefined} />}
        {tab === "feed" && <HistoryNote history={history} operator={operator} />}
        {tab === "declarations" && <Declarations operator={operator} />}
        {tab === "crs" && <Primaries operator={operator} />}
        {tab === "queues" && <Queues />}
      </Tabs>
      <Sheet {...subject} />
    </>
  );
}

export function OperatorsScreen(): ReactNode {
  const [{ operator: asked, reading }, go] = useAddress();
  const query = useView("operators", { semantics: reading ?? undefined }, { keepPrevious: true });
  const { operators = [], semantics = "documented" } = query.data ?? {};
  const operator = asked
    ? operators.find(({ id }) => id === asked)
    : (operators.find(({ declarations }) => declarations.length > 0) ?? operators[0]);
  const firstDeclaration = operator?.declarations.find(({ type }) => type === "event");
  const [lastComposed] = useLastComposed(operator?.id);

  const actions = operators.length > 0 && (
    <>
      {(operators.length > 1 || !operator) && (
        <OperatorChoice operators={operators} chosen={operator?.id ?? asked ?? ""} />
      )}
      <Segmented
        label="Follow Orkestra's docs or its code"
        value={reading ?? semantics}
        onChange={(value) => go({ reading: value })}
        choices={SEMANTICS.map((value) => ({ value, label: READING_WORDS[value] }))}
      />
      {firstDeclaration && (
        <Button
          icon={FlaskConical}
          onClick={() => go({ compose: lastComposed ?? firstDeclaration.id })}
          aria-label="Compose an Event"
        >
          <span>
            Compose<span className="max-sm:hidden"> an Event</span>
          </span>
        </Button>
      )}
    </>
  );

  return (
    <Page title="Operators" actions={actions}>
      <Loaded query={query} skeleton={<Skeleton rows={3} className="h-36" />}>
        {({ unreadable, incomplete, withoutKatalog, coverage, history }) => (
          <>
            {operator && <Identity operator={operator} />}
            {operator && <CoverageNote coverage={coverage} kinds={["Event", operator.primary?.kind ?? ""]} />}
            {!operator && asked && <Callout tone="unknown">No operator {asked} is in view.</Callout>}
            <KatalogNotices unreadable={unreadable} incomplete={incomplete} withoutKatalog={withoutKatalog} />
            {operator && (
              <OperatorPanels key={operator.id} operator={operator} semantics={semantics} history={history} />
            )}
            {!operator && <Queues />}
            {!operator && !asked && unreadable.length + incomplete.length + withoutKatalog.length === 0 && (
              <NoOrkestra coverage={coverage} />
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
