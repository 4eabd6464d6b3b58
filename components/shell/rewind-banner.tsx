"use client";

import { CalendarClock, ChevronLeft, ChevronRight, Download, History } from "lucide-react";
import { type ReactNode, useEffect, useState, useSyncExternalStore } from "react";
import { usePresent } from "@/components/live/clock";
import { useSession, useSummary } from "@/components/live/hooks";
import { useLive } from "@/components/live/provider";
import { useRewind } from "@/components/live/rewind";
import { Button, IconButton } from "@/components/ui/button";
import { formatLength, localMoment } from "@/components/ui/local-time";
import { MomentDialog } from "@/components/ui/moment-dialog";
import { formatTime, MINUTE, parseTime } from "@/lib/base/time";
import { parseAge } from "@/lib/history/moment";
import { Banner } from "./banner";
import { useSnapshotDownload } from "./use-download";

const STEP = 5 * MINUTE;
const STEPS = [
  { by: -STEP, icon: ChevronLeft, label: "5 minutes earlier" },
  { by: STEP, icon: ChevronRight, label: "5 minutes later" },
];

// Another moment mounts the whole page again. The button that led there takes the focus back, to be pressed again.
const lastStep: { by?: number; to?: number } = {};
const rememberStep = (by: number, to: number): void => void Object.assign(lastStep, { by, to });

const never = () => (): void => undefined;

function useIsBrowser(): boolean {
  return useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
}

export function RewindBanner({ at }: { at: string }): ReactNode {
  const rewind = useRewind();
  const present = usePresent();
  const [isChoosing, setChoosing] = useState(false);
  const { download, progress } = useSnapshotDownload();
  const rewound = useSummary()?.source.rewound;
  const { isFleetWide } = useLive();
  const hasClock = useSession() !== undefined;
  const age = parseAge(at);
  const isRelative = age !== undefined;
  // No one cluster says which moment a page about the fleet shows.
  const asked =
    isFleetWide && isRelative && hasClock
      ? present - age
      : parseTime(rewound?.at ?? (isRelative ? undefined : at));
  const time = useIsBrowser() ? asked : undefined;

  // `at=2h` would be another moment with every request, and for every colleague.
  useEffect(() => {
    if (isRelative && asked !== undefined) rewind(asked, "replace");
  }, [isRelative, asked, rewind]);

  const step = (by: number): void => {
    if (time === undefined) return;
    rememberStep(by, time + by);
    rewind(time + by < present ? time + by : null);
  };
  const controls = (
    <div role="group" aria-label="Rewind" className="ml-auto flex items-center gap-1">
      {STEPS.map(({ by, icon, label }) => (
        <IconButton
          key={by}
          icon={icon}
          label={label}
          autoFocus={lastStep.by === by && lastStep.to === time}
          onClick={() => step(by)}
        />
      ))}
      <IconButton icon={CalendarClock} label="Change the moment" onClick={() => setChoosing(true)} />
      {!isFleetWide && (
        <IconButton
          icon={Download}
          label="Download a snapshot of this moment"
          disabled={!rewound}
          onClick={download}
        />
      )}
      <Button size="small" variant="primary" onClick={() => rewind(null)} className="ml-1">
        Back to now
      </Button>
    </div>
  );
  return (
    <>
      <Banner tone="info" icon={History} action={controls}>
        {time === undefined ? (
          <b>Rewound.</b>
        ) : (
          <>
            <b>
              {rewound ? "As it was at" : "Rewound to"}{" "}
              <time dateTime={formatTime(time)} title={formatTime(time)}>
                {localMoment(time)}
              </time>
            </b>
            {time <= present && `, ${formatLength(present - time)} ago`}.
          </>
        )}{" "}
        Actions are off in the past.
      </Banner>
      {isChoosing && <MomentDialog initial={time} onPick={rewind} onClose={() => setChoosing(false)} />}
      {progress}
    </>
  );
}
