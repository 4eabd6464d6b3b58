import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { type Tone, TONES } from "./tone";

interface CalloutProps {
  tone: Tone;
  title?: ReactNode;
  icon?: LucideIcon;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Callout({
  tone,
  title,
  icon: Icon = TONES[tone].icon,
  actions,
  children,
}: CalloutProps): ReactNode {
  return (
    <div
      className={clsx(
        "flex items-start gap-2.5 rounded-lg border px-3 py-2",
        TONES[tone].tint,
        TONES[tone].border,
      )}
    >
      <Icon aria-hidden className="mt-0.5 size-4 shrink-0" />
      <div className="min-w-0 flex-1 wrap-anywhere">
        {title && <p className="font-semibold">{title}</p>}
        {children && <div className="text-ink">{children}</div>}
      </div>
      {actions}
    </div>
  );
}
