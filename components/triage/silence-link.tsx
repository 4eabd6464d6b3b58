import { BellOff } from "lucide-react";
import type { ReactNode } from "react";
import { useSummary } from "@/components/live/hooks";
import { buttonClass } from "@/components/ui/button";
import { silenceUrl } from "@/lib/alerts/silence";
import type { Finding } from "@/lib/triage/finding";

export function SilenceLink({ finding }: { finding: Finding }): ReactNode {
  const source = useSummary()?.source;
  const href =
    source?.alerts && silenceUrl(source.alerts.browserUrl, source.alerts.cluster ?? source.name, finding);
  if (!href) return null;
  return (
    <a
      href={href}
      target="_blank"
      rel="noreferrer"
      title="Silence this alert in Alertmanager"
      className={buttonClass({ size: "small" })}
    >
      <BellOff aria-hidden /> Silence
    </a>
  );
}
