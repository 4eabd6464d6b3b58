import { setTimeout as sleep } from "node:timers/promises";
import type { Params } from "@/lib/api/address";
import type { RolloutReply } from "@/lib/api/layers/rollout";
import { UNPAGED } from "@/lib/api/params";
import type { ReplyOf } from "@/lib/api/registry";
import { SluiceError } from "@/lib/base/errors";
import { SECOND } from "@/lib/base/time";
import type { ClusterReader } from "@/server/cli/fleet";
import type { Ancestry } from "./ancestry";

const POLL = 2 * SECOND;
/** One silent cluster keeps the others from being looked at for no longer than this. */
const LONGEST_LOOK = 30 * SECOND;

/** One cluster at one moment. */
export interface Look extends Pick<RolloutReply, "state" | "reason"> {
  name: string;
  reply?: ReplyOf<"layers/rollout">;
  /** It may only be slow, as a large cluster is when it is first read. */
  isSilent?: boolean;
}

export type Outcome = "live" | "blocked" | "timed-out" | "unreadable";

export interface Following {
  ancestry: Ancestry;
  namespace?: string;
  /** By this machine's clock. */
  deadline: number;
  /** When to give up if no cluster can be reached, and none ever was. */
  firstContactBy: number;
  onLook: (looks: readonly Look[]) => void;
  poll?: number;
}

/** An outage or a limit, as opposed to a refusal. */
export const mayEnd = (error: unknown): error is SluiceError =>
  error instanceof SluiceError && (error.status >= 500 || error.status === 429);

async function lookAt({ name, ask }: ClusterReader, params: Params): Promise<Look> {
  const answered = new AbortController();
  const silence = sleep(LONGEST_LOOK, undefined, { signal: answered.signal });
  try {
    const reply = await Promise.race([ask("layers/rollout", params), silence]);
    return reply
      ? { name, state: reply.state, reason: reply.reason, reply }
      : { name, state: "away", reason: "It has not answered yet.", isSilent: true };
  } catch (error) {
    if (!(error instanceof SluiceError) || error.status === 400) throw error;
    return { name, state: mayEnd(error) ? "away" : "unreadable", reason: error.message };
  } finally {
    answered.abort();
  }
}

/** It may have fetched the revision into a source that cannot be seen. */
const isBlind = ({ state, reply }: Look): boolean => state === "not-found" && (reply?.unseenSources ?? 0) > 0;

/** Undefined while there is reason to wait. A cluster that does not read the revision holds nothing up. */
function outcomeOf(looks: readonly Look[]): Outcome | undefined {
  const has = (state: Look["state"]): boolean => looks.some((look) => look.state === state);
  if (has("blocked")) return "blocked";
  if (has("unreadable")) return "unreadable";
  if (has("waiting") || has("away") || looks.some(isBlind)) return undefined;
  return has("live") ? "live" : has("not-read") ? "unreadable" : undefined;
}

/** Polls every cluster until there is an outcome. */
export async function follow(
  clusters: readonly ClusterReader[],
  { ancestry, namespace, deadline, firstContactBy, onLook, poll = POLL }: Following,
): Promise<{ outcome: Outcome; looks: Look[] }> {
  const seenOn = new Set<string>();
  const known = (): Params => ({ ...ancestry.params(), seenOn: [...seenOn].join() });
  let wasReached = false;
  let previous: Outcome | undefined;
  for (;;) {
    const asked = known();
    const within = Math.ceil(Math.max(0, deadline - Date.now()) / SECOND);
    const params = { ...asked, namespace, within, ...UNPAGED };
    const looks = await Promise.all(clusters.map((cluster) => lookAt(cluster, params)));
    for (const key of looks.flatMap(({ reply }) => reply?.seenOn ?? [])) seenOn.add(key);
    await ancestry.learn(looks.flatMap(({ reply }) => reply?.commits ?? []));
    // What one cluster or Git has just told may change the answers.
    if (JSON.stringify(known()) !== JSON.stringify(asked)) continue;

    onLook(looks);
    const outcome = outcomeOf(looks);
    wasReached ||= looks.some(({ reply }) => reply);
    const isOutOfReach =
      !wasReached && !looks.some(({ isSilent }) => isSilent) && Date.now() >= firstContactBy;
    const isLast = isOutOfReach || looks.every(({ reply }) => reply?.standsStill) || Date.now() >= deadline;
    // Each kind has its own watch, so one look can catch a parent's new status beside its child's old one.
    if (outcome && (outcome === previous || isLast)) return { outcome, looks };
    if (isLast) {
      const isUnread = looks.some((look) => look.state === "away" || isBlind(look));
      return { outcome: isUnread ? "unreadable" : "timed-out", looks };
    }
    previous = outcome;
    await sleep(Math.min(poll, deadline - Date.now()));
  }
}
