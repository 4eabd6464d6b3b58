import type { ReactNode } from "react";
import { logsUrl, PodLog } from "@/components/object-page/pod-log";
import { Link } from "@/components/ui/link";
import { InClusterWords } from "@/components/ui/cluster";
import { Section } from "@/components/ui/panel";
import { RefLink } from "@/components/ui/ref";
import type { LogSource } from "@/lib/triage/finding";

const LINES = 30;

/** For a crash or a failed hook, the cause is in the log and in no status. */
export function LogExcerpt({ log, cluster }: { log: LogSource; cluster?: string }): ReactNode {
  const more = (
    <Link href={logsUrl(log)} className="link text-xs">
      Show more of it
    </Link>
  );
  return (
    <Section
      title={
        <>
          Last lines of the log
          <InClusterWords name={cluster} />
        </>
      }
      actions={more}
    >
      <div className="flex flex-col gap-2">
        <p className="flex flex-wrap items-baseline gap-x-2">
          <RefLink to={log.pod} />
          <span className="text-xs text-muted">
            {[log.container && `container ${log.container}`, log.previous && "before its last restart"]
              .filter(Boolean)
              .join(", ")}
          </span>
        </p>
        <PodLog {...log} lines={LINES} className="max-h-64" />
      </div>
    </Section>
  );
}
