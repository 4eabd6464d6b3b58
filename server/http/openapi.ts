import { type Deployment, OPENAPI_PATH, openApiFor } from "@/lib/api/openapi";
import type { Route } from "./guard";

export function openApiRoute(deployment: Deployment): Route {
  let text: string | undefined;
  return {
    method: "GET",
    path: OPENAPI_PATH,
    handleForFleet: () =>
      new Response((text ??= JSON.stringify(openApiFor(deployment))), {
        headers: { "Content-Type": "application/json" },
      }),
  };
}
