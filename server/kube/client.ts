import { type IncomingMessage, request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { pipeline, type Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { createGunzip } from "node:zlib";
import { textAt, tryParseJson } from "@/lib/base/fields";
import { MINUTE, SECOND } from "@/lib/base/time";
import { Accounts } from "./accounts";
import { type Api, ApiError, type ApiRequest } from "./api";
import type { Pass } from "./credentials";
import { hasStatus, ownCredentialsRejected, refusal, unreachable } from "./failures";
import type { Connection } from "./kubeconfig";
import { checkPath } from "./paths";
import { isLoopbackUrl } from "./proxy";

export interface Patience {
  retries: number;
  longestWait: number;
}

export interface TimedRequest extends ApiRequest {
  /** For the whole reply, in milliseconds. */
  deadline?: number;
  /** For the start of the reply, where that must come sooner. */
  firstByteDeadline?: number;
  /** The longest `Retry-After` to wait out, and how often. Whoever retries by itself wants to hear sooner. */
  patience?: Patience;
  pool?: keyof Pass["agents"];
}

export interface Reply {
  status: number;
  retryAfter?: string;
  /** Fails with an `ApiError` if the connection is lost or the deadline passes. */
  body: AsyncIterable<string>;
}

const DEFAULT_DEADLINE = 20 * SECOND;
// Well under the longest string that the engine can hold.
const LARGEST_REPLY = 256 * 2 ** 20;
// As often as client-go. The API server's flow control asks for at most 32 s.
const ON_DEMAND: Patience = { retries: 10, longestWait: MINUTE };
/** For a watch, which says that it is throttled, and goes on trying by itself. */
export const BRIEFLY: Patience = { retries: 2, longestWait: 3 * SECOND };
// TCP probes then find a single connection that a firewall has silently dropped.
const PROBE_SOCKET_AFTER = 5 * SECOND;

export async function readAll({ body }: Reply): Promise<string> {
  let text = "";
  for await (const chunk of body) {
    text += chunk;
    if (text.length > LARGEST_REPLY) throw new ApiError(502, "The API server's reply is larger than 256 MB.");
  }
  return text;
}

/** client-go also repeats a request that got a 5xx with `Retry-After`. */
function waitAskedFor(error: unknown): number | undefined {
  if (hasStatus(error, 429)) return error.retryAfter ?? SECOND;
  return error instanceof ApiError && error.apiStatus >= 500 ? error.retryAfter : undefined;
}

function decoded(response: IncomingMessage): Readable {
  const isCompressed = response.headers["content-encoding"] === "gzip";
  // A failure reaches the reader through the stream that is returned.
  return (isCompressed ? pipeline(response, createGunzip(), () => undefined) : response).setEncoding("utf8");
}

export class ApiClient implements Api {
  readonly server: URL;
  /** When the API server last sent anything. */
  lastHeard = 0;
  private readonly accounts: Accounts;

  constructor(connection: Connection, reload?: () => Connection) {
    this.server = new URL(connection.cluster.server);
    this.accounts = new Accounts(connection, reload);
  }

  async json(call: TimedRequest): Promise<unknown> {
    const parsed = tryParseJson(await this.text(call));
    if (parsed !== undefined) return parsed;
    throw new ApiError(
      502,
      `${this.server.origin} did not answer with JSON. Check that it is an API server.`,
    );
  }

  async text(call: TimedRequest): Promise<string> {
    const { retries, longestWait } = call.patience ?? ON_DEMAND;
    for (let tried = 0; ; tried++) {
      try {
        return await readAll(await this.open(call));
      } catch (error) {
        const wait = waitAskedFor(error);
        if (wait === undefined || wait > longestWait || tried === retries) throw error;
        await sleep(wait, undefined, { signal: call.signal }).catch(() => {
          throw error;
        });
      }
    }
  }

  /** A successful reply, whose body is still to come. */
  async open(call: TimedRequest): Promise<Reply> {
    const reply = await this.send(call);
    if (reply.status < 300) return reply;
    throw refusal(reply.status, await readAll(reply), reply.retryAfter);
  }

  /** The reply, whatever its status. */
  async send(call: TimedRequest): Promise<Reply> {
    checkPath(call.path);
    const reply = await this.exchange(call, await this.accounts.passFor(call.as));
    if (reply.status !== 401 || call.as.via === "token") return reply;
    await readAll(reply);
    this.accounts.own.renew();
    const second = await this.exchange(call, await this.accounts.passFor(call.as));
    if (second.status !== 401) return second;
    await readAll(second);
    throw ownCredentialsRejected(this.server);
  }

  closeIdle(): void {
    this.accounts.own.closeIdle();
    this.accounts.bare.closeIdle();
  }

  close(): void {
    this.accounts.own.close();
    this.accounts.bare.close();
  }

  private exchange(call: TimedRequest, pass: Pass): Promise<Reply> {
    const { method = "GET", deadline = DEFAULT_DEADLINE, signal } = call;
    const url = new URL(this.server.origin + this.server.pathname.replace(/\/$/, "") + call.path);
    url.search = new URLSearchParams({
      ...call.query,
      ...(call.isDryRunApply && { dryRun: "All" }),
    }).toString();
    const body = call.body === undefined ? undefined : Buffer.from(JSON.stringify(call.body));
    const patchType = call.isDryRunApply ? "application/apply-patch+yaml" : "application/merge-patch+json";
    const headers = {
      ...pass.headers,
      accept: call.accept ?? "application/json",
      "user-agent": "sluice",
      // On loopback, compression costs more time than it saves.
      ...(!isLoopbackUrl(url) && { "accept-encoding": "gzip" }),
      ...(body && {
        "content-type": method === "PATCH" ? patchType : "application/json",
      }),
    };

    return new Promise((resolve, reject) => {
      const send = url.protocol === "https:" ? httpsRequest : httpRequest;
      const request = send(url, { method, headers, agent: pass.agents[call.pool ?? "shared"], signal });
      let response: IncomingMessage | undefined;
      const giveUpAfter = (wait: number): NodeJS.Timeout =>
        setTimeout(() => {
          const error = new Error(`no answer within ${Math.round(wait / SECOND)} s`);
          (response ?? request).destroy(error);
          // A request that still waits for a proxy has no socket, and would report nothing.
          reject(unreachable(this.server, error));
        }, wait).unref();
      const whole = giveUpAfter(deadline);
      const firstByte = giveUpAfter(call.firstByteDeadline ?? deadline);
      request.once("close", () => [whole, firstByte].forEach(clearTimeout));
      request.once("socket", (socket) => socket.setKeepAlive(true, PROBE_SOCKET_AFTER));
      request.on("error", (error) => {
        // The other side may close a pooled connection just as it is used. Only a read is safe to repeat.
        const wasIdle = request.reusedSocket && !response && textAt(error, "code") === "ECONNRESET";
        if (wasIdle && method === "GET") resolve(this.exchange(call, pass));
        else reject(unreachable(this.server, error));
      });
      request.once("response", (incoming) => {
        response = incoming;
        clearTimeout(firstByte);
        const retryAfter = incoming.headers["retry-after"];
        resolve({ status: incoming.statusCode ?? 0, retryAfter, body: this.chunksOf(incoming) });
      });
      request.end(body);
    });
  }

  private async *chunksOf(response: IncomingMessage): AsyncGenerator<string> {
    try {
      for await (const chunk of decoded(response)) {
        this.lastHeard = Date.now();
        yield String(chunk);
      }
    } catch (error) {
      throw unreachable(this.server, error);
    }
  }
}
