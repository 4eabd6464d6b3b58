import { startTransition, useEffect, useState } from "react";

/** False until the browser has painted the caller with its content, so that what can wait does not hold that up. */
export function useIsPainted(hasContent = true): boolean {
  const [isPainted, setPainted] = useState(false);
  useEffect(() => {
    if (!hasContent) return;
    const painted = (): void => startTransition(() => setPainted(true));
    // A hidden tab has no frames.
    if (document.hidden) painted();
    else requestAnimationFrame(() => setTimeout(painted));
  }, [hasContent]);
  return isPainted;
}
