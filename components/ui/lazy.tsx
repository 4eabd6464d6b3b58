import { type ComponentType, type ReactNode, useEffect, useState } from "react";
import { ErrorState } from "./states";

const AFTER_FIRST_VIEW = 1000;
const NOT_LOADED = new Error("This part of the page could not be loaded. Sluice may have been upgraded.");

function afterFirstView(work: () => void): void {
  if (typeof window === "undefined") return;
  // Safari does not say when it is idle.
  const whenIdle = (): unknown =>
    "requestIdleCallback" in window ? requestIdleCallback(work, { timeout: AFTER_FIRST_VIEW }) : work();
  setTimeout(whenIdle, AFTER_FIRST_VIEW);
}

/**
 * A part that the first view does without. It is fetched soon after in any case, so it opens at once, and in an
 * outage too. `lazy` would first show a fallback, which React keeps for 300 ms.
 */
export function later<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  Meanwhile?: ComponentType<Props>,
): (props: Props) => ReactNode {
  let loaded: { Part: ComponentType<Props> } | undefined;
  const fetchPart = (): Promise<typeof loaded | "failed"> =>
    load().then(
      (Part) => (loaded = { Part }),
      () => "failed",
    );
  afterFirstView(() => void fetchPart());

  return function Later(props) {
    const [state, setState] = useState<typeof loaded | "failed">(loaded);
    useEffect(() => {
      if (!state) void fetchPart().then(setState);
    }, [state]);
    if (state === "failed") return <ErrorState error={NOT_LOADED} retry={() => location.reload()} />;
    return state ? <state.Part {...props} /> : Meanwhile && <Meanwhile {...props} />;
  };
}
