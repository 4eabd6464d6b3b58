"use client";

import { clsx } from "clsx";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useFleetSummary } from "@/components/live/fleet";
import { useClusterRefusal, useSummary, useView } from "@/components/live/hooks";
import { FLEET_PATH } from "@/components/live/place";
import { useLive } from "@/components/live/provider";
import { useIsPast } from "@/components/live/rewind";
import { Link } from "@/components/ui/link";
import { Skeleton } from "@/components/ui/states";
import { SluiceError } from "@/lib/base/errors";
import { Banners } from "./banners";
import { ClusterAway } from "./cluster-away";
import { MissingMoment } from "./missing-moment";
import { Navigation } from "./navigation";
import { PaletteButton } from "./palette";
import { useScreenShortcuts } from "./shortcuts";
import { Status } from "./status";
import { Switcher } from "./switcher";
import { ViewerMenu } from "./viewer-menu";

function Wordmark(): ReactNode {
  const hasSwitcher = useLive().fleet.length > 0;
  return (
    <Link
      href="/"
      cluster={null}
      className="mr-3 flex shrink-0 items-center gap-2 rounded text-base font-semibold tracking-tight"
    >
      <svg
        aria-hidden
        viewBox="0 0 24 24"
        className="size-6 rounded-md bg-accent fill-none stroke-on-accent stroke-2"
      >
        <path strokeLinecap="round" d="M7 5v8M17 5v8M7 7h10M7 10h10M5 17.5c2.3-1.8 4.7-1.8 7 0s4.7 1.8 7 0" />
      </svg>
      <span className={clsx(hasSwitcher && "max-sm:sr-only")}>Sluice</span>
    </Link>
  );
}

/** The screen, or why there can be none. */
function Content({ children }: { children: ReactNode }): ReactNode {
  const isPast = useIsPast();
  const { cluster } = useLive();
  const refusal = useClusterRefusal();
  const isFleetScreen = usePathname() === FLEET_PATH;
  // A moment of the past may not exist, so nothing else is asked of it until the summary has come.
  const isAwaited = useSummary() === undefined && isPast;
  const { data: summary, error, refetch } = useView("summary", {}, { live: !isAwaited });
  if (cluster && refusal) return <ClusterAway name={cluster} problem={refusal.message} refusal={refusal} />;
  if (isAwaited && error) return <MissingMoment error={error} retry={() => void refetch()} />;
  if (isAwaited)
    return (
      <div className="p-3 sm:px-5 sm:py-4">
        <Skeleton />
      </div>
    );
  const hasData = summary?.coverage.some(({ state }) => state === "synced" || state === "stale");
  const problem = hasData ? undefined : summary?.source.problem;
  return summary && problem && !isFleetScreen ? (
    <ClusterAway name={summary.source.name} problem={problem} />
  ) : (
    children
  );
}

/** A screen about all clusters, unless none of them recorded the moment that it asks for. */
function FleetContent({ children }: { children: ReactNode }): ReactNode {
  const fleet = useFleetSummary();
  const clusters = fleet?.data?.clusters ?? [];
  const problem = clusters.every(({ isUnrecorded }) => isUnrecorded) && clusters[0]?.problem;
  if (!problem) return children;
  const error = new SluiceError(404, "not-recorded", problem);
  return <MissingMoment error={error} retry={() => void fleet?.refetch()} />;
}

export function Shell({ children }: { children: ReactNode }): ReactNode {
  useScreenShortcuts();
  const { isFleetWide } = useLive();
  return (
    <div className="flex h-dvh flex-col max-lg:pb-13">
      <header className="flex h-12 shrink-0 items-center gap-1 border-b bg-surface px-3 sm:px-5">
        <a
          href="#screen"
          className="sr-only z-50 rounded bg-surface focus:not-sr-only focus:absolute focus:p-2"
        >
          Skip to the content
        </a>
        <Wordmark />
        <Navigation />
        <div className="ml-auto flex min-w-0 items-center gap-1 xl:gap-2">
          <PaletteButton />
          <Switcher />
          <Status />
          <ViewerMenu />
        </div>
      </header>
      <Banners />
      <main id="screen" tabIndex={-1} className="relative min-h-0 flex-1 overflow-y-auto outline-none">
        {isFleetWide ? <FleetContent>{children}</FleetContent> : <Content>{children}</Content>}
      </main>
    </div>
  );
}
