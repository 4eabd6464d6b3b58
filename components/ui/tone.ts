import {
  CircleCheck,
  CircleDashed,
  CircleHelp,
  Info,
  type LucideIcon,
  OctagonX,
  TriangleAlert,
} from "lucide-react";

/** What a colour means. Every severity is also a tone. */
export type Tone = "critical" | "warning" | "info" | "ok" | "neutral" | "unknown";

interface Look {
  icon: LucideIcon;
  text: string;
  /** Background and text. */
  tint: string;
  border: string;
}

export const TONES: Record<Tone, Look> = {
  critical: {
    icon: OctagonX,
    text: "text-critical",
    tint: "bg-critical-tint text-critical",
    border: "border-critical/35",
  },
  warning: {
    icon: TriangleAlert,
    text: "text-warning",
    tint: "bg-warning-tint text-warning",
    border: "border-warning/35",
  },
  info: { icon: Info, text: "text-info", tint: "bg-info-tint text-info", border: "border-info/35" },
  ok: { icon: CircleCheck, text: "text-ok", tint: "bg-ok-tint text-ok", border: "border-ok/35" },
  neutral: { icon: CircleDashed, text: "text-muted", tint: "bg-sunken text-muted", border: "border-line" },
  unknown: {
    icon: CircleHelp,
    text: "text-muted",
    tint: "bg-sunken text-muted",
    border: "border-dashed border-line-strong",
  },
};
