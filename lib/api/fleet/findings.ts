import { z } from "zod";
import { pageOf } from "@/lib/api/params";
import { countBySeverity, findingsView, namespacesOf, type SeverityCounts } from "@/lib/api/triage/findings";
import { sortedDistinct } from "@/lib/base/words";
import { SEVERITIES } from "@/lib/triage/finding";
import { type ClusterRow, clusterRowOf } from "./clusters";
import { askEach, coverageAcross, defineFleetView } from "./gather";
import { isNamed, keyOfFinding } from "./keys";
import { type FleetFinding, rowsOf } from "./rows";
import { followToSpokes, type Located, type Root } from "./spokes";

export interface FleetFindingsReply {
  /** Their counts are of the findings that pass `namespace`, `q` and `advice`. */
  clusters: ClusterRow[];
  findings: FleetFinding[];
  offset: number;
  total: number;
  /** Of the rows that pass every filter but those on severity and key. */
  counts: SeverityCounts;
  /** How many that pass `namespace` and `q` are standing prune advice. */
  adviceTotal: number;
  /** None holds every word of `q`. These have the message that is most like it. */
  isClosest: boolean;
  /** Where any finding of any cluster has its subject or blocks something. */
  namespaces: string[];
  /** Set when no cluster that answered has `namespace`. */
  noNamespace?: string;
}

/** So that a first page joins the same findings as the next. */
const FEWEST_ASKED = 500;

/** A layer outside the namespace counts only where its cause on a spoke is inside. */
function passing(
  roots: readonly Root[],
  located: readonly Located[],
  { namespace = "", q, advice }: { namespace?: string; q: string; advice: string },
): Root[] {
  const keyOf = ({ cluster, finding }: Located): string => keyOfFinding(cluster, finding.id);
  const found = new Set(located.map(keyOf));
  const isInside = ({ finding, symptoms }: Root): boolean =>
    !q && advice !== "only" && symptoms.length > 0 && namespacesOf(finding).includes(namespace);
  return roots.filter(
    (root) => [root, ...root.symptoms].some((one) => found.has(keyOf(one))) || isInside(root),
  );
}

export const fleetFindingsView = defineFleetView(
  findingsView.params.omit({ checked: true }).extend({
    key: z
      .string()
      .optional()
      .describe("Only the row with this key, or those that hold the finding CLUSTER/ID."),
  }),
  async (clusters, { severity, key, offset, limit, ...filters }) => {
    const asked = Math.min(Number.MAX_SAFE_INTEGER, Math.max(FEWEST_ASKED, offset + limit));
    const answers = await askEach(clusters, "cluster/digest", { ...filters, limit: asked });
    const replies = answers.flatMap(({ cluster, reply }) => (reply ? { ...reply, name: cluster.name } : []));
    const isClosest =
      replies.some((one) => one.isClosest) &&
      replies.every((one) => one.isClosest || one.findings.length === 0);
    const matching = replies.filter((one) => isClosest || !one.isClosest);
    const located = matching.flatMap(({ name, findings }) =>
      findings.map((finding) => ({ cluster: name, finding })),
    );
    const names = clusters.map(({ name }) => name);
    const beside = replies.flatMap(({ name, waitingElsewhere = [] }) =>
      waitingElsewhere.map((finding) => ({ cluster: name, finding })),
    );
    const roots = await followToSpokes(clusters, [...located, ...beside], filters.cap);
    const rows = rowsOf(beside.length > 0 ? passing(roots, located, filters) : roots, names, filters.cap);

    const counts = countBySeverity(rows);
    // What a cluster had beyond the findings that it sent still counts.
    for (const reply of filters.advice === "only" ? [] : matching) {
      const sent = countBySeverity(reply.findings);
      for (const one of SEVERITIES) counts[one] += reply.counts[one] - sent[one];
    }
    const wanted = rows.filter(
      (row) => (!severity?.length || severity.includes(row.severity)) && (!key || isNamed(row, key)),
    );
    const { items, total } = pageOf(wanted, { offset, limit });
    const reply: FleetFindingsReply = {
      clusters: answers.map(clusterRowOf),
      findings: items,
      offset,
      total,
      counts,
      adviceTotal: matching.reduce((sum, { adviceTotal }) => sum + adviceTotal, 0),
      isClosest,
      noNamespace:
        filters.namespace && !replies.some(({ hasNamespace }) => hasNamespace)
          ? `No cluster that could be read has a namespace "${filters.namespace}".`
          : undefined,
      namespaces: sortedDistinct(replies.flatMap(({ namespaces }) => namespaces)),
    };
    return { ...reply, coverage: coverageAcross(answers) };
  },
);
