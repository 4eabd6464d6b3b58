import { clsx } from "clsx";
import type { ReactNode } from "react";

interface PageProps {
  title: ReactNode;
  /** One line beside the title: the answer, not a description of the screen. */
  lead?: ReactNode;
  actions?: ReactNode;
  /** Takes exactly the window's height, for a graph or a virtual list. Give that child `min-h-0 flex-1`. */
  fill?: boolean;
  children: ReactNode;
}

export function Page({ title, lead, actions, fill, children }: PageProps): ReactNode {
  return (
    <div
      className={clsx(
        "mx-auto flex w-full flex-col gap-3 p-3 sm:px-5 sm:py-4",
        fill ? "h-full min-h-128" : "max-w-360",
      )}
    >
      <header className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <div className="flex min-w-0 flex-wrap items-baseline gap-x-3">
          <h1 className="min-w-0 text-lg font-semibold tracking-tight wrap-anywhere">{title}</h1>
          {lead && <div className="text-muted">{lead}</div>}
        </div>
        {actions && <div className="flex max-w-full flex-wrap items-center gap-2 sm:ml-auto">{actions}</div>}
      </header>
      {children}
    </div>
  );
}
