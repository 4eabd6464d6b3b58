import { addressOf } from "@/lib/views/address";
import type { ParamsOf } from "@/lib/views/registry";
import { withBasePath } from "./urls";

/** The inbox without filters. */
export const INBOX = { cap: 0, checked: "if-calm", offset: 0, limit: 100 } satisfies ParamsOf<"findings">;

function screenView({ pathname, search }: Location): string | undefined {
  const isAt = (path: string): boolean => pathname.replace(/\/$/, "") === withBasePath(path);
  if (isAt("/layers")) return "layers/graph";
  const isFiltered = [...new URLSearchParams(search).keys()].some((name) => name !== "finding");
  return isAt("") && !isFiltered ? addressOf("findings", INBOX) : undefined;
}

/** What a page is sure to ask for once React has taken it over. */
export function firstViewsOf(location: Location): string[] {
  return [screenView(location), "summary", "session"].filter((address) => address !== undefined);
}
