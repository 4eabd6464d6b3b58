import { z } from "zod";
import { searchParam } from "@/lib/api/filter";
import { flagParam, type Page, pageOf, pageParams } from "@/lib/api/params";
import { groupBy } from "@/lib/base/collections";
import { BadInput } from "@/lib/base/errors";
import { compareText } from "@/lib/base/words";
import type { App, AppsReply } from "./apps";
import { PARTS } from "./compare";
import {
  type Answer,
  type AskedCluster,
  askEach,
  type ClusterStanding,
  coverageAcross,
  defineFleetView,
} from "./gather";

/** Most telling first. Clusters that follow different branches differ in every revision, and may run the same. */
const DIFFERENCES = ["images", "chart", "presence", "revision"] as const;
export type Difference = (typeof DIFFERENCES)[number];

export interface AppRow {
  /** `Kind/namespace/name`. Apps are matched by it. */
  id: string;
  /** Each version that runs somewhere, with the clusters that run it, in the fleet's order. */
  variants: (Omit<App, "id"> & { clusters: string[] })[];
  /** The clusters that are known not to have it. In those that are in neither list, it cannot be seen. */
  absent: string[];
  differences: Difference[];
}

export interface VersionsReply extends Page<AppRow> {
  clusters: ClusterStanding[];
  /** How many apps differ, of those that match `q`. */
  differing: number;
  /** The clusters that are known to have no Kustomization or HelmRelease at all, such as spokes. */
  withoutApps: string[];
}

function isSeenIn({ seen }: AppsReply, id: string): boolean {
  const [kind = "", namespace = ""] = id.split("/");
  const where = seen[kind] ?? [];
  return where === "all" || where.includes(namespace);
}

function rowOf(
  id: string,
  found: { cluster: string; app: App }[],
  answers: readonly Answer<AppsReply>[],
): AppRow {
  const having = new Set(found.map(({ cluster }) => cluster));
  // A cluster with no Flux of its own, such as a spoke, lacks every app, which is no news.
  const absent = answers
    .filter(({ cluster, reply }) => !having.has(cluster.name) && reply?.hasApps && isSeenIn(reply, id))
    .map(({ cluster }) => cluster.name);
  const differs = (part: Difference): boolean =>
    part === "presence"
      ? absent.length > 0
      : new Set(found.flatMap(({ app }) => PARTS[part](app) ?? [])).size > 1;
  const variants = [...groupBy(found, ({ app }) => JSON.stringify(app)).values()].map((same) => {
    const { state, revision, chart, images, target } = same[0].app;
    return { state, revision, chart, images, target, clusters: same.map(({ cluster }) => cluster) };
  });
  return { id, variants, absent, differences: DIFFERENCES.filter(differs) };
}

const rankOf = ({ differences: [first] }: AppRow): number =>
  first ? DIFFERENCES.indexOf(first) : DIFFERENCES.length;

function chosen(clusters: readonly AskedCluster[], names: string | undefined): readonly AskedCluster[] {
  if (!names) return clusters;
  return [...new Set(names.split(","))].map((name) => {
    const found = clusters.find((cluster) => cluster.name === name);
    if (!found) throw new BadInput(`There is no cluster named "${name}".`);
    return found;
  });
}

export const versionsView = defineFleetView(
  z.object({
    ...pageParams,
    q: searchParam,
    clusters: z.string().optional().describe("Compare only these clusters, separated by commas."),
    differing: flagParam.default(false).describe("Only the apps that differ."),
  }),
  async (fleet, { q, clusters, differing, ...page }) => {
    const answers = await askEach(chosen(fleet, clusters), "cluster/apps", { q });
    const found = answers.flatMap(({ cluster, reply }) =>
      (reply?.apps ?? []).map((app) => ({ cluster: cluster.name, app })),
    );
    const rows = [...groupBy(found, ({ app }) => app.id)]
      .map(([id, same]) => rowOf(id, same, answers))
      .sort((left, right) => rankOf(left) - rankOf(right) || compareText(left.id, right.id));
    const different = rows.filter(({ differences }) => differences.length > 0);
    const reply: VersionsReply = {
      clusters: answers.map(({ cluster }) => cluster),
      differing: different.length,
      withoutApps: answers
        .filter(
          ({ reply }) =>
            reply && !reply.hasApps && Object.values(reply.seen).every((where) => where === "all"),
        )
        .map(({ cluster }) => cluster.name),
      ...pageOf(differing ? different : rows, page),
    };
    return { ...reply, coverage: coverageAcross(answers) };
  },
);
