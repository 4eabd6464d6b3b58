"use client";

import { clsx } from "clsx";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useFleetSummary } from "@/components/live/fleet";
import { useSummary } from "@/components/live/hooks";
import { spansFleet } from "@/components/live/place";
import { useLive } from "@/components/live/provider";
import { Link } from "@/components/ui/link";
import { TONES } from "@/components/ui/tone";
import { alarmTally, type Tally } from "@/lib/api/alarm-tally";
import type { Summary } from "@/lib/api/shell/summary";
import { useScreens } from "./screens";

function Count({ tally: { count, tone, label } }: { tally: Tally }): ReactNode {
  return (
    <span
      title={label}
      className={clsx(
        "min-w-4.5 rounded-full px-1.25 text-center text-2xs leading-4.5 font-semibold tabular-nums max-lg:absolute max-lg:top-0.5 max-lg:left-1/2 max-lg:ml-2.5",
        TONES[tone].tint,
      )}
    >
      <span aria-hidden>{count > 999 ? `${Math.floor(count / 1000)}k` : count}</span>
      <span className="sr-only">{label}</span>
    </span>
  );
}

/** In the header on a laptop; along the bottom, under the thumb, on a phone. */
export function Navigation(): ReactNode {
  const current = usePathname();
  const screens = useScreens();
  const { isFleetWide, nearest } = useLive();
  const fleetCounts = useFleetSummary()?.data?.counts;
  // The other screens show one cluster, whose figures would read as the fleet's.
  const tallies: Partial<Summary["tallies"]> = useSummary()?.tallies ?? {
    triage: fleetCounts && alarmTally(fleetCounts, "root cause"),
  };
  return (
    <nav
      aria-label="Screens"
      className="flex gap-0.5 max-lg:fixed max-lg:inset-x-0 max-lg:bottom-0 max-lg:z-30 max-lg:h-13 max-lg:border-t max-lg:bg-surface"
    >
      {screens.map(({ path, name, icon: Icon, tally: key }) => {
        const tally = key && tallies[key];
        return (
          <Link
            key={path}
            href={path}
            title={isFleetWide && !spansFleet(path) ? `${name} of ${nearest}` : undefined}
            aria-current={
              path === current || (path === "/objects" && current === "/object") ? "page" : undefined
            }
            className="relative flex items-center font-medium text-muted hover:text-ink max-lg:flex-1 max-lg:flex-col max-lg:justify-center max-lg:gap-0.5 max-lg:text-2xs max-lg:aria-[current]:text-accent lg:h-8 lg:gap-1.5 lg:rounded-md lg:px-2.5 lg:aria-[current]:bg-sunken lg:aria-[current]:text-ink"
          >
            <Icon aria-hidden className={clsx("size-4.5 lg:size-3.5", nearest && "lg:max-xl:hidden")} />
            {name}
            {tally && tally.count > 0 && <Count tally={tally} />}
          </Link>
        );
      })}
    </nav>
  );
}
