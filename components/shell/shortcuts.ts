import { useEffect } from "react";
import { useGo } from "@/components/live/rewind";
import { SECOND } from "@/lib/base/time";
import { useScreens } from "./screens";

const LONGEST_PAUSE = 2 * SECOND;

export const isTyping = ({ target }: KeyboardEvent): boolean =>
  target instanceof Element && target.matches("input, textarea, select");

/** `g` and then a screen's key opens that screen. */
export function useScreenShortcuts(): void {
  const go = useGo();
  const screens = useScreens();
  useEffect(() => {
    let begunAt = -Infinity;
    const onKey = (event: KeyboardEvent): void => {
      if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event)) return;
      const screen = screens.find(({ key }) => key === event.key);
      const isBegun = event.timeStamp - begunAt < LONGEST_PAUSE;
      if (screen && isBegun && !document.querySelector("[role=dialog], [role=menu]")) go(screen.path);
      begunAt = event.key === "g" ? event.timeStamp : -Infinity;
    };
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, [go, screens]);
}
