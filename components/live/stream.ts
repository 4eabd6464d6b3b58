import { messageOf } from "@/lib/base/errors";
import { textAt, valueAt } from "@/lib/base/fields";
import { SECOND } from "@/lib/base/time";
import { applyPatch, diff } from "@/lib/stream/patch";
import { HEARTBEAT, MOST_VIEWS } from "@/lib/stream/protocol";
import { readEvents } from "./events";
import type { Place } from "./place";
import { errorFrom, isClusterAway, request, SIGNED_OUT, statusOf } from "./request";

export type Link =
  { state: "connecting" | "live" } | { state: "lost" | "signed-out"; lastHeard: number; reason?: string };

export interface StreamSink {
  /** Returns the reply as it was stored, which the next patch builds on. */
  store(view: string, reply: unknown): unknown;
  failed(view: string): void;
  recovered(): void;
}

// One navigation mounts and unmounts several views, which should cost one reconnection.
const SETTLE = 30;
// A page that has just opened has its data, and draws that first.
const SETTLE_AT_FIRST = 400;
const SILENCE = 2.5 * HEARTBEAT;
// Sluice was reached, and said why it will not stream.
const REFUSALS: (number | undefined)[] = [403, 404, 429, 503];
const LONGEST_RETRY = 5 * SECOND;

/** The tab's one event stream. It follows whichever views are on screen. */
export class LiveStream {
  private readonly followed = new Map<string, number>();
  private readonly replies = new Map<string, unknown>();
  private readonly listeners = new Set<() => void>();
  private current: Link = { state: "connecting" };
  private connection?: { address: string; stop: AbortController };
  private timer?: ReturnType<typeof setTimeout>;
  private hasConnected = false;
  private failures = 0;
  private lastHeard = Date.now();

  constructor(
    private readonly sink: StreamSink,
    private readonly place: Place = {},
  ) {}

  readonly link = (): Link => this.current;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  latest(view: string): unknown {
    return this.replies.get(view);
  }

  follows(view: string): boolean {
    return this.followed.has(view);
  }

  follow(view: string): () => void {
    const countBy = (step: number): void => {
      const followers = (this.followed.get(view) ?? 0) + step;
      if (followers > 0) this.followed.set(view, followers);
      else this.followed.delete(view);
      this.refresh();
    };
    countBy(1);
    return () => countBy(-1);
  }

  /** Reconnects if what should be followed has changed. */
  refresh(delay = this.hasConnected ? SETTLE : SETTLE_AT_FIRST): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.connect(), delay);
  }

  private connect(): void {
    // Over HTTP/1.1 a browser allows six connections to a host, which hidden tabs must not use up.
    const views = document.hidden ? [] : [...this.followed.keys()].slice(0, MOST_VIEWS).sort();
    const address = `stream?${new URLSearchParams(views.map((view) => ["view", view])).toString()}`;
    if (address === this.connection?.address) return;
    this.disconnect();
    // A page that comes back to this cluster must not take it for live.
    if (this.followed.size === 0) this.announce({ state: "connecting" });
    if (views.length === 0) return;
    const stop = new AbortController();
    this.hasConnected = true;
    this.connection = { address, stop };
    this.listen(address, stop).then(
      () => this.lost(stop),
      (error: unknown) => this.lost(stop, error),
    );
  }

  private disconnect(): void {
    this.connection?.stop.abort();
    this.connection = undefined;
    this.replies.clear();
  }

  private async listen(address: string, stop: AbortController): Promise<void> {
    let watchdog: ReturnType<typeof setTimeout> | undefined;
    const expectBytes = (): void => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => this.lost(stop, new Error("The stream fell silent.")), SILENCE);
    };
    expectBytes();
    const response = await request(address, this.place, { signal: stop.signal });
    await readEvents(
      response,
      (name, data) => stop.signal.aborted || this.receive(name, data),
      () => {
        this.lastHeard = Date.now();
        expectBytes();
      },
    );
  }

  private receive(name: string, data: unknown): void {
    const view = textAt(data, "view");
    if (view === undefined) throw errorFrom(valueAt(data, "error"));
    if (name === "failure") {
      this.replies.delete(view);
      this.sink.failed(view);
    } else {
      const reply =
        name === "patch"
          ? applyPatch(this.replies.get(view), valueAt(data, "patch"))
          : valueAt(data, "reply");
      this.replies.set(view, this.sink.store(view, reply));
    }
    if (this.failures > 0) this.sink.recovered();
    this.failures = 0;
    this.announce({ state: "live" });
  }

  private lost(stop: AbortController, error?: unknown): void {
    if (this.connection?.stop !== stop) return;
    this.disconnect();
    // Proxies end healthy streams, and renew expired tokens. Only a failure to come back is worth showing.
    if (this.failures > 0) {
      const state = statusOf(error) === SIGNED_OUT ? "signed-out" : "lost";
      const reason =
        REFUSALS.includes(statusOf(error)) || isClusterAway(error) ? messageOf(error) : undefined;
      this.announce({ state, lastHeard: this.lastHeard, reason });
    }
    const backoff = Math.min(LONGEST_RETRY, 250 * 2 ** this.failures++);
    this.refresh(backoff * (0.5 + Math.random() / 2));
  }

  private announce(link: Link): void {
    if (!diff(this.current, link)) return;
    this.current = link;
    for (const listener of this.listeners) listener();
  }
}
