import { type CommitReply, commitView } from "@/lib/api/layers/commit";
import { askEach, type ClusterStanding, coverageAcross, defineFleetView } from "./gather";

export interface ClusterCommit extends ClusterStanding {
  /** Absent when the cluster gave no answer. */
  commit?: CommitReply;
}

export const fleetCommitView = defineFleetView(commitView.params, async (clusters, params) => {
  const answers = await askEach(clusters, "cluster/commit", params);
  return {
    clusters: answers.map(({ cluster, reply }): ClusterCommit => {
      if (!reply) return cluster;
      const { matched, sources, layers, unseenSources } = reply;
      return { ...cluster, commit: { matched, sources, layers, unseenSources } };
    }),
    coverage: coverageAcross(answers),
  };
});
