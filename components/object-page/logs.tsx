"use client";

import { parseAsBoolean, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useSummary, useView } from "@/components/live/hooks";
import { objectUrl } from "@/components/live/urls";
import { STATE_LOOKS } from "@/components/ui/badge";
import { Checkbox, Select } from "@/components/ui/inputs";
import { Link } from "@/components/ui/link";
import { Empty, Loaded } from "@/components/ui/states";
import type { PodChoice } from "@/lib/api/objects/pods";
import { figure } from "@/lib/base/words";
import { PodLog } from "./pod-log";
import { WhyMissing } from "./why-missing";
import { useSettleAddress } from "@/components/live/settle-address";

const LINES = ["500", "5000"] as const;

const PARAMS = {
  pod: parseAsString,
  container: parseAsString,
  previous: parseAsBoolean,
  lines: parseAsStringLiteral(LINES).withDefault("500"),
};

function PodLogs({ owner, pods, first }: { owner: string; pods: PodChoice[]; first: PodChoice }): ReactNode {
  const [params, setParams] = useQueryStates(PARAMS);
  const pod = pods.find(({ id }) => id === params.pod) ?? first;
  const container = pod.containers.find(({ name }) => name === params.container) ?? pod.containers[0];
  const previous = params.previous ?? container?.crashed ?? false;
  const isSnapshot = useSummary()?.source.mode === "snapshot";
  const log = { pod: pod.ref, container: container?.name, previous };
  // The defaults follow the Pods' health. Naming them in the address keeps one log on screen.
  const isNamed = params.pod !== null && params.container !== null && params.previous !== null;
  const isGone = params.pod !== null && params.pod !== pod.id;
  const named = { pod: pod.id, container: log.container ?? null, previous: String(previous) };
  useSettleAddress(isNamed || isGone ? undefined : named);
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <Select
          label="Pod"
          value={pod.id}
          onChange={(id) => void setParams({ pod: id, container: null, previous: null })}
          choices={pods.map(({ id, ref, state }) => ({
            value: id,
            label: state ? `${ref.name} (${STATE_LOOKS[state].word})` : ref.name,
          }))}
        />
        <Select
          label="Container"
          value={container?.name ?? ""}
          onChange={(chosen) => void setParams({ pod: pod.id, container: chosen, previous: null })}
          choices={pod.containers.map((each) => ({
            value: each.name,
            label: each.restarts > 0 ? `${each.name} (${each.restarts} restarts)` : each.name,
          }))}
        />
        <Checkbox
          label="Previous container"
          value={previous}
          onChange={(value) => void setParams({ pod: pod.id, previous: value })}
          className="mx-1"
        />
        {pod.id !== owner && (
          <Link href={objectUrl(pod.ref)} className="link text-xs">
            Open this Pod
          </Link>
        )}
        {!isSnapshot && (
          <Select
            label="Lines"
            value={params.lines}
            onChange={(lines) => void setParams({ lines })}
            choices={LINES.map((value) => ({ value, label: `Last ${value} lines` }))}
            className="ml-auto"
          />
        )}
      </div>
      {isGone && <p className="text-warning">{params.pod} is gone, so this is another Pod.</p>}
      <PodLog {...log} lines={Number(params.lines)} className="max-h-[60dvh]" />
    </>
  );
}

export function Logs({ id }: { id: string }): ReactNode {
  const query = useView("object/pods", { ref: id, limit: 200 });
  return (
    <Loaded query={query}>
      {({ items, items: [first], total, complete }) =>
        first ? (
          <>
            <PodLogs owner={id} pods={items} first={first} />
            {total > items.length && (
              <p className="text-xs text-muted">
                Offering {items.length} of {figure(total)} Pods, the unhealthy first. A workload&apos;s page
                has the rest.
              </p>
            )}
          </>
        ) : (
          <Empty
            tone={complete ? "neutral" : "unknown"}
            title={complete ? "It has no Pods" : "Its Pods are not in view"}
          >
            {!complete && <WhyMissing />}
          </Empty>
        )
      }
    </Loaded>
  );
}
