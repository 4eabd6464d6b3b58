import pLimit from "p-limit";
import { groupBy } from "@/lib/base/collections";
import { SluiceError } from "@/lib/base/errors";
import { type Listed, type Listing, listingId, type OnDemand, Survey } from "@/lib/flux/impact/survey";
import type { Cluster } from "@/lib/store/cluster";
import type { Gateway } from "@/server/kube/api";

const CONCURRENT_LISTS = 8;
/** Beyond this many namespaces, one cluster-wide list of a kind is cheaper. */
const FEW_NAMESPACES = 3;
const MOST_LISTS = 2000;

function plan(wanted: Iterable<Listing>, answers: OnDemand["answers"]): Listing[] {
  return [...groupBy(wanted, ({ kind }) => kind.id).values()].flatMap((listings) => {
    const [first] = listings;
    if (!first) return [];
    const everywhere = { kind: first.kind };
    const isWide = listings.length > FEW_NAMESPACES || listings.some(({ namespace }) => !namespace);
    // When that was refused, the viewer may still be allowed single namespaces.
    return isWide && !answers.has(listingId(everywhere)) ? [everywhere] : listings;
  });
}

async function read(gateway: Gateway, { kind, namespace }: Listing): Promise<Listed> {
  try {
    return { objects: await gateway.listMetadata(kind, namespace) };
  } catch (error) {
    // An aggregated API can answer 401 by itself. Only for a core kind does that mean that the sign-in has ended.
    if (!(error instanceof SluiceError) || (error.status === 401 && kind.group === "")) throw error;
    const problem =
      error.status === 403 ? "you may not list the kind" : "the API server would not list the kind";
    return { objects: [], problem };
  }
}

/**
 * Answers a question that may reach kinds which Sluice does not watch. It asks, lists the metadata that the answer
 * lacked with the viewer's own rights, and asks again until nothing is lacking. Without a gateway it asks once.
 */
export async function surveyed<Answer>(
  cluster: Cluster,
  gateway: Gateway | undefined,
  ask: (survey: Survey) => Answer | Promise<Answer>,
  signal?: AbortSignal,
): Promise<Answer> {
  if (!gateway) return ask(new Survey(cluster));
  const unavailable: string[] = [];
  const served = await gateway.servedKinds((group) => unavailable.push(group));
  const answers = new Map<string, Listed>();
  for (;;) {
    const survey = new Survey(cluster, { served, unavailable, answers });
    const lacking = (): Listing[] =>
      plan(survey.wanted.values(), answers).slice(0, MOST_LISTS - answers.size);
    try {
      const answer = await ask(survey);
      if (lacking().length === 0) return answer;
    } catch (error) {
      // The object in question may itself be of a kind that has yet to be read.
      if (!(error instanceof SluiceError) || lacking().length === 0) throw error;
    }
    const inTurn = pLimit(CONCURRENT_LISTS);
    const fetchOne = async (listing: Listing): Promise<void> => {
      signal?.throwIfAborted();
      answers.set(listingId(listing), await read(gateway, listing));
    };
    await Promise.all(lacking().map((listing) => inTurn(fetchOne, listing)));
  }
}
