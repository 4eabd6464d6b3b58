import type { ReactNode } from "react";
import { Age } from "@/components/ui/age";
import { SeverityBadge } from "@/components/ui/badge";
import { ClusterChip } from "@/components/ui/cluster";
import { ConfidenceBadge } from "@/components/ui/confidence";
import type { FindingRow } from "@/lib/api/triage/findings";
import { count } from "@/lib/base/words";
import { CONFIDENCE_WORDS } from "@/lib/triage/confidence";
import { Subject } from "./subject";

interface HeadingProps {
  finding: FindingRow;
  /** That of the subject, on a page that shows several. */
  cluster?: string;
  actions: ReactNode;
  note?: ReactNode;
}

export function Heading({ finding, cluster, actions, note }: HeadingProps): ReactNode {
  const { severity, confidence, title, subject, summary, since, blockedTotal } = finding;
  return (
    <header className="flex flex-col gap-2 border-b p-4 sm:px-5">
      <div className="flex flex-wrap items-center gap-x-2.5 gap-y-2">
        <SeverityBadge severity={severity} />
        <h2 className="mr-auto min-w-0 text-lg font-semibold tracking-tight wrap-anywhere">{title}</h2>
        <div className="flex flex-wrap gap-2">{actions}</div>
      </div>
      <p className="max-w-[100ch] text-base wrap-anywhere">{summary}</p>
      <p className="flex flex-wrap items-center gap-x-2 text-xs text-muted">
        <ConfidenceBadge confidence={confidence} />
        <span className="first-letter:uppercase">{CONFIDENCE_WORDS[confidence].meaning}.</span>
      </p>
      <div className="flex flex-wrap items-baseline gap-x-4 gap-y-1 text-muted">
        {cluster && <ClusterChip name={cluster} className="-mr-2 self-center" />}
        <Subject to={subject} cluster={cluster} className="text-ink" />
        {since && (
          <span>
            Began <Age time={since} relative />
          </span>
        )}
        {blockedTotal > 0 && <span>Blocks {count(blockedTotal, "object")}</span>}
      </div>
      {note}
    </header>
  );
}
