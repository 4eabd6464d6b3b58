// How a cluster of the fleet is named and judged, wherever it appears.
import { clsx } from "clsx";
import { History, Loader, Lock, type LucideIcon, Radio, Server, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import type { ClusterRow } from "@/lib/api/fleet/clusters";
import type { ClusterState, Standing } from "@/lib/api/fleet/standing";
import { count, figure } from "@/lib/base/words";
import { Badge } from "./badge";
import type { Tone } from "./tone";
import { withLocalTimes } from "./local-time";

const LONGEST_WHOLE = 24;
/** A last part, as in an EKS name; else some last words, as in a GKE name; else some last letters. */
const TELLING_END = /(?<=[/:])[^/:]{1,24}$|(?<=[-_.@])[^/:]{1,16}$|.{12}$/u;

/** On one line. Long names tend to begin alike, so one that does not fit loses its middle and keeps its end. */
export function ClusterName({ name, className }: { name: string; className?: string }): ReactNode {
  const cut = name.length > LONGEST_WHOLE ? Math.max(0, name.search(TELLING_END)) : name.length;
  return (
    <span title={name} className={clsx("inline-flex max-w-full min-w-0", className)}>
      <span className="truncate">{name.slice(0, cut)}</span>
      <span className="max-w-full shrink-0 truncate">{name.slice(cut)}</span>
    </span>
  );
}

export function ClusterChip({ name, className }: { name: string; className?: string }): ReactNode {
  return (
    <span
      className={clsx(
        "inline-flex h-5 max-w-56 min-w-0 items-center gap-1 rounded-full border border-line-strong bg-surface px-1.5 text-xs font-medium text-ink",
        className,
      )}
    >
      <Server aria-hidden className="size-3 shrink-0 text-muted" />
      <ClusterName name={name} />
    </span>
  );
}

export function ClusterChips({ names, most = 3 }: { names: readonly string[]; most?: number }): ReactNode {
  const shown = names.length > most + 1 ? names.slice(0, most) : names;
  return (
    <span className="flex min-w-0 flex-wrap items-center gap-1">
      {shown.map((name) => (
        <ClusterChip key={name} name={name} />
      ))}
      {shown.length < names.length && (
        <span title={names.slice(most).join(", ")} className="text-xs text-muted">
          and {figure(names.length - most)} more
        </span>
      )}
    </span>
  );
}

/** Ends a section's title, whose capitals must not change a name. */
export function InClusterWords({ name }: { name?: string }): ReactNode {
  return (
    name && (
      <>
        {" "}
        in <span className="tracking-normal wrap-anywhere normal-case">{name}</span>
      </>
    )
  );
}

/** The whole name, for where something is about to be done to the cluster. */
export function ClusterLabel({ name }: { name: string }): ReactNode {
  return (
    <span className="inline-flex items-start gap-1.5 rounded-md bg-accent-tint px-2 py-1 text-sm font-semibold text-accent">
      <Server aria-hidden className="mt-0.75 size-3.5 shrink-0" />
      <span className="min-w-0 wrap-anywhere">{name}</span>
    </span>
  );
}

export const CLUSTER_LOOKS: Record<ClusterState, { children: string; tone: Tone; icon?: LucideIcon }> = {
  unreachable: { children: "Unreachable", tone: "critical", icon: Unplug },
  forbidden: { children: "Forbidden", tone: "unknown", icon: Lock },
  stale: { children: "Stale", tone: "warning" },
  syncing: { children: "Syncing", tone: "info", icon: Loader },
  live: { children: "Live", tone: "neutral", icon: Radio },
};

/** Why a cluster was not read, for the screen. It may name moments, such as one that was not recorded. */
export const problemOf = ({ problem }: Standing): string | undefined => problem && withLocalTimes(problem);

/** Whether what is said of a cluster is whole and current. */
export function ClusterStateBadge({ standing }: { standing: Standing }): ReactNode {
  const { state, partial, isUnrecorded, isRewound } = standing;
  const problem = problemOf(standing);
  if (isUnrecorded)
    return (
      <Badge tone="unknown" icon={History} title={problem}>
        Not recorded
      </Badge>
    );
  if (state !== "live") return <Badge {...CLUSTER_LOOKS[state]} title={problem} />;
  if (problem ?? partial)
    return (
      <Badge tone="unknown" title={problem ?? partial}>
        {problem ? "Not all read" : "In part"}
      </Badge>
    );
  if (isRewound)
    return (
      <Badge tone="neutral" icon={History} quiet>
        Recorded
      </Badge>
    );
  return <Badge {...CLUSTER_LOOKS.live} quiet />;
}

/** Its alarms. Having none is said only of a cluster that could be read, and is green only if all of it could. */
export function ClusterAlarms({ cluster: { counts, problem, partial } }: { cluster: ClusterRow }): ReactNode {
  if (!counts) return null;
  if (counts.critical + counts.warning === 0)
    return (
      !problem && (
        <Badge quiet tone={partial ? "neutral" : "ok"}>
          {partial ? "None found" : "Nothing stuck"}
        </Badge>
      )
    );
  return (
    <span className="inline-flex flex-wrap gap-1">
      {counts.critical > 0 && <Badge tone="critical">{figure(counts.critical)} critical</Badge>}
      {counts.warning > 0 && <Badge tone="warning">{count(counts.warning, "warning")}</Badge>}
    </span>
  );
}
