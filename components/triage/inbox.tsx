"use client";

import { clsx } from "clsx";
import { type KeyboardEvent, memo, type ReactNode } from "react";
import { Age } from "@/components/ui/age";
import { moveFocus, reveal } from "@/components/ui/arrow-keys";
import { ClusterChips } from "@/components/ui/cluster";
import { ConfidenceBadge } from "@/components/ui/confidence";
import { RefName } from "@/components/ui/ref";
import { TONES } from "@/components/ui/tone";
import { useIsPainted } from "@/components/ui/use-is-painted";
import type { FleetFinding } from "@/lib/api/fleet/rows";
import type { FindingRow } from "@/lib/api/triage/findings";
import { figure } from "@/lib/base/words";
import { useTwoPanes } from "./use-two-panes";

const A_SCREENFUL = 12;
const LAID_OUT_WHEN_NEAR = "[contain-intrinsic-size:auto_6rem] [content-visibility:auto]";

export type OnSelect = (id: string, how: "click" | "key") => void;

/** In the fleet's inbox, a row also names its clusters. */
export type InboxRow = FindingRow & Partial<Pick<FleetFinding, "key" | "cluster" | "clusters" | "shared">>;

export const keyOfRow = ({ key, id }: InboxRow): string => key ?? id;

interface RowProps {
  finding: InboxRow;
  isShown: boolean;
  isTabStop: boolean;
  onSelect: OnSelect;
}

const Row = memo(function Row({ finding, isShown, isTabStop, onSelect }: RowProps): ReactNode {
  const { severity, confidence, title, subject, summary, since, blockedTotal, cluster, clusters, shared } =
    finding;
  const link = shared ? `Same ${shared}` : clusters && clusters.length > 1 && `The cause is in ${cluster}`;
  const { icon: Icon, text, tint } = TONES[severity];
  return (
    <button
      type="button"
      ref={isShown ? reveal : undefined}
      aria-current={isShown}
      tabIndex={isTabStop ? 0 : -1}
      onClick={() => onSelect(keyOfRow(finding), "click")}
      className={clsx(
        "relative flex w-full gap-2.5 px-3 py-2.5 text-left -outline-offset-2 hover:bg-sunken",
        isShown && "lg:bg-accent-tint lg:shadow-[inset_3px_0_var(--color-accent)] lg:hover:bg-accent-tint",
      )}
    >
      <Icon aria-hidden className={clsx("mt-0.5 size-4 shrink-0", text)} />
      <span className="flex min-w-0 flex-1 flex-col gap-1">
        <span className="flex items-baseline gap-2">
          <span className="sr-only">{severity}:</span>
          <span className="mr-auto min-w-0 font-semibold wrap-anywhere">{title}</span>
          {blockedTotal > 0 && (
            <span className={clsx("rounded px-1.5 text-xs leading-5 font-medium whitespace-nowrap", tint)}>
              blocks {figure(blockedTotal)}
            </span>
          )}
          {since && <Age time={since} className="text-xs text-muted" />}
        </span>
        <RefName to={subject} />
        <span
          className={clsx(
            "text-xs wrap-anywhere text-muted",
            severity === "info" ? "line-clamp-1" : "line-clamp-2",
          )}
        >
          {/* Most causes are established, so a row marks only the doubtful ones. */}
          {confidence !== "established" && (
            <ConfidenceBadge confidence={confidence} className="mr-1.5 align-top" />
          )}
          {summary}
        </span>
        {clusters && <ClusterChips names={clusters} />}
        {link && (
          <span title={link} className="truncate text-xs font-medium text-muted">
            {link}
          </span>
        )}
      </span>
    </button>
  );
});

interface InboxProps {
  findings: readonly InboxRow[];
  shown?: string;
  onSelect: OnSelect;
}

/** One tab stop, so that Tab leads on to the finding. The arrows, or j and k, move within it. */
export function Inbox({ findings, shown, onSelect }: InboxProps): ReactNode {
  const position = Math.max(
    0,
    findings.findIndex((finding) => keyOfRow(finding) === shown),
  );
  // The rows out of sight follow in the background, so that the first ones are painted sooner.
  const isWhole = useIsPainted();
  const inSight = Math.max(A_SCREENFUL, position + 1);
  const hasTwoPanes = useTwoPanes();
  const onKeyDown = (event: KeyboardEvent<HTMLUListElement>): void => {
    const next = findings[moveFocus(event, "column") ?? -1];
    // On a phone the finding replaces the list, so there only Enter opens it.
    if (next && hasTwoPanes) onSelect(keyOfRow(next), "key");
  };
  return (
    <ul aria-label="Root causes" onKeyDown={onKeyDown} className="divide-y border-b">
      {(isWhole ? findings : findings.slice(0, inSight)).map((finding, index) => (
        <li key={keyOfRow(finding)} className={clsx(index >= inSight && LAID_OUT_WHEN_NEAR)}>
          <Row
            finding={finding}
            isShown={keyOfRow(finding) === shown}
            isTabStop={index === position}
            onSelect={onSelect}
          />
        </li>
      ))}
    </ul>
  );
}
