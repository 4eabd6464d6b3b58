import { useRouter } from "next/navigation";
import { useQueryState } from "nuqs";
import { useCallback } from "react";
import { formatTime } from "@/lib/base/time";
import { useSummary } from "./hooks";
import { FLEET_PATH, placed, spansFleet } from "./place";
import { useLive } from "./provider";
import { noteLeaving } from "./settle-address";

/** Shows this page as it was at a time, or with null as it is now. */
export function useRewind(): (time: number | null, history?: "push" | "replace") => void {
  const [, setAt] = useQueryState("at");
  return useCallback(
    (time, history = "push") => void setAt(time === null ? null : formatTime(time), { history }),
    [setAt],
  );
}

/** Where a link leads, if not to the cluster and moment on screen. */
export interface Elsewhere {
  /** Null for all clusters. */
  cluster?: string | null;
  /** Null for now. */
  at?: string | null;
}

/** Gives a page's address the cluster and the moment on screen. */
export function usePlaced(): (url: string, to?: Elsewhere) => string {
  const { at: shownAt, cluster: shown, nearest } = useLive();
  return useCallback(
    (url, { cluster = spansFleet(url) ? shown : nearest, at = shownAt } = {}) =>
      placed(url, {
        cluster: url.startsWith(FLEET_PATH) ? undefined : (cluster ?? undefined),
        at: at ?? undefined,
      }),
    [shownAt, shown, nearest],
  );
}

/** Opens a page in the cluster and at the moment on screen, as `Link` does. */
export function useGo(): (url: string, history?: "push" | "replace", to?: Elsewhere) => void {
  const router = useRouter();
  const place = usePlaced();
  return useCallback(
    (url, history = "push", to) => {
      noteLeaving(place(url, to));
      router[history](place(url, to));
    },
    [router, place],
  );
}

/** Whether there is a past to ask about. A snapshot has none. In a fleet, each cluster says so for itself. */
export function useHasHistory(): boolean {
  const { isFleetWide } = useLive();
  return (useSummary()?.source.history?.state ?? "off") !== "off" || isFleetWide;
}

export function useIsPast(): boolean {
  return useLive().at !== undefined;
}
