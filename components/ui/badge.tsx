import { clsx } from "clsx";
import { Ban, CirclePause, Hourglass, Loader, type LucideIcon, Minus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { FluxState } from "@/lib/flux/state";
import type { Severity } from "@/lib/triage/finding";
import { type Tone, TONES } from "./tone";

interface BadgeProps {
  tone?: Tone;
  /** The tone's own by default; null for a plain tag. */
  icon?: LucideIcon | null;
  /** Without the tint, for the many rows that are fine. */
  quiet?: boolean;
  title?: string;
  className?: string;
  children: ReactNode;
}

/** A status as shape, word and colour together. */
export function Badge({ tone = "neutral", icon, quiet, title, className, children }: BadgeProps): ReactNode {
  const Icon = icon === undefined ? TONES[tone].icon : icon;
  return (
    <span
      title={title}
      className={clsx(
        "inline-flex h-5 shrink-0 items-center gap-1 rounded align-middle text-xs font-medium whitespace-nowrap",
        quiet ? TONES[tone].text : ["px-1.5", TONES[tone].tint],
        className,
      )}
    >
      {Icon && <Icon aria-hidden className="size-3.5 shrink-0" />}
      {children}
    </span>
  );
}

const SEVERITY_WORDS: Record<Severity, string> = { critical: "Critical", warning: "Warning", info: "Info" };

export function SeverityBadge({ severity }: { severity: Severity }): ReactNode {
  return <Badge tone={severity}>{SEVERITY_WORDS[severity]}</Badge>;
}

export const STATE_LOOKS: Record<FluxState, { word: string; tone: Tone; icon: LucideIcon }> = {
  stalled: { word: "Stalled", tone: "critical", icon: Ban },
  failed: { word: "Failed", tone: "critical", icon: TONES.critical.icon },
  waiting: { word: "Waiting", tone: "warning", icon: Hourglass },
  deleting: { word: "Deleting", tone: "warning", icon: Trash2 },
  suspended: { word: "Suspended", tone: "warning", icon: CirclePause },
  progressing: { word: "Progressing", tone: "info", icon: Loader },
  unknown: { word: "No status", tone: "unknown", icon: TONES.unknown.icon },
  ready: { word: "Ready", tone: "ok", icon: TONES.ok.icon },
  static: { word: "Static", tone: "neutral", icon: Minus },
};

export function StateBadge({ state }: { state: FluxState }): ReactNode {
  const { word, tone, icon } = STATE_LOOKS[state];
  return (
    <Badge tone={tone} icon={icon} quiet={state === "ready" || state === "static"}>
      {word}
    </Badge>
  );
}
