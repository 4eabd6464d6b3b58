"use client";

import { History } from "lucide-react";
import type { ReactNode } from "react";
import { codeOf } from "@/components/live/request";
import { useRewind } from "@/components/live/rewind";
import { Button, buttonClass } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { localMoment, TIMES_IN_TEXT, withLocalTimes } from "@/components/ui/local-time";
import { Empty } from "@/components/ui/states";

/** In place of any screen, when the moment in the address cannot be shown. */
export function MissingMoment({ error, retry }: { error: Error; retry: () => void }): ReactNode {
  const rewind = useRewind();
  const code = codeOf(error);
  const isUnrecorded = code === "not-recorded";
  // After the moment that was asked for, the message names the nearest that were recorded.
  const nearest = isUnrecorded ? (error.message.match(TIMES_IN_TEXT) ?? []).slice(1).map(Date.parse) : [];
  const actions = (
    <div className="flex flex-wrap justify-center gap-2">
      {nearest.map((time) => (
        <Button key={time} onClick={() => rewind(time)}>
          Go to {localMoment(time)}
        </Button>
      ))}
      {!isUnrecorded && code !== "history-off" && <Button onClick={retry}>Try again</Button>}
      <Link href="/timeline" at={null} className={buttonClass()}>
        Open the timeline
      </Link>
    </div>
  );
  return (
    <div role="alert" className="pt-12">
      <h1 className="sr-only">No such moment</h1>
      <Empty
        tone="unknown"
        icon={History}
        title={isUnrecorded ? "This moment was not recorded" : "This moment cannot be shown"}
        action={actions}
      >
        {withLocalTimes(error.message)}
      </Empty>
    </div>
  );
}
