import { LRUCache } from "lru-cache";
import { BadInput, NotFound } from "@/lib/base/errors";
import { derived, stampOf } from "@/lib/store/derived";
import { refuseIfInterrupted } from "@/lib/store/interrupt";
import { type Params, parseAddress } from "./address";
import type { AskedCluster, ClusterReply, ClusterViewName } from "./fleet/gather";
import { type FleetViewName, isViewName, OPERATIONS, type ReplyOf, type ViewName } from "./registry";
import type { ViewContext } from "./view";

// By the stamp, since the answers are those of this very context and of no later one.
const answersIn = derived<object, LRUCache<string, object>>(() => new LRUCache({ max: 50 }));

/** Answers a view that can be followed, from the context alone, and only once however many ask. */
export function answerAt(context: ViewContext, address: string): object {
  const answers = answersIn(stampOf(context));
  const known = answers.get(address);
  if (known) return known;
  const { name, params } = parseAddress(address);
  if (!isViewName(name) || OPERATIONS[name].method !== "GET" || OPERATIONS[name].once)
    throw new NotFound(`There is no view named "${name}".`);
  const misplaced = ["at", "cluster"].find((key) => key in params);
  if (misplaced) throw new BadInput(`Give ${misplaced}= to the stream, and not to one of its views.`);
  const answer = OPERATIONS[name].answer(context, params);
  refuseIfInterrupted();
  answers.set(address, answer);
  return answer;
}

/** A fleet view's answer, for a route or a command alike. */
export function gatherFleetView<Name extends FleetViewName>(
  name: Name,
  clusters: readonly AskedCluster[],
  params: unknown,
): Promise<ReplyOf<Name>> {
  const views: {
    [Each in FleetViewName]: {
      gather(clusters: readonly AskedCluster[], params: unknown): Promise<ReplyOf<Each>>;
    };
  } = OPERATIONS;
  return views[name].gather(clusters, params);
}

type Ask = <Name extends ViewName>(name: Name, params?: Params) => Promise<ReplyOf<Name>>;

/** The fleet's views cannot name the registry's types, which are made from theirs. Here the compiler sees that they agree. */
export function askedCluster(name: string, ask: Ask): AskedCluster {
  const askers: { [View in ClusterViewName]: (params?: Params) => Promise<ClusterReply<View>> } = {
    "cluster/digest": (params) => ask("cluster/digest", params),
    "cluster/causes": (params) => ask("cluster/causes", params),
    "cluster/apps": (params) => ask("cluster/apps", params),
    "cluster/commit": (params) => ask("cluster/commit", params),
  };
  return { name, ask: (view, params) => askers[view](params) };
}
