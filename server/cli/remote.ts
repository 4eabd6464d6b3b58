import { EventSourceParserStream } from "eventsource-parser/stream";
import type { Params } from "@/lib/api/address";
import type { OperationName, ReplyOf } from "@/lib/api/registry";
import { SluiceError } from "@/lib/base/errors";
import { parseTime } from "@/lib/base/time";
import { bearer, LONGEST_ANSWER, ownToken, type Sending, SluiceClient } from "@/server/remote/client";
import type { Reader } from "./reader";

/** A running Sluice, asked as whoever `SLUICE_TOKEN` belongs to. */
export class Server {
  private readonly client: SluiceClient;
  private readonly sending: Sending;

  constructor(url: string, at: string | undefined) {
    this.client = new SluiceClient(url, url, "Set SLUICE_TOKEN to a token that it accepts.");
    this.sending = { headers: bearer(ownToken()), at };
  }

  ask<Name extends OperationName>(
    name: Name,
    params: Params = {},
    cluster?: string,
    at = this.sending.at,
  ): Promise<ReplyOf<Name>> {
    return this.client.ask(name, params, {
      ...this.sending,
      cluster,
      at,
      signal: AbortSignal.timeout(LONGEST_ANSWER),
    });
  }

  /** Empty for a Sluice from before there were fleets. */
  async clusterNames(): Promise<string[]> {
    try {
      return (await this.ask("fleet/names")).names;
    } catch (error) {
      if (error instanceof SluiceError && error.status === 404) return [];
      throw error;
    }
  }

  async reader(cluster: string | undefined): Promise<Reader> {
    const { client } = this;
    const sending = { ...this.sending, cluster };
    const [{ source }, session] = await Promise.all([
      this.ask("summary", {}, cluster),
      this.ask("session", {}, cluster),
    ]);
    return {
      source,
      now: parseTime(session.now) ?? Date.now(),
      ask: (name, params, at) => this.ask(name, params, cluster, at),
      snapshot: async () => this.body(await client.request("snapshot", {}, sending)),
      async run(request, report) {
        const { body } = await client.request("actions/run", request, sending);
        const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
        try {
          for await (const { data } of events ?? []) {
            const progress = client.read("actions/run", data);
            if (progress.type === "end") return progress;
            report(progress);
          }
        } catch (error) {
          if (error instanceof SluiceError) throw error;
        }
        const message = `The connection to ${client.label} ended before the plan did. Steps that were written stand, and no more are.`;
        throw new SluiceError(502, "unreachable", message);
      },
    };
  }

  private async *body(response: Response): AsyncGenerator<Uint8Array> {
    try {
      yield* response.body ?? [];
    } catch (error) {
      throw this.client.lost(error);
    }
  }
}
