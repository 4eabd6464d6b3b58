"use client";

import { ChartGantt } from "lucide-react";
import { type ReactNode } from "react";
import { useSummary, useView } from "@/components/live/hooks";
import { useLive } from "@/components/live/provider";
import { useHasHistory } from "@/components/live/rewind";
import { incidentUrl, linkToShare } from "@/components/live/urls";
import { LayersLinks } from "@/components/object-page/layers-links";
import { WhyLink } from "@/components/operators/why-link";
import { buttonClass } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy";
import { Link } from "@/components/ui/link";
import { Section } from "@/components/ui/panel";
import { Loaded, Skeleton } from "@/components/ui/states";
import type { FindingRow } from "@/lib/api/triage/findings";
import { isLayer, isSource } from "@/lib/flux/kinds";
import { isAlarm } from "@/lib/triage/finding";
import { Chain, chainTitle } from "./chain";
import { Changes } from "./changes";
import { Fix } from "./fix";
import { Gone, useMarkShown } from "./gone";
import { Heading } from "./heading";
import { LogExcerpt } from "./log-excerpt";
import { findingAsMarkdown } from "./markdown";
import { SilenceLink } from "./silence-link";
import { Victims, VICTIMS_PER_PAGE } from "./victims";

function CopyMarkdown({ finding }: { finding: FindingRow }): ReactNode {
  const { cluster } = useLive();
  const { name, rewound } = useSummary()?.source ?? {};
  // Asked for beforehand, since a browser lets a page copy only at the moment of the click.
  const isPaged = finding.blocked.length < finding.blockedTotal;
  const whole = useView("finding", { id: finding.id, limit: 0, blocked: "all" }, { enabled: isPaged });
  const copied = isPaged ? whole.data?.finding : finding;
  return (
    <CopyButton
      worded
      label="Copy as Markdown"
      text={
        copied &&
        (() =>
          findingAsMarkdown(copied, {
            cluster: name,
            at: rewound?.at,
            link: linkToShare({ finding: copied.id }, { cluster, at: rewound?.at }),
          }))
      }
    />
  );
}

function Actions({ finding }: { finding: FindingRow }): ReactNode {
  const { subject, blocked } = finding;
  const hasIncident = useHasHistory() && isAlarm(finding);
  useMarkShown(finding.id);
  const inGraph = [subject, ...blocked].find((ref) => isLayer(ref) || isSource(ref));
  return (
    <>
      {finding.code.startsWith("primary-") && <WhyLink to={subject} size="small" />}
      {inGraph && <LayersLinks to={inGraph} size="small" />}
      <SilenceLink finding={finding} />
      {hasIncident && (
        <Link href={incidentUrl(finding.id)} className={buttonClass({ size: "small" })}>
          <ChartGantt aria-hidden />
          Incident
        </Link>
      )}
      <CopyMarkdown finding={finding} />
    </>
  );
}

export const DETAIL_SKELETON = (
  <div className="p-5">
    <Skeleton rows={3} className="h-24" />
  </div>
);

interface FindingDetailProps {
  id: string;
  /** Of the page of victims. */
  offset: number;
  onPage: (offset: number) => void;
  onLeave: () => void;
  /** Names its cluster, on a page that shows several. */
  cluster?: string;
  note?: ReactNode;
}

export function FindingDetail({ id, offset, onPage, onLeave, cluster, note }: FindingDetailProps): ReactNode {
  const query = useView("finding", { id, offset, limit: VICTIMS_PER_PAGE }, { keepPrevious: true });
  return (
    <Loaded query={query} skeleton={DETAIL_SKELETON}>
      {({ finding, victims, coverage }) =>
        finding ? (
          <article aria-label={finding.title} className="@container">
            <Heading
              finding={finding}
              cluster={cluster}
              note={note}
              actions={<Actions finding={finding} />}
            />
            <div className="flex flex-col gap-6 p-4 sm:px-5">
              <div className="grid gap-x-8 gap-y-6 @3xl:grid-cols-2">
                <Section title={chainTitle(finding)}>
                  <Chain finding={finding} />
                </Section>
                <Fix finding={finding} />
              </div>
              {finding.log && <LogExcerpt log={finding.log} />}
              <Changes finding={finding} />
              <Victims victims={victims} onPage={onPage} />
            </div>
          </article>
        ) : (
          <Gone id={id} coverage={coverage} onLeave={onLeave} />
        )
      }
    </Loaded>
  );
}
