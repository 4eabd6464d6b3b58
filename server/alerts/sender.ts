import type { Alert } from "@/lib/alerts/ledger";
import { Outbox } from "@/lib/alerts/outbox";
import { postable } from "@/lib/alerts/postable";
import type { AlertmanagerStatus } from "@/lib/alerts/status";
import type { Timing } from "@/lib/alerts/timing";
import { log } from "@/server/log";
import { countDelivery } from "@/server/metrics/counters";
import { AlertmanagerClient, DeliveryFailure } from "./client";
import type { Address, AlertOptions } from "./options";

// As Prometheus does. It keeps a request below the limit of a proxy.
const BATCH = 64;
const RETRIES_PER_RESEND = 4;

export interface Sending {
  options: AlertOptions;
  cluster: string;
  timing: Timing;
  now: () => number;
  signal: AbortSignal;
}

/** Keeps one Alertmanager up to date. Each has its own, so that none waits for another. */
export class Sender {
  status: AlertmanagerStatus;
  private readonly client: AlertmanagerClient;
  private readonly outbox: Outbox;
  private isBusy = false;
  private resendAt = -Infinity;

  /** `position` stands for it in the metrics, which anyone may read. */
  constructor(
    address: Address,
    private readonly position: number,
    private readonly sending: Sending,
  ) {
    this.status = { url: address.url, state: "starting" };
    this.client = new AlertmanagerClient(address, sending.options.tokenFile);
    this.outbox = new Outbox(sending.timing);
  }

  /** It never throws, and does nothing while an earlier call is under way. */
  async offer(alerts: readonly Alert[]): Promise<void> {
    const { timing, signal } = this.sending;
    const started = performance.now();
    const isResend = started >= this.resendAt;
    if (this.isBusy || (this.status.state === "failing" && !isResend)) return;
    this.isBusy = true;
    try {
      await this.send(alerts, isResend);
      if (isResend) this.resendAt = started + timing.resend;
      this.report();
    } catch (error) {
      this.resendAt = performance.now() + timing.resend / RETRIES_PER_RESEND;
      if (signal.aborted) return;
      this.report(
        error instanceof DeliveryFailure ? error : new DeliveryFailure("Sending failed.", String(error)),
      );
    } finally {
      this.isBusy = false;
    }
  }

  private async send(alerts: readonly Alert[], isResend: boolean): Promise<void> {
    const { outbox, sending } = this;
    const due = outbox.due(alerts, isResend, sending.now());
    // An empty list shows a wrong address or password before the first incident does.
    const refusals = due.length > 0 || isResend ? await this.post(due) : [];
    const doubtful = outbox.inDoubt(alerts, isResend);
    if (doubtful.length > 0) {
      const holdings = await this.client.holdings(sending.cluster).catch(() => undefined);
      const more = outbox.dueGiven(doubtful, holdings, sending.now());
      if (more.length > 0) refusals.push(...(await this.post(more)));
    }
    if (refusals[0]) throw refusals[0];
  }

  /** A batch that is refused for its content is returned, and must not hold up the others. */
  private async post(alerts: readonly Alert[]): Promise<DeliveryFailure[]> {
    const { options, timing, now, signal } = this.sending;
    const refusals: DeliveryFailure[] = [];
    for (let start = 0; start === 0 || start < alerts.length; start += BATCH) {
      signal.throwIfAborted();
      const [batch, at] = [alerts.slice(start, start + BATCH), now()];
      // An alert may end while its request is under way.
      const firing = new Set(batch.filter(({ endedAt }) => endedAt === undefined));
      try {
        await this.client.post(
          batch.map((alert) =>
            postable(alert, at + timing.lease, options.externalUrl, options.linkedCluster),
          ),
        );
        for (const alert of batch) this.outbox.sent(alert, firing.has(alert) ? at : "resolved");
        countDelivery(this.position, "sent");
      } catch (error) {
        countDelivery(this.position, "failed");
        if (!(error instanceof DeliveryFailure && error.status === 400)) throw error;
        refusals.push(error);
      }
    }
    return refusals;
  }

  private report(failure?: DeliveryFailure): void {
    const { url, state, problem } = this.status;
    const next = failure ? "failing" : "sending";
    if (next === state && failure?.message === problem) return;
    this.status = { url, state: next, problem: failure?.message };
    if (next === state) return;
    if (!failure) log.info({ alertmanager: url }, "sending alerts");
    else
      log.warn(
        { alertmanager: url, cause: failure.message, detail: failure.detail },
        "Alerts are not getting through",
      );
  }
}
