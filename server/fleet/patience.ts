import { LRUCache } from "lru-cache";
import type { Standing } from "@/lib/api/fleet/standing";
import { SluiceError } from "@/lib/base/errors";
import { formatAge, MINUTE, SECOND } from "@/lib/base/time";

export const PATIENCE = 3 * SECOND;
// Enough for one that has recovered, and too short to hold up the others.
const SECOND_CHANCE = SECOND / 4;
/** As long as a viewer's revoked right may linger elsewhere. */
const OLDEST_REPLY = 30 * SECOND;
/** A prompt reply is kept only for an open page, whose rows must not vanish when the next one is late. */
const UNTIL_ASKED_AGAIN = 6 * SECOND;
const MOST_QUESTIONS = 20_000;

type Outcome<Reply> = { at: number } & ({ reply: Reply } | { error: unknown });

interface Question<Reply> {
  running?: { outcome: Promise<Outcome<Reply>>; waitsUntil: number };
  last?: Outcome<Reply>;
  /** The last outcome came too late for whoever asked. */
  isSlow?: boolean;
}

/**
 * So that a slow cluster costs only itself. The first time, it is waited for a little. From then on, and until it is
 * quick again, whoever asks gets its last reply as stale, or its last error.
 */
export class Patience<Reply extends { standing: Standing }> {
  private readonly questions = new LRUCache<string, Question<Reply>>({
    max: MOST_QUESTIONS,
    ttl: MINUTE,
    ttlAutopurge: true,
  });

  /** Those who put the same question share one attempt. `key` must tell viewers apart. */
  async ask(key: string, attempt: () => Promise<Reply>, patience = PATIENCE): Promise<Reply> {
    const question = this.questions.get(key) ?? {};
    const { outcome, waitsUntil } = (question.running ??= this.start(key, question, attempt, patience));
    const fresh = await new Promise<Outcome<Reply> | undefined>((resolve) => {
      const left = waitsUntil - performance.now();
      if (left <= 0) return resolve(undefined);
      const timer = setTimeout(() => resolve(undefined), left);
      void outcome.then(resolve).finally(() => clearTimeout(timer));
    });
    const last = fresh ?? question.last;
    const age = last ? performance.now() - last.at : Infinity;
    if (!last || age > OLDEST_REPLY)
      throw new SluiceError(504, "unreachable", `It has not answered within ${patience / SECOND} s.`);
    if ("error" in last) throw last.error;
    if (fresh) return last.reply;
    const problem = `It answers slowly, so this is ${formatAge(age)} old.`;
    const { standing } = last.reply;
    return standing.state === "live"
      ? { ...last.reply, standing: { ...standing, state: "stale", problem } }
      : last.reply;
  }

  private start(
    key: string,
    question: Question<Reply>,
    attempt: () => Promise<Reply>,
    patience: number,
  ): NonNullable<Question<Reply>["running"]> {
    const started = performance.now();
    const outcome = attempt().then(
      (reply) => ({ reply, at: performance.now() }),
      (error: unknown) => ({ error, at: performance.now() }),
    );
    this.questions.set(key, question);
    void outcome.then((ended) => {
      const isSlow = ended.at - started > patience;
      Object.assign(question, { running: undefined, last: ended, isSlow });
      this.questions.set(key, question, { ttl: isSlow ? MINUTE : UNTIL_ASKED_AGAIN });
    });
    return { outcome, waitsUntil: started + (question.isSlow ? SECOND_CHANCE : patience) };
  }
}
