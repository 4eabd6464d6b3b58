import { usePathname } from "next/navigation";
import { type RefObject, useEffect, useRef } from "react";
import { carriedOver } from "@/components/live/place";
import { useLive } from "@/components/live/provider";
import { useGo } from "@/components/live/rewind";

export const ALL = "All clusters";

// Another cluster mounts the whole page again. The switcher then takes the focus, and so says where this is.
const switching = { isUnderWay: false };
const setSwitching = (isUnderWay: boolean): void => void Object.assign(switching, { isUnderWay });

/** Opens this screen with its filters in another cluster, or with undefined in all. */
export function useSwitchCluster(): (cluster: string | undefined) => void {
  const { cluster: shown } = useLive();
  const path = usePathname();
  const go = useGo();
  return (cluster) => {
    if (cluster === shown) return;
    setSwitching(true);
    go(carriedOver(path, new URLSearchParams(location.search), cluster), "push", {
      cluster: cluster ?? null,
    });
  };
}

export function useFocusAfterSwitch(): RefObject<HTMLButtonElement | null> {
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (switching.isUnderWay) button.current?.focus();
    setSwitching(false);
  }, []);
  return button;
}
