import { usePathname, useSearchParams } from "next/navigation";
import { useEffect } from "react";
import { parseAddress } from "@/lib/api/address";
import { isEqual } from "@/lib/base/fields";

let leaving: { from: string; to: string } | undefined;

/** Call it as a link is followed. The address changes only once the server has sent the next page. */
export function noteLeaving(to: string): void {
  leaving = { from: location.href, to };
  addEventListener("popstate", () => (leaving = undefined), { once: true });
}

function write(params: Record<string, string | null>): void {
  const query = new URLSearchParams(location.search);
  const changes = Object.entries(params).filter(([name, value]) => query.get(name) !== value);
  if (changes.length === 0) return;
  for (const [name, value] of changes)
    if (value === null) query.delete(name);
    else query.set(name, value);
  history.replaceState(null, "", `?${query.toString().replaceAll("%2F", "/").replaceAll("%3A", ":")}`);
}

/**
 * Puts into the address what the page has chosen unasked; null takes a parameter out. Any change of the address
 * cancels a link that is being followed, so nothing is written meanwhile. `nuqs` would write a moment later, too late
 * to know that.
 */
export function useSettleAddress(params: Record<string, string | null> | undefined): void {
  const here = `${usePathname()}?${useSearchParams().toString()}`;
  useEffect(() => {
    if (leaving?.from !== location.href || isEqual(parseAddress(leaving.to), parseAddress(here)))
      leaving = undefined;
    // The router hears of such changes only after its own first effect, which follows this one. An entry that is
    // written before that loses the router's state, and Back to it then leaves the other page on screen.
    if (params && !leaving) queueMicrotask(() => write(params));
  });
}
