import { type Deployment, OPENAPI_PATH, openApiFor } from "@/lib/api/openapi";
import manifest from "@/package.json";
import type { Route } from "./guard";

export function openApiRoute(deployment: Omit<Deployment, "version">): Route {
  let text: string | undefined;
  return {
    method: "GET",
    path: OPENAPI_PATH,
    handleForFleet: () =>
      new Response((text ??= JSON.stringify(openApiFor({ ...deployment, version: manifest.version }))), {
        headers: { "Content-Type": "application/json" },
      }),
  };
}
