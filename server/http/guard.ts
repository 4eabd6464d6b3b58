import type { Described } from "@/lib/api/registry";
import { BadInput, NotFound, SluiceError } from "@/lib/base/errors";
import { isFields, textAt } from "@/lib/base/fields";
import { HOUR, SECOND } from "@/lib/base/time";
import { ReadOnly } from "@/server/actions/actor";
import { HUB_HEADERS, type Visitor } from "@/server/fleet/cluster";
import type { Fleet } from "@/server/fleet/fleet";
import { Member } from "@/server/fleet/member";
import { type Admitted, WatchedCluster } from "@/server/fleet/watched";
import { log, loggingAs } from "@/server/log";
import { countRequest } from "@/server/metrics/counters";
import { jsonBodyOf } from "./body";
import { refuseCrossSite } from "./cross-site";
import type { ApiHandler } from "./handoff";
import { type Lifetime, Lifetimes } from "./lifetimes";
import type { Limits } from "./limits";
import { refusalFor, WrongMethod } from "@/server/refusal";

export const DEFAULT_BODY_LIMIT = 256 * 1024;

/** A proxy checks its session only when a request begins, so no reply may go on for ever. */
export const LONGEST_REPLY = HOUR;

interface Given {
  query: URLSearchParams;
  /** The parsed JSON of a `POST`. */
  body: unknown;
}

/** A request that has passed the guard, and that its cluster has let in. A route sees none of its headers. */
export type GuardedRequest = Admitted & Given;

/** A request that has passed the guard and is for no one cluster. `fleet.named(…).ask` and `fleet.gather` ask as the visitor. */
export interface FleetRequest extends Given {
  fleet: Fleet;
  visitor: Visitor;
  cluster?: string;
  at?: string;
  signal: AbortSignal;
}

interface RouteTraits extends Omit<Described, "description"> {
  /** Under `/api/v1/`. */
  path: string;
}

/** A thrown `SluiceError` becomes the error reply. */
export interface ClusterRoute extends RouteTraits {
  /** It writes nothing and answers from the viewer's context alone, so it may go on through an outage. */
  servesFrozen?: boolean;
  handle(request: GuardedRequest): Response | Promise<Response>;
}

/** It is answered here, whichever clusters are away. */
export interface FleetRoute extends RouteTraits {
  handleForFleet(request: FleetRequest): Response | Promise<Response>;
}

export type Route = ClusterRoute | FleetRoute;

interface GuardOptions {
  routes: readonly Route[];
  fleet: Fleet;
  limits: Limits;
  readOnly: boolean;
  stopping: AbortSignal;
}

/** An action whose body names a cluster must not land on the first one for want of a query. */
function clusterNamedIn({ query, body }: Given): string | undefined {
  const names = new Set([...query.getAll("cluster"), textAt(body, "cluster")].filter(Boolean));
  if (names.size > 1) throw new BadInput("The request names more than one cluster.");
  query.delete("cluster");
  if (isFields(body)) Reflect.deleteProperty(body, "cluster");
  return [...names][0];
}

async function dispatch(route: Route, path: string, request: FleetRequest): Promise<Response> {
  if ("handleForFleet" in route) return route.handleForFleet(request);
  const { fleet, visitor, query, body } = request;
  const cluster = fleet.named(request.cluster);
  if (cluster instanceof Member) {
    if (route.writes && visitor.readOnly) throw new ReadOnly();
    return cluster.forward(visitor, { ...request, path, isStream: route.events ?? false });
  }
  if (!(cluster instanceof WatchedCluster)) return cluster.ask();
  if (route.pathParam) query.set(route.pathParam, path.slice(route.path.length + 1));
  const admitted = await cluster.admit(visitor, request, route.servesFrozen ?? false);
  return loggingAs(fleet.nameToShow(cluster), () => route.handle({ ...admitted, query, body }));
}

/** The one way into the API. The order of its checks is the order of these lines. */
export function guard({ routes, fleet, limits, readOnly, stopping }: GuardOptions): ApiHandler {
  const lifetimes = new Lifetimes(stopping, LONGEST_REPLY);

  async function answer(
    request: Request,
    route: Route | undefined,
    path: string,
    lifetime: Lifetime,
  ): Promise<Response> {
    const identity = await fleet.identify(request.headers);
    limits.admitRequest(identity, "api");
    if (!route) throw new NotFound("The API has no such route.");
    if (route.method !== request.method) throw new WrongMethod([route.method]);
    const isPost = route.method === "POST";
    if (isPost) refuseCrossSite(request.headers);
    const body = isPost ? await jsonBodyOf(request, route.maxBodyBytes ?? DEFAULT_BODY_LIMIT) : undefined;
    if (stopping.aborted) throw new SluiceError(503, "stopping", "This replica is stopping. Try again.");

    const { signal } = lifetime;
    const query = new URL(request.url).searchParams;
    const at = query.get("at") ?? undefined;
    query.delete("at");
    const cluster = clusterNamedIn({ query, body });
    const visitor = {
      identity,
      headers: request.headers,
      readOnly: readOnly || request.headers.has(HUB_HEADERS.readOnly),
    };
    const response = await dispatch(route, path, { fleet, visitor, cluster, at, query, body, signal });
    if (route.events && !isPost) limits.admitStream(identity, signal);
    const headers = new Headers(response.headers);
    if (!headers.get("cache-control")?.includes("no-store")) headers.set("Cache-Control", "no-store");
    return new Response(lifetime.endsWith(response.body), { status: response.status, headers });
  }

  return async (request, path) => {
    const started = performance.now();
    const found = routes.find((route) => route.path === (route.pathParam ? path.split("/", 1)[0] : path));
    const lifetime = lifetimes.begin(request.signal);
    const response = await answer(request, found, path, lifetime).catch((error: unknown) => {
      lifetime.end();
      const { body, ...init } = refusalFor(error);
      return Response.json(body, init);
    });
    // Only a route's own name is recorded: the rest of an address names objects, or is the caller's invention.
    const route = found?.path ?? "unknown";
    const seconds = (performance.now() - started) / SECOND;
    countRequest(route, response.status, seconds);
    log.debug({ method: request.method, route, status: response.status, seconds }, "request");
    return response;
  };
}
