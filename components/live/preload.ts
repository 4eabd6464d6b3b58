import { headers } from "next/headers";
import { preload } from "react-dom";
import { clusterNamedIn } from "./place";
import { apiUrl } from "./urls";

/** For server components: has the browser ask for views just after its scripts, so they are there when React starts. */
export async function preloadViews(...addresses: string[]): Promise<void> {
  const request = await headers();
  // A page that is already open asks for itself, and may be showing a dropped snapshot.
  if (!request.get("accept")?.includes("text/html")) return;
  const query = new URLSearchParams(request.get("x-query") ?? "");
  const names = globalThis.sluiceClusters ?? [];
  const place = { cluster: clusterNamedIn(query, names), at: query.get("at") || undefined };
  // Such a page shows the whole fleet, which has none of these views.
  if (names.length > 1 && !place.cluster) return;
  for (const address of addresses)
    preload(apiUrl(address, place), { as: "fetch", crossOrigin: "anonymous", fetchPriority: "low" });
}
