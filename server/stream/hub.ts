import { setImmediate as yieldToInput } from "node:timers/promises";
import { groupBy } from "@/lib/cluster/collections";
import type { Scope } from "@/lib/cluster/scope";
import { SECOND } from "@/lib/cluster/time";
import type { Runtime } from "@/server/runtime";
import { Channel } from "./channel";

// Long enough to gather a burst of writes into one pass, too short to see.
const BATCH = 20;
// The clock and the connection's state change without a write.
const IDLE_CHECK = SECOND;

export interface Following {
  channel: Channel;
  leave(): void;
}

/** Keeps every followed view current. Its work grows with scopes and views, never with viewers. */
export class Hub {
  private readonly channels = new Map<string, Channel>();
  private next?: { at: number; timer: NodeJS.Timeout };
  private passing = false;
  private changed = false;

  constructor(private readonly runtime: Runtime) {
    runtime.subscribe(() => {
      this.changed = true;
      this.schedule(BATCH);
    });
  }

  follow(scope: Scope, view: string, follower: (change: Uint8Array) => void): Following {
    const key = `${scope.key}\n${view}`;
    const channel = this.channels.get(key) ?? new Channel(scope, view, this.runtime.contextFor(scope));
    this.channels.set(key, channel);
    channel.followers.add(follower);
    this.schedule(IDLE_CHECK);
    const leave = (): void => {
      if (channel.followers.delete(follower) && channel.followers.size === 0) this.channels.delete(key);
    };
    return { channel, leave };
  }

  private schedule(delay: number): void {
    if (this.passing || this.channels.size === 0) return;
    const at = performance.now() + delay;
    if (this.next && this.next.at <= at) return;
    clearTimeout(this.next?.timer);
    this.next = { at, timer: setTimeout(() => void this.pass(), delay).unref() };
  }

  private async pass(): Promise<void> {
    this.next = undefined;
    this.passing = true;
    this.changed = false;
    let due = performance.now() + IDLE_CHECK;
    for (const [scope, channels] of this.byScope()) {
      const context = this.runtime.contextFor(scope);
      const now = performance.now();
      for (const channel of channels.filter((followed) => followed.isBehind(context))) {
        if (channel.restsUntil <= now) channel.update(context);
        else due = Math.min(due, channel.restsUntil);
      }
      await yieldToInput();
    }
    this.passing = false;
    this.schedule(this.changed ? BATCH : Math.max(BATCH, due - performance.now()));
  }

  private *byScope(): Generator<[Scope, Channel[]]> {
    for (const channels of groupBy(this.channels.values(), (channel) => channel.scope.key).values()) {
      if (channels[0]) yield [channels[0].scope, channels];
    }
  }
}
