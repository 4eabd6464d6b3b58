import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { useLive } from "@/components/live/provider";
import { useGo } from "@/components/live/rewind";
import { pageUrl } from "@/components/live/urls";
import { Inbox } from "@/components/triage/inbox";
import { ClusterAlarms, ClusterStateBadge, problemOf } from "@/components/ui/cluster";
import { SearchInput } from "@/components/ui/inputs";
import { Link } from "@/components/ui/link";
import { Pager } from "@/components/ui/pager";
import { Panel } from "@/components/ui/panel";
import { Empty } from "@/components/ui/states";
import type { ClusterRow } from "@/lib/api/fleet/clusters";
import type { FleetFindingsReply } from "@/lib/api/fleet/findings";
import type { FleetFinding } from "@/lib/api/fleet/rows";
import { matcher } from "@/lib/api/filter";
import { count, figure } from "@/lib/base/words";
import { useAddress } from "./address";

const PER_PAGE = 50;
const FEWEST_TO_FILTER = 8;

/** A cluster that has gone quiet may hide anything, so it comes first. Clusters that tie keep the fleet's order. */
function worstFirst(left: ClusterRow, right: ClusterRow): number {
  const ranks = ({ state, problem, counts }: ClusterRow): number[] => [
    Number(state === "unreachable"),
    Number(state === "stale"),
    counts?.critical ?? 0,
    counts?.warning ?? 0,
    Number(problem !== undefined),
  ];
  const others = ranks(left);
  return (
    ranks(right)
      .map((rank, index) => rank - (others[index] ?? 0))
      .find(Boolean) ?? 0
  );
}

const COLUMNS = "@2xl:grid-cols-[minmax(0,1fr)_6.5rem_12rem_9rem]";

function Row({ cluster, worst }: { cluster: ClusterRow; worst?: FleetFinding }): ReactNode {
  const isInFleet = useLive().fleet.length > 0;
  const { name, partial, layers, broken } = cluster;
  const problem = problemOf(cluster);
  return (
    <li className={`grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 gap-y-1 px-4 py-2.5 ${COLUMNS}`}>
      <Link
        href="/"
        cluster={name}
        className="justify-self-start rounded font-semibold wrap-anywhere hover:underline"
      >
        {name}
      </Link>
      <span className="flex @max-2xl:justify-end">
        <ClusterStateBadge standing={cluster} />
      </span>
      {cluster.counts && (
        <span className="flex">
          <ClusterAlarms cluster={cluster} />
        </span>
      )}
      {layers !== undefined && (
        <Link
          href={pageUrl("/layers", { broken: broken ? true : undefined })}
          cluster={name}
          title={
            broken ? `${count(broken, "layer or source", "layers and sources")} broken or held up` : undefined
          }
          className="justify-self-end rounded text-xs text-muted tabular-nums hover:underline"
        >
          {count(layers, "layer")}
          {broken ? `, ${figure(broken)} broken` : ""}
        </Link>
      )}
      {worst && (
        <Link
          href={pageUrl("/", isInFleet ? { key: worst.key } : { finding: worst.id })}
          className="col-span-full max-w-full justify-self-start truncate rounded py-1 text-xs text-muted hover:underline"
        >
          <span className="font-medium text-ink">{worst.title}:</span> {worst.summary}
        </Link>
      )}
      {(problem ?? partial) && (
        <p className="col-span-full text-xs wrap-anywhere text-muted">
          {[problem, partial].filter(Boolean).join(" ")}
        </p>
      )}
    </li>
  );
}

function SharedCauses({ findings, total, clusters }: FleetFindingsReply): ReactNode {
  const go = useGo();
  const spanning = findings.filter((row) => row.clusters.length > 1);
  const among =
    total > findings.length ? `Among the worst ${figure(findings.length)} of ${figure(total)}` : undefined;
  const inbox = (
    <Link href="/" cluster={null} className="link text-xs">
      Open the inbox
    </Link>
  );
  return (
    <Panel flush title="Causes across clusters" hint={among} actions={inbox} className="overflow-hidden">
      {spanning.length > 0 ? (
        <div className="-mb-px">
          <Inbox findings={spanning} onSelect={(key, how) => how === "click" && go(pageUrl("/", { key }))} />
        </div>
      ) : (
        <p className="p-4 text-muted">
          No cause is found in more than one{" "}
          {clusters.some(({ problem }) => problem) ? "of the clusters that could be read" : "cluster"}.
        </p>
      )}
    </Panel>
  );
}

/** Each cluster's state and counts, beside the causes that they share. */
export function Clusters(reply: FleetFindingsReply): ReactNode {
  const [{ q, offset }, setAddress] = useAddress();
  const { clusters } = reply;
  const alarms = reply.findings.filter(({ severity }) => severity !== "info");
  const matches = matcher(q);
  const rows = clusters.filter(({ name }) => matches(name.toLowerCase())).sort(worstFirst);
  const filter = (clusters.length >= FEWEST_TO_FILTER || q) && (
    <SearchInput
      label="Filter clusters"
      value={q}
      onChange={(to) => void setAddress({ q: to, offset: null })}
    />
  );
  return (
    <div
      className={`grid grid-cols-1 items-start gap-3 ${clusters.length > 1 ? "lg:grid-cols-[minmax(0,1fr)_22rem] xl:grid-cols-[minmax(0,1fr)_28rem]" : ""}`}
    >
      <Panel
        flush
        title="Clusters"
        hint={clusters.length > 1 && "Worst first"}
        actions={filter}
        className="@container"
      >
        {rows.length > 0 ? (
          <ul aria-label="Clusters" className="divide-y">
            {rows.slice(offset, offset + PER_PAGE).map((cluster) => (
              <Row
                key={cluster.name}
                cluster={cluster}
                worst={alarms.find((row) => row.clusters.includes(cluster.name))}
              />
            ))}
          </ul>
        ) : (
          <Empty icon={SearchX} title="No cluster matches" />
        )}
        <Pager
          offset={offset}
          limit={PER_PAGE}
          total={rows.length}
          onChange={(to) => void setAddress({ offset: to })}
        />
      </Panel>
      {clusters.length > 1 && <SharedCauses {...reply} />}
    </div>
  );
}
