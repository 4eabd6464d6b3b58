import { AlertLedger } from "@/lib/alerts/ledger";
import type { AlertsStatus } from "@/lib/alerts/status";
import { TIMING } from "@/lib/alerts/timing";
import { sameItems } from "@/lib/base/collections";
import type { IncidentTracker } from "@/lib/history/tracker";
import { log } from "@/server/log";
import type { Source } from "@/server/sources/source";
import type { AlertOptions } from "./options";
import { Sender } from "./sender";

const TICKS_PER_RESEND = 20;

interface Host {
  source: Pick<Source, "info" | "now">;
  alerts?: AlertsStatus;
}

/**
 * Sends the tracker's incidents to every Alertmanager, and keeps `host.alerts` current. A stop sends nothing: the
 * alerts fire on until their lease ends, and by then this or another replica has taken them up.
 */
export function sendAlerts(
  host: Host,
  tracker: IncidentTracker,
  options: AlertOptions,
  signal: AbortSignal,
  timing = TIMING,
): void {
  const { source } = host;
  const cluster = source.info.name;
  const ledger = new AlertLedger({ cluster, fromNamespace: options.fromNamespace }, timing);
  const sending = { options, cluster, timing, signal, now: () => source.now() };
  const senders = options.alertmanagers.map((address, index) => new Sender(address, index + 1, sending));
  const tick = (): void => {
    try {
      const alerts = ledger.update(tracker, source.now());
      for (const sender of senders) void sender.offer(alerts);
    } catch (error) {
      log.error({ err: error }, "Alerts could not be worked out");
    }
    const alertmanagers = senders.map(({ status }) => status);
    // A new object makes every view be worked out again.
    if (!sameItems(alertmanagers, host.alerts?.alertmanagers ?? []))
      host.alerts = { browserUrl: options.browserUrl, cluster, alertmanagers };
  };
  tick();
  const ticking = setInterval(tick, timing.resend / TICKS_PER_RESEND).unref();
  signal.addEventListener("abort", () => clearInterval(ticking));
}
