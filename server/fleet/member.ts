import type { Params } from "@/lib/api/address";
import type { ReplyOf, ViewName } from "@/lib/api/registry";
import { Forbidden, SluiceError } from "@/lib/base/errors";
import { SECOND } from "@/lib/base/time";
import { Unauthenticated } from "@/server/access/errors";
import type { Identity } from "@/server/kube/identity";
import { isOnDemand } from "@/server/operations/answer";
import { LONGEST_ANSWER, type Sending, SluiceClient } from "@/server/remote/client";
import { EVENT_STREAM_HEADERS } from "@/server/stream/connection";
import { type Asking, HUB_HEADERS, type Visitor } from "./cluster";
import { type Credentials } from "./credentials";
import type { MemberOptions } from "./options";

const PROMPT = 10 * SECOND;

const PASSED_ON = ["content-type", "content-disposition"];
// A member's page must never be served as one of the hub's.
const DATA = /^(?:application\/json|text\/event-stream)\b/;

/** A request as the guard has read it. */
export interface Forwarded extends Asking {
  /** Under `/api/v1/`. */
  path: string;
  query: URLSearchParams;
  body: unknown;
  isStream: boolean;
}

/** When a member goes away in mid-stream, the viewer's stream ends as on a restart, and their page connects again. */
function endingQuietly(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  return new ReadableStream({
    async pull(out) {
      const next = await reader.read().catch(() => undefined);
      if (next?.value) out.enqueue(next.value);
      else out.close();
    },
    cancel: () => reader.cancel().catch(() => undefined),
  });
}

/** A cluster that another Sluice watches. Its own RBAC decides what each viewer gets. */
export class Member {
  readonly name: string;
  private readonly client: SluiceClient;

  constructor(
    private readonly options: MemberOptions,
    private readonly credentials: Credentials,
    signInHint: string,
  ) {
    this.name = options.name;
    this.client = new SluiceClient(options.url, `The Sluice of ${options.name}`, signInHint);
  }

  async verify(token: string): Promise<Identity> {
    const headers = {
      ...this.credentials({ via: "token", user: "", groups: [], token }, new Headers()),
      ...this.hubHeaders(true),
    };
    const sending = { headers, cluster: this.options.cluster, signal: AbortSignal.timeout(PROMPT) };
    const { user, groups } = await this.client.ask("session", {}, sending);
    // One that asks nobody who they are vouches for nobody.
    if (!user) throw new Unauthenticated(`The Sluice of ${this.name} verifies no tokens.`);
    return { via: "token", user, groups, token };
  }

  ask<Name extends ViewName>(
    visitor: Visitor,
    view: Name,
    params: Params,
    asking: Asking,
  ): Promise<ReplyOf<Name>> {
    const isSlow = isOnDemand(view) || asking.at !== undefined;
    return this.within(isSlow ? LONGEST_ANSWER : PROMPT, visitor, asking, (sending) =>
      this.client.ask(view, params, sending),
    );
  }

  async forward(visitor: Visitor, request: Forwarded): Promise<Response> {
    const { path, body, at, isStream } = request;
    const query = new URLSearchParams(request.query);
    if (at !== undefined) query.set("at", at);
    if (this.options.cluster) query.set("cluster", this.options.cluster);
    const address = `${path.split("/").map(encodeURIComponent).join("/")}?${query.toString()}`;
    const isPrompt = at === undefined && ["stream", "summary", "session"].includes(path);
    const response = await this.within(isPrompt ? PROMPT : LONGEST_ANSWER, visitor, request, (sending) =>
      this.client.send(address, body, sending),
    );
    if (!DATA.test(response.headers.get("content-type") ?? "")) {
      await response.body?.cancel();
      throw this.client.unreadable(true);
    }
    if (isStream && response.body)
      return new Response(endingQuietly(response.body), { headers: EVENT_STREAM_HEADERS });
    return new Response(response.body, {
      headers: [...response.headers].filter(([name]) => PASSED_ON.includes(name)),
    });
  }

  private hubHeaders(readOnly: boolean): Record<string, string> {
    return {
      [HUB_HEADERS.calledAs]: Buffer.from(this.name).toString("base64url"),
      ...(readOnly && { [HUB_HEADERS.readOnly]: "true" }),
    };
  }

  /** The deadline is for `work` alone. A body that is still being read ends with the viewer's request. */
  private async within<Result>(
    deadline: number,
    { identity, headers, readOnly }: Visitor,
    { at, signal }: Asking,
    work: (sending: Sending) => Promise<Result>,
  ): Promise<Result> {
    if (headers.has(HUB_HEADERS.calledAs))
      throw new SluiceError(
        508,
        "hub-of-hubs",
        `${this.name} is a member here too. List its own Sluice on the first hub.`,
      );
    const request = new AbortController();
    const timer = setTimeout(() => request.abort(new DOMException("", "TimeoutError")), deadline);
    signal.addEventListener("abort", () => request.abort(), { once: true });
    if (signal.aborted) request.abort();
    const { cluster, secret } = this.options;
    const sent = { ...this.credentials(identity, headers, secret), ...this.hubHeaders(readOnly) };
    try {
      return await work({ headers: sent, cluster, at, signal: request.signal });
    } catch (error) {
      // The hub has taken their sign-in, so signing in again would not help.
      const isRefused = error instanceof SluiceError && error.status === 401;
      throw isRefused
        ? new Forbidden(`The Sluice of ${this.name} does not accept this sign-in. ${error.message}`)
        : error;
    } finally {
      clearTimeout(timer);
    }
  }
}
