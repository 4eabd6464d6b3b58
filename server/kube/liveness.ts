import { messageOf } from "@/lib/cluster/errors";
import { SECOND } from "@/lib/cluster/time";
import { listInWords } from "@/lib/cluster/words";
import { OWN_ACCOUNT } from "@/server/access/identity";
import { log } from "@/server/log";
import { pause } from "./backoff";
import { type ApiClient, readAll } from "./client";

// Together these stay under 10 s, within which a frozen server must show as stale.
const PROBE_GAP = 2 * SECOND;
const PROBE_DEADLINE = 4.5 * SECOND;
const RECENTLY = 2 * SECOND;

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

  async run(signal: AbortSignal, changed: () => void): Promise<void> {
    while (!signal.aborted) {
      const problem = await this.probe(signal);
      if (signal.aborted) return;
      if (!problem) this.wellAt = Date.now();
      if (problem !== this.outage?.problem) {
        if (problem) log.warn({ problem }, "The API server is away");
        else log.info("The API server is back");
        this.outage = problem ? { since: this.wellAt, problem } : undefined;
        changed();
      }
      await pause(problem ? PROBE_GAP / 2 : PROBE_GAP, signal);
    }
  }

  /** A server that is starting refuses requests that it will allow a moment later. */
  async isReady(signal: AbortSignal): Promise<boolean> {
    return this.ask("/readyz", signal).then(
      ({ status }) => status < 500,
      () => false,
    );
  }

  private async probe(signal: AbortSignal): Promise<string | undefined> {
    const askedAt = Date.now();
    try {
      // Any answer below 500 will do, since a gateway in front may not pass this path on.
      const { status, text } = await this.ask("/livez", signal);
      if (status < 500) return undefined;
      const failing = [...text.matchAll(/^\[-\](\S+)/gm)].map(([, check = ""]) => check);
      const cause = failing.length > 0 ? `failing ${listInWords(failing)}` : `it answers ${status}`;
      return `The API server at ${this.client.server.origin} is unwell (${cause}). Check the control plane.`;
    } catch (error) {
      this.client.closeIdle();
      const isOnlySlow = Date.now() - askedAt >= PROBE_DEADLINE && Date.now() - this.client.lastHeard < RECENTLY;
      return isOnlySlow ? undefined : messageOf(error);
    }
  }

  private async ask(path: string, signal: AbortSignal): Promise<{ status: number; text: string }> {
    const reply = await this.client.send({ as: OWN_ACCOUNT, path, accept: "*/*", deadline: PROBE_DEADLINE, signal });
    return { status: reply.status, text: await readAll(reply) };
  }
}
