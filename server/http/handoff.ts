// Next.js bundles its own copy of every module, so the running server's guard reaches it through `globalThis`.
import type { OperationName } from "@/lib/api/registry";
import { textsAt } from "@/lib/base/fields";

export type ApiHandler = (request: Request, path: string) => Promise<Response>;
type RouteHandler = (request: Request, route: { params: Promise<unknown> }) => Promise<Response>;

declare global {
  var sluiceApi: ApiHandler | undefined;
  /** The names of the clusters, the default one first. */
  var sluiceClusters: readonly string[] | undefined;
}

/** What a route file exports. Every method goes to the guard, so that a wrong one gets the API's own error. */
export function guardedRoute(
  name?: OperationName,
): Record<"GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "OPTIONS", RouteHandler> {
  const handle: RouteHandler = async (request, { params }) => {
    if (!globalThis.sluiceApi) throw new Error("The pages were started without Sluice. Run `sluice serve`.");
    return globalThis.sluiceApi(
      request,
      [...(name ? [name] : []), ...textsAt(await params, "path")].join("/"),
    );
  };
  return { GET: handle, POST: handle, PUT: handle, PATCH: handle, DELETE: handle, OPTIONS: handle };
}
