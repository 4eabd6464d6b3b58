import { preload } from "react-dom";
import { apiUrl } from "./urls";

/** Has the browser ask for a view just after the page's scripts, so that the answer is there when React starts. */
export function preloadView(address: string): void {
  preload(apiUrl(address), { as: "fetch", crossOrigin: "anonymous", fetchPriority: "low" });
}
