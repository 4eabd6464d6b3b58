// `fetch` will not send a Host, a header twice or an untidy path, and the guard's tests need all three.
import { type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import { text } from "node:stream/consumers";

export interface Asking {
  method?: string;
  headers?: OutgoingHttpHeaders;
  /** Sent as JSON, by POST. */
  json?: unknown;
}

function open(base: string, path: string, { method, headers, json }: Asking) {
  const { origin, pathname } = new URL(base);
  const options = {
    path: pathname.replace(/\/$/, "") + path,
    method: method ?? (json === undefined ? "GET" : "POST"),
    headers: { ...(json !== undefined && { "content-type": "application/json" }), ...headers },
    agent: false,
  };
  return new Promise<IncomingMessage>((resolve, reject) =>
    request(origin, options, resolve).on("error", reject).end(JSON.stringify(json)),
  );
}

export async function ask(base: string, path: string, asking: Asking = {}) {
  const response = await open(base, path, asking);
  const body = await text(response);
  const isJson = body && response.headers["content-type"]?.includes("json");
  return { status: response.statusCode!, headers: response.headers, body, json: isJson && JSON.parse(body) };
}

/** Opens a stream, and keeps all that it has sent so far in `text`. */
export async function follow(base: string, path: string, asking: Asking = {}) {
  const response = await open(base, path, asking);
  const stream = {
    status: response.statusCode!,
    headers: response.headers,
    text: "",
    /** Whether it ended in good order. */
    ended: new Promise<boolean>((resolve) => response.once("close", () => resolve(response.complete))),
    close: () => void response.destroy(),
  };
  response.setEncoding("utf8").on("error", () => undefined);
  response.on("data", (chunk) => (stream.text += chunk));
  return stream;
}
