import { SECOND } from "@/lib/base/time";
import type { Scope } from "@/lib/store/scope";
import { HEARTBEAT } from "@/lib/stream/protocol";
import { failureOf } from "@/server/failure";
import type { Caller } from "@/server/operations/answer";
import { encodeEvent } from "./channel";
import type { Following, Hub } from "./hub";
import { follow } from "./on-demand";

const RECHECK_ACCESS = 5 * SECOND;
const BUFFERED_BYTES = 256 * 1024;
const MOST_STALLED = 30 * SECOND;
const COMMENT = Buffer.from(":\n\n");

export const EVENT_STREAM_HEADERS = {
  "Content-Type": "text/event-stream; charset=utf-8",
  // Without these two, Next.js compresses the stream and nginx buffers it.
  "Cache-Control": "no-store, no-transform",
  "X-Accel-Buffering": "no",
};

export interface Subscription {
  views: readonly string[];
  caller: Caller;
  scope: Scope;
  refreshScope: () => Promise<Scope>;
  signal: AbortSignal;
}

/**
 * One viewer's stream. Nothing queues up for a viewer who stops reading: changes are skipped, the whole view is sent
 * once they read again, and if they do not, the stream ends.
 */
class Connection {
  private followings: Following[] = [];
  private readonly missed = new Set<Following>();
  private readonly timers: NodeJS.Timeout[];
  private unsent: Uint8Array[] = [];
  private scope: Scope;
  private lastRead = performance.now();
  private open = true;

  constructor(
    private readonly hub: Hub,
    private readonly subscription: Subscription,
    private readonly out: ReadableStreamDefaultController<Uint8Array>,
  ) {
    this.scope = subscription.scope;
    this.timers = [
      setInterval(() => this.hasRoom() && out.enqueue(COMMENT), HEARTBEAT),
      setInterval(() => void this.recheck(), RECHECK_ACCESS),
    ];
    // Proxies pass on no headers until a first byte follows.
    out.enqueue(COMMENT);
    this.followAll();
    subscription.signal.addEventListener("abort", this.end);
    if (subscription.signal.aborted) this.end();
  }

  catchUp(): void {
    this.lastRead = performance.now();
    for (const following of this.missed) {
      if (!this.hasRoom()) return;
      this.missed.delete(following);
      this.send(following.channel.whole());
    }
  }

  /** Whether there was anything left to release. */
  release(): boolean {
    if (!this.open) return false;
    this.open = false;
    this.timers.forEach(clearInterval);
    this.subscription.signal.removeEventListener("abort", this.end);
    this.leaveAll();
    return true;
  }

  private readonly end = (): void => {
    if (this.release()) this.out.close();
  };

  private hasRoom(): boolean {
    return (this.out.desiredSize ?? 0) > 0;
  }

  /** The changes of one pass leave as one write. */
  private sendSoon(change: Uint8Array): void {
    if (this.unsent.push(change) === 1) queueMicrotask(() => this.send());
  }

  private send(...events: Uint8Array[]): void {
    const all = [...this.unsent, ...events];
    this.unsent = [];
    if (this.open && all[0]) this.out.enqueue(all.length === 1 ? all[0] : Buffer.concat(all));
  }

  private leaveAll(): void {
    for (const following of this.followings) following.leave();
    this.missed.clear();
  }

  private followAll(): void {
    this.leaveAll();
    this.followings = this.subscription.views.map((view) => {
      const following: Following = follow(this.hub, this.scope, this.subscription.caller, view, (change) => {
        if (this.hasRoom() && !this.missed.has(following)) this.sendSoon(change);
        else this.missed.add(following);
      });
      this.missed.add(following);
      return following;
    });
    this.catchUp();
  }

  private async recheck(): Promise<void> {
    if (!this.hasRoom() && performance.now() - this.lastRead > MOST_STALLED) {
      if (this.release()) this.out.error(new Error("The viewer stopped reading the stream."));
      return;
    }
    try {
      const scope = await this.subscription.refreshScope();
      if (!this.open || scope.key === this.scope.key) return;
      this.scope = scope;
      this.followAll();
    } catch (error) {
      this.send(encodeEvent("failure", { error: failureOf(error) }));
      this.end();
    }
  }
}

export function openStream(hub: Hub, subscription: Subscription): ReadableStream<Uint8Array> {
  let connection: Connection | undefined;
  return new ReadableStream<Uint8Array>(
    {
      start: (out) => void (connection = new Connection(hub, subscription, out)),
      pull: () => connection?.catchUp(),
      cancel: () => void connection?.release(),
    },
    new ByteLengthQueuingStrategy({ highWaterMark: BUFFERED_BYTES }),
  );
}
