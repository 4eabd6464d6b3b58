// An operation on a fleet asks each cluster for a view and joins the replies. It never sees an object, so it is the
// same whether a cluster is in this process or behind another Sluice.
import type { z } from "zod";
import type { Params } from "@/lib/api/address";
import type { CommitReply } from "@/lib/api/layers/commit";
import type { Signature, WithCoverage } from "@/lib/api/view";
import { groupBy } from "@/lib/base/collections";
import { SluiceError } from "@/lib/base/errors";
import { parseWith } from "@/lib/input/schema";
import type { Coverage, CoverageState } from "@/lib/store/coverage";
import { KNOWN_KINDS } from "@/lib/store/kinds";
import type { AppsReply } from "./apps";
import type { CausesReply, DigestReply } from "./digest";
import type { ClusterState, Standing } from "./standing";

interface ClusterViews {
  "cluster/digest": DigestReply;
  "cluster/causes": CausesReply;
  "cluster/apps": AppsReply;
  "cluster/commit": CommitReply & { standing: Standing };
}
export type ClusterViewName = keyof ClusterViews;
export type ClusterReply<Name extends ClusterViewName> = WithCoverage<ClusterViews[Name]>;

/** One cluster, as the viewer may ask it. It fails with a `SluiceError`, and in good time. */
export interface AskedCluster {
  name: string;
  ask<Name extends ClusterViewName>(view: Name, params?: Params): Promise<ClusterReply<Name>>;
}

export interface ClusterStanding extends Standing {
  name: string;
}

export const isBlind = ({ state }: Standing): boolean => state === "unreachable" || state === "forbidden";

export interface Answer<Reply> {
  cluster: ClusterStanding;
  /** Absent when the cluster gave none. */
  reply?: Reply;
}

const stateAfter = ({ status }: SluiceError): ClusterState =>
  [401, 403].includes(status) ? "forbidden" : "unreachable";

export function askEach<Name extends ClusterViewName>(
  clusters: readonly AskedCluster[],
  view: Name,
  params?: Params,
): Promise<Answer<ClusterReply<Name>>[]> {
  return Promise.all(
    clusters.map(async (cluster) => {
      const { name } = cluster;
      try {
        const reply = await cluster.ask(view, params);
        return { cluster: { name, ...reply.standing }, reply };
      } catch (error) {
        if (!(error instanceof SluiceError)) throw error;
        const isUnrecorded = error.code === "not-recorded" || error.code === "history-off";
        const standing = { state: stateAfter(error), problem: error.message };
        return { cluster: { name, ...standing, ...(isUnrecorded && { isUnrecorded }) } };
      }
    }),
  );
}

const WORST_FIRST: CoverageState[] = [
  "forbidden",
  "stale",
  "syncing",
  "not-included",
  "synced",
  "not-installed",
];

/** For each kind, the worst that any cluster says. A cluster that gave no answer counts against every kind. */
export function coverageAcross(answers: readonly Answer<{ coverage: Coverage }>[]): Coverage {
  const all = answers.flatMap(({ cluster, reply }): Coverage => {
    const state = cluster.state === "forbidden" ? "forbidden" : "stale";
    return reply?.coverage ?? KNOWN_KINDS.map(({ kind, group }) => ({ kind, group, state }));
  });
  return [...groupBy(all, ({ kind, group }) => `${kind}.${group}`).values()].map((kinds) => {
    const [{ kind, group }] = kinds;
    const state = WORST_FIRST.find((worst) => kinds.some((one) => one.state === worst)) ?? "synced";
    return { kind, group, state };
  });
}

export interface FleetView<Schema extends z.ZodType, Reply> extends Signature<Schema, WithCoverage<Reply>> {
  gather(clusters: readonly AskedCluster[], params: unknown): Promise<WithCoverage<Reply>>;
}

export function defineFleetView<Schema extends z.ZodType, Reply extends object>(
  params: Schema,
  gather: (clusters: readonly AskedCluster[], params: z.output<Schema>) => Promise<WithCoverage<Reply>>,
): FleetView<Schema, Reply> {
  return { params, gather: async (clusters, given) => gather(clusters, parseWith(params, given)) };
}
