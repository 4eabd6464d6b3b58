// Stands between Sluice and a test control plane, records what Sluice asks, and fails on request.
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { Agent, request as forward } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import type { ControlPlane } from "./control-plane";

export interface Asked {
  path: string;
  query: URLSearchParams;
  headers: IncomingMessage["headers"];
  isWatch: boolean;
  at: number;
}

/** Returns true when it has answered; otherwise the request goes on to the API server. */
export type Fault = (
  asked: Asked,
  response: ServerResponse,
) => boolean | undefined | Promise<boolean | undefined>;

export function refuse(response: ServerResponse, code: number, message: string, headers = {}) {
  response.writeHead(code, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ kind: "Status", code, message }));
  return true;
}

export class FaultProxy {
  readonly asked: Asked[] = [];
  fault?: Fault;
  private readonly server: Server = createServer((request, response) => void this.handle(request, response));
  private readonly sockets = new Set<Socket>();
  private readonly swallowed = new WeakSet<Socket>();
  private readonly watches = new Map<ServerResponse, Asked>();
  private readonly agent: Agent;

  constructor(private readonly plane: ControlPlane) {
    this.agent = new Agent({ keepAlive: true, ca: plane.ca });
    this.server.on("connection", (socket) => {
      this.sockets.add(socket);
      socket.once("close", () => this.sockets.delete(socket));
    });
  }

  async start() {
    await new Promise<void>((resolve) => this.server.listen(0, "127.0.0.1", resolve));
    return this;
  }

  kubeconfigFor(user: string | object) {
    return this.plane.kubeconfigFor(user, {
      server: `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`,
    });
  }

  /** Breaks every connection. */
  cut() {
    for (const socket of this.sockets) socket.destroy();
  }

  /** Leaves the present connections open but silent for ever, as a firewall that has lost its state does. */
  swallow() {
    for (const socket of this.sockets) this.swallowed.add(socket);
  }

  /** The open watches of one resource, to write to or end. */
  watchesOf(plural: string) {
    return [...this.watches]
      .filter(([, { path }]) => path.endsWith(`/${plural}`))
      .map(([response]) => response);
  }

  stop() {
    this.server.close();
    this.cut();
    this.agent.destroy();
  }

  private async handle(request: IncomingMessage, response: ServerResponse) {
    const { pathname: path, searchParams: query } = new URL(request.url!, this.plane.url);
    const asked = { path, query, headers: request.headers, isWatch: query.has("watch"), at: Date.now() };
    this.asked.push(asked);
    const isSilent = () => this.swallowed.has(request.socket);
    if (isSilent() || (await this.fault?.(asked, response)) || request.socket.destroyed) return;

    const headers = { ...request.headersDistinct, host: new URL(this.plane.url).host };
    const upstream = forward(this.plane.url + request.url, {
      method: request.method,
      headers,
      agent: this.agent,
    });
    upstream.on("error", () => response.destroy());
    upstream.on("response", (reply) => {
      if (isSilent()) return;
      response.writeHead(reply.statusCode!, reply.headers).flushHeaders();
      if (asked.isWatch) this.watches.set(response, asked);
      reply.on("data", (chunk) => isSilent() || response.writableEnded || response.write(chunk));
      reply.on("end", () => isSilent() || response.end());
      reply.on("error", () => response.destroy());
    });
    response.once("close", () => {
      this.watches.delete(response);
      upstream.destroy();
    });
    request.pipe(upstream);
  }
}
