"use client";

import { clsx } from "clsx";
import { Camera, History, Loader, Radio, Unplug } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { useFleetSummary } from "@/components/live/fleet";
import { useClusterRefusal, useLink, useSummary } from "@/components/live/hooks";
import { FLEET_PATH } from "@/components/live/place";
import { useLive } from "@/components/live/provider";
import { useIsPast } from "@/components/live/rewind";
import type { Link as Connection } from "@/components/live/stream";
import { Badge } from "@/components/ui/badge";
import { CoverageList } from "@/components/ui/coverage";
import { Dialog } from "@/components/ui/dialog";
import { Link } from "@/components/ui/link";
import { Section } from "@/components/ui/panel";
import type { ClusterStanding } from "@/lib/api/fleet/gather";
import type { ReplyOf } from "@/lib/api/registry";
import { lookOfRefusal } from "./cluster-away";

const PAST = { tone: "info", icon: History, children: "Past" } as const;
const LIVE = { tone: "ok", icon: Radio, children: "Live" } as const;

function lookOf(
  link: Connection,
  summary: ReplyOf<"summary"> | undefined,
  isPast: boolean,
): ComponentProps<typeof Badge> {
  const has = (wanted: string): boolean => summary?.coverage.some(({ state }) => state === wanted) ?? false;
  if (link.state === "signed-out") return { tone: "warning", icon: Unplug, children: "Signed out" };
  if (link.state === "lost") return { tone: "warning", icon: Unplug, children: "Offline" };
  if (isPast) return PAST;
  if (summary?.source.mode === "snapshot") return { tone: "info", icon: Camera, children: "Snapshot" };
  if (has("stale")) return { tone: "warning", children: "Stale" };
  if (summary?.source.problem) return { tone: "critical", icon: Unplug, children: "Unreachable" };
  if (!summary || link.state === "connecting")
    return { tone: "neutral", icon: Loader, children: "Connecting" };
  if (has("syncing")) return { tone: "info", icon: Loader, children: "Syncing" };
  return LIVE;
}

function lookOfFleet(clusters: readonly ClusterStanding[], isPast: boolean): ComponentProps<typeof Badge> {
  const read = clusters.filter(({ problem }) => !problem).length;
  if (read < clusters.length) return { tone: "warning", children: `${read} of ${clusters.length} read` };
  return isPast ? PAST : LIVE;
}

const FRAME = "flex h-8 items-center gap-2 rounded-md px-1.5 hover:bg-sunken";

/** Which cluster this is and whether the data is current. It opens the full account of what was read. */
export function Status(): ReactNode {
  const [open, setOpen] = useState(false);
  const summary = useSummary();
  const link = useLink();
  const isPast = useIsPast();
  const { fleet, isFleetWide } = useLive();
  const clusters = useFleetSummary()?.data?.clusters;
  const refusal = useClusterRefusal();
  const look = refusal
    ? lookOfRefusal(refusal)
    : clusters && link.state === "live"
      ? lookOfFleet(clusters, isPast)
      : lookOf(link, summary, isPast);
  const notices = summary?.source.notices ?? [];
  const badge = (
    <span role="status" className="flex">
      <Badge {...look} />
    </span>
  );
  if (isFleetWide || refusal)
    return (
      <Link href={FLEET_PATH} title="Each cluster's state" className={FRAME}>
        {badge}
      </Link>
    );
  return (
    <>
      <button
        type="button"
        title="What Sluice has read"
        onClick={() => setOpen(true)}
        className={clsx(FRAME, fleet.length === 0 && "min-w-0")}
      >
        {fleet.length === 0 && <span className="max-w-48 truncate font-medium">{summary?.source.name}</span>}
        {badge}
      </button>
      {open && summary && (
        <Dialog title={`What Sluice has read from ${summary.source.name}`} onClose={() => setOpen(false)}>
          <CoverageList coverage={summary.coverage} />
          {notices.length > 0 && (
            <Section title="Left out">
              <ul className="font-mono text-xs leading-5 wrap-anywhere">
                {notices.map((notice, index) => (
                  <li key={index}>{notice}</li>
                ))}
              </ul>
            </Section>
          )}
        </Dialog>
      )}
    </>
  );
}
