import { Globe } from "lucide-react";
import { type ReactNode, useState } from "react";
import { InCluster, useLive } from "@/components/live/provider";
import { linkToShare, objectUrl, pageUrl } from "@/components/live/urls";
import { Chain, chainTitle } from "@/components/triage/chain";
import { Changes } from "@/components/triage/changes";
import { Heading } from "@/components/triage/heading";
import { LogExcerpt } from "@/components/triage/log-excerpt";
import { findingAsMarkdown } from "@/components/triage/markdown";
import { Subject } from "@/components/triage/subject";
import { Age } from "@/components/ui/age";
import { Badge, SeverityBadge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { ClusterChip, ClusterName, ClusterStateBadge } from "@/components/ui/cluster";
import { CopyButton } from "@/components/ui/copy";
import { Link } from "@/components/ui/link";
import { Section } from "@/components/ui/panel";
import { RefLink } from "@/components/ui/ref";
import type { ClusterStanding } from "@/lib/api/fleet/gather";
import { keyOfFinding } from "@/lib/api/fleet/keys";
import type { FleetFinding } from "@/lib/api/fleet/rows";
import { groupBy } from "@/lib/base/collections";
import { count, figure, listInWords } from "@/lib/base/words";
import { refId } from "@/lib/store/ref";
import { FleetFix, type FleetFixProps } from "./fix";

const FIRST_SHOWN = 5;

interface RowProps {
  row: FleetFinding;
  clusters: readonly ClusterStanding[];
}

function reachOf({ shared, occurrences, cluster }: FleetFinding): string {
  const causes = new Set(occurrences.flatMap((one) => (one.role === "cause" ? one.cluster : [])));
  const hubs = [...new Set(occurrences.flatMap((one) => (one.role === "symptom" ? one.cluster : [])))];
  return [
    shared
      ? `One cause in ${count(causes.size, "cluster")}, with the same ${shared}.`
      : `The cause is in ${cluster}.`,
    hubs.length > 0 &&
      `It holds up layers that ${listInWords(hubs)} ${hubs.length > 1 ? "apply" : "applies"} there.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function Occurrences({ row: { occurrences }, clusters }: RowProps): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const holdsUpHub = occurrences.some(({ role }) => role === "symptom");
  const shown =
    isWhole || occurrences.length <= FIRST_SHOWN + 1 ? occurrences : occurrences.slice(0, FIRST_SHOWN);
  return (
    <Section title="Where it strikes">
      <ul aria-label="Where it strikes" className="divide-y border-y">
        {shown.map(({ cluster, role, id, severity, subject, summary, since, blockedTotal }) => {
          // What only holds up a hub may be no finding in the spoke's own inbox. Its object's page shows it if it is.
          const href = holdsUpHub && role === "cause" ? objectUrl(subject) : pageUrl("/", { finding: id });
          const standing = clusters.find(({ name }) => name === cluster);
          return (
            <li
              key={keyOfFinding(cluster, id)}
              className="grid items-baseline gap-x-4 gap-y-1 py-1.5 @2xl:grid-cols-[minmax(0,2fr)_minmax(0,4fr)_17rem]"
            >
              <Link href={href} cluster={cluster} title={summary} className="link flex min-w-0 font-medium">
                <ClusterName name={cluster} />
              </Link>
              <Subject to={subject} cluster={cluster} />
              <span className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs text-muted @2xl:justify-end">
                {standing && standing.state !== "live" && <ClusterStateBadge standing={standing} />}
                {blockedTotal > 0 && <span>blocks {figure(blockedTotal)}</span>}
                {since && <Age time={since} />}
                {role === "symptom" ? (
                  <Badge icon={null}>Held up by it</Badge>
                ) : (
                  <SeverityBadge severity={severity} />
                )}
              </span>
            </li>
          );
        })}
      </ul>
      {shown.length < occurrences.length && (
        <button type="button" className="link mt-2" onClick={() => setWhole(true)}>
          Show {figure(occurrences.length - shown.length)} more
        </button>
      )}
    </Section>
  );
}

function Blocked({ row: { blocked, blockedTotal } }: Pick<RowProps, "row">): ReactNode {
  if (blockedTotal === 0) return null;
  return (
    <Section title={`Blocks ${count(blockedTotal, "object")}`}>
      <ul aria-label="Blocked objects" className="divide-y border-y">
        {[...groupBy(blocked, ({ cluster }) => cluster)].map(([cluster, refs]) => (
          <li
            key={cluster}
            className="grid items-start justify-items-start gap-x-4 gap-y-1.5 py-2 @2xl:grid-cols-[11rem_minmax(0,1fr)]"
          >
            <ClusterChip name={cluster} className="@2xl:max-w-full" />
            <div className="grid w-full gap-x-4 gap-y-1.5 @3xl:grid-cols-2">
              {refs.map((ref, index) => (
                <RefLink key={`${index} ${refId(ref)}`} to={ref} cluster={cluster} />
              ))}
            </div>
          </li>
        ))}
      </ul>
      {blocked.length < blockedTotal && (
        <p className="mt-2 text-xs text-muted">
          Showing {figure(blocked.length)} of {figure(blockedTotal)}. Each cluster&apos;s own finding lists
          all of its own.
        </p>
      )}
    </Section>
  );
}

/** A cause in several clusters, or on a spoke. It is drawn from the row alone: no one cluster knows all of it. */
export function SpanningDetail({ row, clusters, ...fix }: RowProps & FleetFixProps): ReactNode {
  const { at } = useLive();
  const { cluster, key, log } = row;
  const markdown = (): string => findingAsMarkdown(row, { cluster, at, link: linkToShare({ key }, { at }) });
  return (
    <article aria-label={row.title} className="@container">
      <Heading
        finding={row}
        cluster={cluster}
        actions={<CopyButton worded label="Copy as Markdown" text={markdown} />}
        note={
          <Callout tone="info" icon={Globe}>
            {reachOf(row)}
          </Callout>
        }
      />
      <div className="flex flex-col gap-6 p-4 sm:px-5">
        <Occurrences row={row} clusters={clusters} />
        <div className="grid gap-x-8 gap-y-6 @3xl:grid-cols-2">
          <Section title={chainTitle(row)}>
            <Chain finding={row} />
          </Section>
          <FleetFix row={row} {...fix} />
        </div>
        <InCluster name={cluster}>
          {log && <LogExcerpt log={log} cluster={cluster} />}
          <Changes finding={row} cluster={cluster} />
        </InCluster>
        <Blocked row={row} />
      </div>
    </article>
  );
}
