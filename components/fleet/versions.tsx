import { EyeOff, Minus, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { useFleetView } from "@/components/live/fleet";
import { pageUrl } from "@/components/live/urls";
import { UnreadClusters } from "@/components/triage/fleet/unread-clusters";
import { useTwoPanes } from "@/components/triage/use-two-panes";
import { Badge } from "@/components/ui/badge";
import { ClusterChips, ClusterName, ClusterStateBadge } from "@/components/ui/cluster";
import { Checkbox, SearchInput, useSettled } from "@/components/ui/inputs";
import { Link } from "@/components/ui/link";
import { Pager } from "@/components/ui/pager";
import { Panel } from "@/components/ui/panel";
import { RefName } from "@/components/ui/ref";
import { Empty, Loaded } from "@/components/ui/states";
import { DataTable } from "@/components/ui/table";
import type { ClusterStanding } from "@/lib/api/fleet/gather";
import type { AppRow, Difference, VersionsReply } from "@/lib/api/fleet/versions";
import { count, listInWords } from "@/lib/base/words";
import { useAddress } from "./address";
import { ClusterPicker } from "./cluster-picker";
import { VariantParts } from "./variant";

const PER_PAGE = 50;
/** With more clusters, or on a phone, an app lists its versions instead, each with the clusters that run it. */
const MOST_COLUMNS = 6;

const DIFFERENCE_WORDS: Record<Difference, string> = {
  images: "Images differ",
  chart: "Chart differs",
  presence: "Not in every cluster",
  revision: "Revision differs",
};

const ABSENT = (
  <Badge tone="neutral" icon={Minus}>
    Not there
  </Badge>
);
const UNSEEN = (
  <Badge quiet tone="unknown" icon={EyeOff}>
    Cannot be seen
  </Badge>
);

function App({ app: { id, differences, variants } }: { app: AppRow }): ReactNode {
  const [kind = "", namespace, name = ""] = id.split("/");
  return (
    <div className="flex min-w-0 flex-col items-start gap-0.5">
      <Link
        href={pageUrl("/object", { ref: id })}
        cluster={variants[0]?.clusters[0]}
        className="group/ref flex max-w-full rounded"
      >
        <RefName to={{ kind, namespace, name }} />
      </Link>
      {differences.length > 0 && (
        <p className="text-xs text-muted">{differences.map((one) => DIFFERENCE_WORDS[one]).join(" · ")}</p>
      )}
    </div>
  );
}

interface AppsProps {
  apps: readonly AppRow[];
  clusters: readonly ClusterStanding[];
}

function AppsByCluster({ apps, clusters }: AppsProps): ReactNode {
  const headings = clusters.map((cluster): [ReactNode] => [
    <span key={cluster.name} className="flex min-w-0 flex-wrap items-center gap-x-2">
      <ClusterName name={cluster.name} className="text-sm font-semibold text-ink" />
      {(cluster.problem ?? cluster.partial) && <ClusterStateBadge standing={cluster} />}
    </span>,
  ]);
  return (
    <DataTable
      aria-label="What runs where"
      columns={[["App", "w-1/4"], ...headings]}
      headClassName="[&_th:first-child]:pl-4 sticky top-0 z-10 bg-surface shadow-[0_1px_var(--color-line)]"
      className="table-fixed [&_td:first-child]:pl-4"
    >
      {apps.map((app) => (
        <tr key={app.id}>
          <td>
            <App app={app} />
          </td>
          {clusters.map(({ name }) => {
            const variant = app.variants.find((one) => one.clusters.includes(name));
            return (
              <td key={name}>
                {variant ? (
                  <VariantParts app={app} variant={variant} cluster={name} />
                ) : app.absent.includes(name) ? (
                  ABSENT
                ) : (
                  UNSEEN
                )}
              </td>
            );
          })}
        </tr>
      ))}
    </DataTable>
  );
}

function Group({ names, children }: { names: readonly string[]; children: ReactNode }): ReactNode {
  return (
    names.length > 0 && (
      <li className="grid grid-cols-2 items-start justify-items-start gap-x-3">
        <ClusterChips names={names} most={5} />
        {children}
      </li>
    )
  );
}

function AppsByVersion({ apps, clusters }: AppsProps): ReactNode {
  return (
    <ul aria-label="What runs where" className="divide-y">
      {apps.map((app) => {
        const told = new Set([...app.absent, ...app.variants.flatMap((one) => one.clusters)]);
        return (
          <li
            key={app.id}
            className="grid grid-cols-1 gap-x-4 gap-y-2 p-3 lg:grid-cols-[minmax(0,1fr)_minmax(0,3fr)]"
          >
            <App app={app} />
            <ul className="flex flex-col gap-2">
              {app.variants.map((variant) => (
                <Group key={variant.clusters[0]} names={variant.clusters}>
                  <VariantParts app={app} variant={variant} cluster={variant.clusters[0]} />
                </Group>
              ))}
              <Group names={app.absent}>{ABSENT}</Group>
              <Group names={clusters.flatMap(({ name }) => (told.has(name) ? [] : name))}>{UNSEEN}</Group>
            </ul>
          </li>
        );
      })}
    </ul>
  );
}

function Apps({ items, clusters: all, withoutApps, total, offset, differing }: VersionsReply): ReactNode {
  const [address, setAddress] = useAddress();
  const clusters = all.filter(({ name }) => !withoutApps.includes(name));
  const List = useTwoPanes() && clusters.length <= MOST_COLUMNS ? AppsByCluster : AppsByVersion;
  const hint = [
    differing > 0 && "Marked: what differs from the first cluster that has the app.",
    withoutApps.length > 0 && `Left out, with no Kustomization or HelmRelease: ${listInWords(withoutApps)}.`,
  ];
  const title =
    differing > 0
      ? `${count(differing, "app")} ${differing > 1 ? "differ" : "differs"}`
      : total > 0 && clusters.length > 1
        ? `No difference found in ${count(total, "app")}`
        : count(total, "app");
  return (
    <>
      <UnreadClusters clusters={all} risk="more may differ" />
      <Panel
        flush
        title={title}
        hint={<span className="wrap-anywhere">{hint.filter(Boolean).join(" ")}</span>}
      >
        {total > 0 ? (
          <List apps={items} clusters={clusters} />
        ) : (
          <Empty
            icon={SearchX}
            title={
              address.q || address.differing
                ? "No app matches"
                : "No Kustomization or HelmRelease can be seen"
            }
          />
        )}
        <Pager
          offset={offset}
          limit={PER_PAGE}
          total={total}
          onChange={(to) => void setAddress({ offset: to })}
        />
      </Panel>
    </>
  );
}

/** Apps against clusters, differences first. */
export function Versions({ fleet }: { fleet: readonly ClusterStanding[] }): ReactNode {
  const [{ q, offset, compare, differing }, setAddress] = useAddress();
  const query = useFleetView(
    "fleet/versions",
    {
      q: useSettled(q) || undefined,
      clusters: compare.join(",") || undefined,
      differing,
      offset,
      limit: PER_PAGE,
    },
    { keepPrevious: true },
  );
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <SearchInput
          label="Filter apps"
          value={q}
          onChange={(to) => void setAddress({ q: to, offset: null })}
          className="w-full sm:w-64"
        />
        {(fleet.length > 1 || compare.length > 0) && (
          <>
            <ClusterPicker
              fleet={fleet}
              chosen={compare}
              onChange={(to) => void setAddress({ compare: to, offset: null })}
            />
            <Checkbox
              label="Only differences"
              value={differing}
              onChange={(to) => void setAddress({ differing: to, offset: null })}
            />
          </>
        )}
      </div>
      <Loaded query={query}>{(reply) => <Apps {...reply} />}</Loaded>
    </>
  );
}
