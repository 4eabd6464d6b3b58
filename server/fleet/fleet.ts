import { setImmediate as yieldToInput } from "node:timers/promises";
import pLimit from "p-limit";
import { addressOf } from "@/lib/api/address";
import type { AskedCluster, ClusterReply, ClusterViewName } from "@/lib/api/fleet/gather";
import type { FleetViewName, ReplyOf } from "@/lib/api/registry";
import { askedCluster, gatherFleetView } from "@/lib/api/answer";
import type { NonEmpty } from "@/lib/base/collections";
import { NotFound } from "@/lib/base/errors";
import { SECOND } from "@/lib/base/time";
import { listInWords } from "@/lib/base/words";
import type { Access } from "@/server/access/access";
import { fingerprintOf } from "@/server/access/token";
import { HUB_HEADERS, type Visitor } from "./cluster";
import type { Member } from "./member";
import { Patience } from "./patience";
import type { UnusableContext } from "./unusable";
import { WatchedCluster } from "./watched";

export type FleetCluster = WatchedCluster | Member | UnusableContext;

/** A first rewind reads a whole cluster from the database. */
const PATIENCE_WITH_THE_PAST = 30 * SECOND;

export class Fleet {
  private readonly patience: { [Name in ClusterViewName]: Patience<ClusterReply<Name>> } = {
    "cluster/digest": new Patience(),
    "cluster/causes": new Patience(),
    "cluster/apps": new Patience(),
    "cluster/commit": new Patience(),
  };
  private readonly inTurn = pLimit(1);

  constructor(
    readonly clusters: NonEmpty<FleetCluster>,
    /** Who may open pages and ask the fleet. What they see is for each cluster to decide. */
    readonly identify: Access["identify"],
    /** All that any cluster is told of a visitor. */
    private readonly credentialsOf: (visitor: Visitor) => unknown = ({ identity }) => identity,
  ) {}

  get names(): string[] {
    return this.clusters.map(({ name }) => name);
  }

  get watched(): WatchedCluster[] {
    return this.clusters.filter((cluster) => cluster instanceof WatchedCluster);
  }

  /** For logs, metrics and links. A lone cluster is not named. */
  nameToShow({ name }: FleetCluster): string | undefined {
    return this.clusters.length > 1 ? name : undefined;
  }

  /** Without a name, the first. */
  named(name: string | undefined): FleetCluster {
    const found = name ? this.clusters.find((cluster) => cluster.name === name) : this.clusters[0];
    if (found) return found;
    throw new NotFound(`There is no cluster named "${name}". There are ${listInWords(this.names, 8)}.`);
  }

  gather<Name extends FleetViewName>(
    visitor: Visitor,
    name: Name,
    params: unknown,
    at?: string,
  ): Promise<ReplyOf<Name>> {
    const who = fingerprintOf(
      JSON.stringify([this.credentialsOf(visitor), visitor.headers.get(HUB_HEADERS.calledAs), at]),
    );
    const patience = at === undefined ? undefined : PATIENCE_WITH_THE_PAST;
    const asked = this.clusters.map((cluster): AskedCluster => {
      const directly = askedCluster(cluster.name, async (view, given = {}) => {
        // Clusters in this process answer at once, and all in one go would hold up every stream.
        if (cluster instanceof WatchedCluster) await this.inTurn(() => yieldToInput());
        // Others may be waiting for the same reply, so it does not end with this request.
        return cluster.ask(visitor, view, given, { at, signal: new AbortController().signal });
      });
      return {
        name: cluster.name,
        ask: (view, given) =>
          this.patience[view].ask(
            `${who} ${addressOf(cluster.name, given)}`,
            () => directly.ask(view, given),
            patience,
          ),
      };
    });
    return gatherFleetView(name, asked, params);
  }
}
