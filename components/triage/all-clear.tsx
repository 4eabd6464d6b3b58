"use client";

import type { ReactNode } from "react";
import { useLink, useSummary } from "@/components/live/hooks";
import { useIsPast } from "@/components/live/rewind";
import { Badge } from "@/components/ui/badge";
import { CommandLine } from "@/components/ui/copy";
import { CoverageList } from "@/components/ui/coverage";
import { Empty } from "@/components/ui/states";
import { DataTable } from "@/components/ui/table";
import type { Tone } from "@/components/ui/tone";
import type { Checked, CheckedArea } from "@/lib/api/triage/checked";
import { groupBy } from "@/lib/base/collections";
import { figure } from "@/lib/base/words";
import { DUMP_COMMAND, NO_STATUS_ADVICE } from "@/lib/input/advice";
import type { Coverage } from "@/lib/store/coverage";

const GAP_WORDS: Record<CheckedArea["gaps"][number]["state"], string> = {
  forbidden: "No right to list",
  stale: "Stale",
  syncing: "Still reading",
  "not-included": "Not in this snapshot",
  "some-namespaces": "Only in your namespaces",
  "not-installed": "Not installed",
  synced: "Checked",
};

interface Headline {
  tone: Tone;
  title: string;
  text: string;
}

function headlineFor(checked: Checked, coverage: Coverage): Headline {
  const gaps = checked.flatMap((area) => area.gaps);
  if (gaps.some(({ state }) => state === "syncing")) {
    return { tone: "unknown", title: "Nothing found yet", text: "Sluice is still reading the cluster." };
  }
  if (gaps.length > 0) {
    return {
      tone: "unknown",
      title: "Nothing is stuck in what could be checked",
      text: "That is not the whole cluster: the gaps are below.",
    };
  }
  const layers = coverage.filter(({ kind }) => kind === "Kustomization" || kind === "HelmRelease");
  return layers.every(({ state }) => state === "not-installed")
    ? {
        tone: "neutral",
        title: "Flux is not installed here",
        text: "Sluice notices as soon as it is. Nothing else is stuck.",
      }
    : { tone: "ok", title: "Nothing is stuck", text: "No object is failing, blocked or silently behind." };
}

function Area({ area: { area, objects, gaps } }: { area: CheckedArea }): ReactNode {
  const words = useIsPast() ? { ...GAP_WORDS, "not-included": "Not recorded" } : GAP_WORDS;
  const isPartlyRead = objects > 0 || gaps.some(({ state }) => state === "some-namespaces");
  // Of a whole area that a dump leaves out, there is only that to say.
  if (!isPartlyRead && gaps.length > 0 && gaps.every(({ state }) => state === "not-included")) {
    return (
      <tr>
        <td className="wrap-anywhere">{area}</td>
        <td />
        <td>
          <Badge tone="unknown">{words["not-included"]}</Badge>
        </td>
      </tr>
    );
  }
  return (
    <tr>
      <td className="wrap-anywhere">
        {area}
        {[...groupBy(gaps, ({ state }) => state)].map(([state, kinds]) => (
          <p key={state} className="text-xs text-muted">
            {words[state]}: {kinds.map(({ kind }) => kind).join(", ")}
          </p>
        ))}
      </td>
      <td className="text-right tabular-nums">{figure(objects)}</td>
      <td>
        {gaps.length > 0 ? (
          <Badge tone="unknown">{isPartlyRead ? "In part" : "Not checked"}</Badge>
        ) : (
          <Badge quiet tone={objects > 0 ? "ok" : "neutral"}>
            {objects > 0 ? "Checked" : "None exist"}
          </Badge>
        )}
      </td>
    </tr>
  );
}

/** An empty inbox is worth only as much as what was looked at. */
export function AllClear({ checked, coverage }: { checked: Checked; coverage: Coverage }): ReactNode {
  const isLost = "lastHeard" in useLink();
  const { frozenAt, source } = useSummary() ?? {};
  if (source?.lacksStatus) {
    return (
      <div className="mx-auto w-full max-w-xl px-3 pb-8">
        <Empty tone="unknown" title="No object here has a status">
          {NO_STATUS_ADVICE}
        </Empty>
        <div className="-mt-6">
          <CommandLine command={DUMP_COMMAND} />
        </div>
      </div>
    );
  }
  const { tone, title, text } = headlineFor(checked, coverage);
  const when = frozenAt
    ? `As of ${source?.rewound ? "this moment in the past" : "when the snapshot was taken"}.`
    : isLost
      ? "As of when the connection was lost."
      : coverage.some(({ state }) => state === "stale")
        ? "What is stale may have changed since."
        : "Checked again on every change.";
  return (
    <div className="mx-auto w-full max-w-xl pb-8 sm:px-3">
      <Empty tone={isLost ? "unknown" : tone} title={title}>
        {text} {when}
      </Empty>
      <DataTable
        aria-label="What was checked"
        columns={["Looked at", ["Objects", "text-right"], "Result"]}
        className="-mt-6 border-b"
      >
        {checked.map((area) => (
          <Area key={area.area} area={area} />
        ))}
      </DataTable>
      <p className="p-3 text-xs text-muted">
        No dashboard can see a commit that no source has fetched, or an edit to a layer that is applied by
        hand. If a change is missing, its object&apos;s page says what to edit.
      </p>
      <details className="px-3">
        <summary className="text-xs text-muted">Every kind</summary>
        <div className="pt-3">
          <CoverageList coverage={coverage} />
        </div>
      </details>
    </div>
  );
}
