import { messageOf } from "@/lib/base/errors";
import { SECOND } from "@/lib/base/time";
import { listInWords } from "@/lib/base/words";
import { log } from "@/server/log";
import { pause } from "./backoff";
import { type ApiClient, readAll } from "./client";
import { OWN_ACCOUNT } from "./identity";

// Together these stay under 10 s, within which a frozen server must show as stale.
const PROBE_GAP = 2 * SECOND;
const PROBE_DEADLINE = 4.5 * SECOND;
const RECENTLY = 2 * SECOND;
const QUICK = SECOND;

export interface Outage {
  /** When the server was last known to be well. */
  since: number;
  problem: string;
}

/** A quiet watch and a frozen server look alike, so one small request at intervals tells them apart for all kinds. */
export class Liveness {
  outage?: Outage;
  private wellAt = Date.now();

  constructor(private readonly client: ApiClient) {}

  /** Calls back when an outage begins, changes or ends, and when connections may have been lost without one. */
  async run(signal: AbortSignal, changed: (wellAt: number) => void): Promise<void> {
    let isDoubtful = false;
    while (!signal.aborted) {
      const askedAt = performance.now();
      const { problem, hasHung = false } = await this.probe(signal);
      if (signal.aborted) return;
      const isNews = problem !== this.outage?.problem;
      if (isNews && problem) log.warn({ problem }, "The API server is away");
      else if (isNews) log.info("The API server is back");
      this.outage = problem ? { since: this.wellAt, problem } : undefined;
      // Starting every watch again would add to a slow server's load, so that waits until it is quick.
      const isQuick = performance.now() - askedAt < QUICK;
      if (isNews || (isDoubtful && isQuick)) changed(this.wellAt);
      isDoubtful = hasHung || (isDoubtful && !isNews && !isQuick);
      if (!problem && !isDoubtful) this.wellAt = Date.now();
      await pause(hasHung ? 0 : problem ? PROBE_GAP / 2 : PROBE_GAP, signal);
    }
  }

  /** A server that is starting refuses requests that it will allow a moment later. */
  async isReady(signal: AbortSignal): Promise<boolean> {
    return this.ask("/readyz", signal).then(
      ({ status }) => status < 500,
      () => false,
    );
  }

  private async probe(signal: AbortSignal): Promise<{ problem?: string; hasHung?: boolean }> {
    const askedAt = Date.now();
    try {
      // Any answer below 500 will do, since a gateway in front may not pass this path on.
      const { status, text } = await this.ask("/livez", signal, "probe");
      if (status < 500) return {};
      const failing = [...text.matchAll(/^\[-\](\S+)/gm)].map(([, check = ""]) => check);
      const cause = failing.length > 0 ? `failing ${listInWords(failing)}` : `it answers ${status}`;
      return {
        problem: `The API server at ${this.client.server.origin} is unwell (${cause}). Check the control plane.`,
      };
    } catch (error) {
      this.client.closeIdle();
      // Other connections still work, so the server is only slow, or only the older ones are dead.
      const timedOut = Date.now() - askedAt > PROBE_DEADLINE - SECOND;
      if (!timedOut || Date.now() - this.client.lastHeard >= RECENTLY) return { problem: messageOf(error) };
      return { hasHung: true };
    }
  }

  private async ask(
    path: string,
    signal: AbortSignal,
    pool?: "probe",
  ): Promise<{ status: number; text: string }> {
    const reply = await this.client.send({
      as: OWN_ACCOUNT,
      path,
      accept: "*/*",
      deadline: PROBE_DEADLINE,
      signal,
      pool,
    });
    return { status: reply.status, text: await readAll(reply) };
  }
}
