import { randomBytes } from "node:crypto";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { BadInput, NotFound } from "@/lib/base/errors";
import type { Access } from "@/server/access/access";
import { commonHeaders, contentSecurityPolicy } from "./headers";
import { checkHost } from "./hosts";
import type { Limits } from "./limits";
import type { ServeOptions } from "./options";
import { DEVELOPMENT, type Pages } from "./pages";
import type { Probe } from "./probes";
import { refusalFor, refusalPage, WrongMethod } from "@/server/refusal";

export interface HandlerOptions {
  options: ServeOptions;
  identify: Access["identify"];
  limits: Limits;
  probes: ReadonlyMap<string, Probe>;
  pages: Pages;
}

type Handler = (request: IncomingMessage, response: ServerResponse, path: string) => void | Promise<void>;

const READS = ["GET", "HEAD"];

function refuse(request: IncomingMessage, response: ServerResponse, error: unknown): void {
  const refusal = refusalFor(error);
  if (response.headersSent) return void response.destroy();
  const isPage = request.headers.accept?.includes("text/html") && !request.url?.includes("/api/");
  const type = isPage ? "text/html; charset=utf-8" : "application/json";
  response.writeHead(refusal.status, { ...refusal.headers, "Content-Type": type });
  response.end(isPage ? refusalPage(refusal) : JSON.stringify(refusal.body));
}

function listener(handle: Handler): RequestListener {
  return (request, response) => {
    const [path = ""] = (request.url ?? "").split("?", 1);
    new Promise((resolve) => resolve(handle(request, response, path))).catch((error: unknown) =>
      refuse(request, response, error),
    );
  };
}

function requireRead({ method = "" }: IncomingMessage): void {
  if (!READS.includes(method)) throw new WrongMethod(READS);
}

function headersOf({ headersDistinct }: IncomingMessage): Headers {
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(headersDistinct)) {
    for (const value of values) headers.append(name, value);
  }
  return headers;
}

/** Next.js would tidy these into another path than the one checked here, or fail with a 500. */
function checkPath(path: string): void {
  if (/\/\.{0,2}\/|\\/.test(path)) throw new BadInput("The path has an empty or relative segment.");
  try {
    decodeURIComponent(path);
  } catch {
    throw new BadInput("The path is not valid percent-encoding.");
  }
}

/** The path within Sluice; undefined outside the base path. */
function within(basePath: string, path: string): string | undefined {
  return path === basePath || path.startsWith(`${basePath}/`) ? path.slice(basePath.length) : undefined;
}

/** Every request passes here before Next.js sees it, so no page or route can be added without a guard. */
export function requestHandler({
  options,
  identify,
  limits,
  probes,
  pages,
}: HandlerOptions): RequestListener {
  const { auth, allowedHosts, basePath, frameAncestors } = options;
  const policy = (nonce?: string): string =>
    contentSecurityPolicy({ frameAncestors, nonce, development: DEVELOPMENT });
  const common = new Headers({ ...commonHeaders(frameAncestors), "Content-Security-Policy": policy() });

  return listener(async (request, response, fullPath) => {
    response.setHeaders(common);
    const path = within(basePath, fullPath);
    const probe = probes.get(path ?? fullPath);
    // The kubelet and Prometheus call a Pod by its address.
    checkHost(request.headers.host, auth, probe ? [] : allowedHosts);
    if (probe) {
      requireRead(request);
      return probe(response);
    }

    const identity = await identify(headersOf(request));
    checkPath(fullPath);
    if (path === undefined) {
      if (fullPath !== "/") throw new NotFound(`Sluice is served under ${basePath}.`);
      return void response.writeHead(307, { Location: basePath, "Cache-Control": "no-store" }).end();
    }
    if (path.startsWith("/api/")) {
      if (!/^\/api\/v1\/./.test(path)) throw new NotFound("The API is under /api/v1/.");
      return pages(request, response);
    }
    if (!DEVELOPMENT) requireRead(request);
    if (path.startsWith("/_next/static/")) return pages(request, response);

    limits.admitRequest(identity, "page");
    const nonce = randomBytes(16).toString("base64");
    response.setHeader("Content-Security-Policy", policy(nonce));
    // Next.js finds the nonce for its own scripts in the request's policy.
    Object.assign(request.headers, { "content-security-policy": policy(nonce), "x-nonce": nonce });
    // A layout is not told the query, and must not preload the present for a page of the past.
    request.headers["x-query"] = request.url?.slice(fullPath.length);
    return pages(request, response);
  });
}

/** A second port, for when the dashboard listens on loopback beside its proxy and the kubelet cannot reach it. */
export function probeHandler(probes: ReadonlyMap<string, Probe>): RequestListener {
  return listener((request, response, path) => {
    const probe = probes.get(path);
    if (!probe) throw new NotFound(`This port serves only ${[...probes.keys()].join(", ")}.`);
    requireRead(request);
    return probe(response);
  });
}
