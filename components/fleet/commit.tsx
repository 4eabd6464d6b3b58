import { GitCommitHorizontal } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { PROGRESS_LOOKS } from "@/components/layers/use-overlay";
import { useFleetView } from "@/components/live/fleet";
import { pageUrl } from "@/components/live/urls";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { ClusterStateBadge, problemOf } from "@/components/ui/cluster";
import { SearchInput, useSettled } from "@/components/ui/inputs";
import { Link } from "@/components/ui/link";
import { Pager } from "@/components/ui/pager";
import { Panel } from "@/components/ui/panel";
import { Empty, Loaded } from "@/components/ui/states";
import type { ClusterCommit } from "@/lib/api/fleet/commit";
import { commitSummary } from "@/lib/api/layers/commit-summary";
import { groupBy } from "@/lib/base/collections";
import { count, figure, listInWords } from "@/lib/base/words";
import { parseRevision, shortRevision } from "@/lib/flux/revision";
import { useAddress } from "./address";

const PER_PAGE = 50;
const MOST_LAYERS = 3;

/** What holds a commit up comes first. */
const VERDICTS = ["unhealthy", "behind", "unknown", "unread", "unseen", "here", "later"] as const;
type Verdict = (typeof VERDICTS)[number];

const LOOKS: Record<Verdict, Pick<ComponentProps<typeof Badge>, "tone" | "icon"> & { word: string }> = {
  ...PROGRESS_LOOKS,
  unread: { tone: "unknown", word: "Cannot tell" },
  unseen: { tone: "neutral", word: "Not seen" },
};

function verdictOn({ commit, problem }: ClusterCommit): Verdict {
  if (!commit) return "unread";
  const { matched, layers, sources } = commit;
  const found = (["unhealthy", "behind", "unknown", "here", "later"] as const).find(
    (progress) => matched.length > 0 && layers.counts[progress] + sources.counts[progress] > 0,
  );
  return found === "unhealthy" || found === "behind" ? found : problem ? "unread" : (found ?? "unseen");
}

function Row({ cluster, revision }: { cluster: ClusterCommit; revision: string }): ReactNode {
  const { name, commit, partial } = cluster;
  const problem = problemOf(cluster);
  const verdict = verdictOn(cluster);
  const { tone, icon, word } = LOOKS[verdict];
  const held = commit?.layers.items.filter(
    ({ progress }) => progress === "behind" || progress === "unhealthy",
  );
  const unlisted = commit
    ? commit.layers.counts.behind + commit.layers.counts.unhealthy - (held?.length ?? 0)
    : 0;
  const inLayers = pageUrl("/layers", { panel: "commit", revision });
  const hasAnswer = commit && (commit.matched.length > 0 || !problem);
  return (
    <li className="grid grid-cols-[minmax(0,1fr)_auto] items-start gap-x-4 gap-y-1 px-4 py-2.5 lg:grid-cols-[16rem_10rem_minmax(0,1fr)]">
      <Link
        href={inLayers}
        cluster={name}
        title="Show it in this cluster's Layers"
        className="link justify-self-start font-semibold wrap-anywhere"
      >
        {name}
      </Link>
      <span className="flex flex-wrap gap-1">
        <Badge tone={tone} icon={icon}>
          {word}
        </Badge>
        {(problem ?? partial) && <ClusterStateBadge standing={cluster} />}
      </span>
      <div className="wrap-anywhere max-lg:col-span-full">
        {hasAnswer && <p>{commitSummary(commit)}</p>}
        {(problem ?? partial) && <p className="text-muted">{problem ?? partial}</p>}
        {held?.map(({ id, why }) => (
          <p key={id} className="mt-1 line-clamp-2 text-xs text-muted">
            <Link href={pageUrl("/object", { ref: id })} cluster={name} className="link">
              {id}
            </Link>{" "}
            {why}
          </p>
        ))}
        {unlisted > 0 && (
          <Link href={inLayers} cluster={name} className="link mt-1 inline-block py-1 text-xs">
            {figure(unlisted)} more in Layers
          </Link>
        )}
      </div>
    </li>
  );
}

function Trace({ clusters, revision }: { clusters: readonly ClusterCommit[]; revision: string }): ReactNode {
  const [{ offset }, setAddress] = useAddress();
  const matched = clusters.flatMap(({ commit }) => commit?.matched ?? []);
  const byVerdict = groupBy(clusters, verdictOn);
  const rows = VERDICTS.flatMap((verdict) => byVerdict.get(verdict) ?? []);
  const tally = VERDICTS.flatMap((verdict) => {
    const some = byVerdict.get(verdict);
    return some ? `${LOOKS[verdict].word}: ${count(some.length, "cluster")}` : [];
  });
  const title = listInWords([...new Set(matched.map(shortRevision))]);
  return (
    <>
      {new Set(matched.map((one) => parseRevision(one).digest)).size > 1 && (
        <Callout tone="unknown">Several revisions match; paste more of the hash.</Callout>
      )}
      <Panel
        flush
        title={
          title ? (
            <span className="font-mono wrap-anywhere">{title}</span>
          ) : (
            "Not seen in any cluster that could be read"
          )
        }
        hint={tally.join(" · ")}
      >
        <ul aria-label="How far it has got" className="divide-y">
          {rows.slice(offset, offset + PER_PAGE).map((cluster) => (
            <Row key={cluster.name} cluster={cluster} revision={revision} />
          ))}
        </ul>
        <Pager
          offset={offset}
          limit={PER_PAGE}
          total={rows.length}
          onChange={(to) => void setAddress({ offset: to })}
        />
      </Panel>
    </>
  );
}

/** How far one commit has got in each cluster. */
export function Commit(): ReactNode {
  const [{ revision: typed }, setAddress] = useAddress();
  const revision = useSettled(typed.trim());
  const query = useFleetView(
    "fleet/commit",
    { revision, limit: MOST_LAYERS },
    { enabled: revision !== "", keepPrevious: true },
  );
  return (
    <>
      <SearchInput
        label="Paste a hash, tag or link"
        value={typed}
        onChange={(to) => void setAddress({ revision: to, offset: null })}
        className="w-full sm:w-96"
      />
      {typed.trim() ? (
        <Loaded query={query}>{({ clusters }) => <Trace clusters={clusters} revision={revision} />}</Loaded>
      ) : (
        <Panel>
          <Empty icon={GitCommitHorizontal} title="Follow a commit through every cluster">
            See which clusters have applied it, and what holds it up in the others. Or pick a revision under{" "}
            <Link href={pageUrl("/fleet", { tab: "versions" })} className="link">
              What runs where
            </Link>
            .
          </Empty>
        </Panel>
      )}
    </>
  );
}
