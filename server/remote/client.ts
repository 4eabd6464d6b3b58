import { addressOf, type Params } from "@/lib/api/address";
import { isReplyOf } from "@/lib/api/describe";
import { type OperationName, OPERATIONS, type ReplyOf } from "@/lib/api/registry";
import { BadInput, messageOf, SluiceError } from "@/lib/base/errors";
import { textAt, tryParseJson } from "@/lib/base/fields";
import { MINUTE } from "@/lib/base/time";

// Next.js replaces the global one as it starts, with one that caches and copies replies.
const { fetch } = globalThis;

// The blast radius of a namespace lists every kind in the cluster.
export const LONGEST_ANSWER = 2 * MINUTE;

const UNTRUSTED = /SELF_SIGNED|^UNABLE_TO_(?:VERIFY_LEAF|GET_ISSUER)/;

/** The token of whoever runs the command. */
export function ownToken(): string | undefined {
  const token = process.env.SLUICE_TOKEN?.trim().replace(/^Bearer +/i, "");
  if (token && !/^[!-~]+$/.test(token))
    throw new BadInput("SLUICE_TOKEN holds a space or a line break, which no token does.");
  return token || undefined;
}

export const bearer = (token: string | undefined): Record<string, string> =>
  token ? { authorization: `Bearer ${token}` } : {};

export interface Sending {
  /** Who asks. */
  headers: Record<string, string>;
  cluster?: string;
  at?: string;
  signal?: AbortSignal;
}

/** The API of another Sluice. Every failure is a `SluiceError`. */
export class SluiceClient {
  constructor(
    private readonly url: string,
    /** What messages call it. */
    readonly label: string,
    /** What to do when it does not accept the credentials. */
    private readonly signInHint: string,
  ) {}

  /** `address` is a path under `/api/v1/`, with its query. With a body, it is a POST. */
  async send(address: string, body: unknown, { headers, signal }: Sending): Promise<Response> {
    const response = await fetch(`${this.url}/api/v1/${address}`, {
      ...(body !== undefined && { method: "POST", body: JSON.stringify(body) }),
      headers: { "Content-Type": "application/json", Accept: "application/json", ...headers },
      // The credentials are for this address alone.
      redirect: "manual",
      signal,
    }).catch((error: unknown) => {
      throw this.lost(error);
    });
    if (response.ok) return response;
    const { status } = response;
    const failure = tryParseJson(await response.text().catch(() => ""));
    const target = response.headers.get("location")?.split("?")[0];
    const said = textAt(failure, "error", "message");
    const message = target
      ? `${this.label} redirects to ${target}. If that is a sign-in:`
      : (said ?? `${this.label} answered ${status}, and not as Sluice does.`);
    const hint = status === 401 || target ? ` ${this.signInHint}` : "";
    const code = textAt(failure, "error", "code") ?? "unexpected-reply";
    throw new SluiceError(said || status === 401 ? status : 502, code, message + hint);
  }

  request(name: OperationName, params: Params, sending: Sending): Promise<Response> {
    const where = { at: sending.at, cluster: sending.cluster };
    return OPERATIONS[name].method === "POST"
      ? this.send(addressOf(name, where), params, sending)
      : this.send(addressOf(name, { ...params, ...where }), undefined, sending);
  }

  async ask<Name extends OperationName>(
    name: Name,
    params: Params,
    sending: Sending,
  ): Promise<ReplyOf<Name>> {
    const response = await this.request(name, params, sending);
    const text = await response.text().catch((error: unknown) => {
      throw this.lost(error);
    });
    return this.read(name, text);
  }

  read<Name extends OperationName>(name: Name, text: string): ReplyOf<Name> {
    const json = tryParseJson(text);
    if (isReplyOf(name, json)) return json;
    throw this.unreadable(json === undefined);
  }

  unreadable(isPage: boolean): SluiceError {
    const cause = isPage
      ? `It may be a sign-in page. ${this.signInHint}`
      : "It may be another version of Sluice.";
    return new SluiceError(
      502,
      "unexpected-reply",
      `${this.label} gave a reply that cannot be read. ${cause}`,
    );
  }

  lost(error: unknown): SluiceError {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    const code = textAt(cause, "code") ?? "";
    const isLate = cause instanceof Error && cause.name === "TimeoutError";
    const why = isLate ? "it did not answer in time" : messageOf(cause) || code;
    const hint = UNTRUSTED.test(code) ? ". To trust its certificate authority, set NODE_EXTRA_CA_CERTS." : "";
    return new SluiceError(502, "unreachable", `${this.label} cannot be reached: ${why}${hint}`);
  }
}
