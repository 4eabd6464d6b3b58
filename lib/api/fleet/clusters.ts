import { z } from "zod";
import type { SeverityCounts } from "@/lib/api/triage/findings";
import type { DigestReply } from "./digest";
import {
  type Answer,
  askEach,
  type ClusterStanding,
  coverageAcross,
  defineFleetView,
  isBlind,
} from "./gather";

/** The figures are absent when the cluster gave no answer. */
export interface ClusterRow extends ClusterStanding {
  /** Its own findings, before any is joined with another cluster's. */
  counts?: SeverityCounts;
  layers?: number;
  broken?: number;
}

export function clusterRowOf({ cluster, reply }: Answer<DigestReply>): ClusterRow {
  return !reply || isBlind(cluster)
    ? cluster
    : { ...cluster, counts: reply.counts, layers: reply.layers, broken: reply.broken };
}

export const clustersView = defineFleetView(z.object({}), async (clusters) => {
  const answers = await askEach(clusters, "cluster/digest", { limit: 0, advice: "without" });
  return { clusters: answers.map(clusterRowOf), coverage: coverageAcross(answers) };
});

export const namesView = defineFleetView(z.object({}), (clusters) =>
  Promise.resolve({ names: clusters.map(({ name }) => name), coverage: coverageAcross([]) }),
);
