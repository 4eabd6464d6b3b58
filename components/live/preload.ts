import { headers } from "next/headers";
import { preload } from "react-dom";
import { apiUrl } from "./urls";

/** For server components: has the browser ask for views just after its scripts, so they are there when React starts. */
export async function preloadViews(...addresses: string[]): Promise<void> {
  // A page that is already open asks for itself, and may be showing a dropped snapshot.
  if (!(await headers()).get("accept")?.includes("text/html")) return;
  for (const address of addresses)
    preload(apiUrl(address), { as: "fetch", crossOrigin: "anonymous", fetchPriority: "low" });
}
