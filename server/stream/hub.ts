import { setImmediate as yieldToInput } from "node:timers/promises";
import type { Scope } from "@/lib/cluster/scope";
import { SECOND } from "@/lib/cluster/time";
import type { Runtime } from "@/server/runtime";
import { Audience } from "./audience";
import type { Channel } from "./channel";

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
  private readonly audiences = new Map<string, Audience>();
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
    const audience = this.audiences.get(scope.key) ?? new Audience(this.runtime, scope);
    this.audiences.set(scope.key, audience);
    const channel = audience.channelFor(view);
    channel.followers.add(follower);
    this.schedule(IDLE_CHECK);
    const leave = (): void => {
      if (!channel.followers.delete(follower) || channel.followers.size > 0) return;
      audience.channels.delete(view);
      if (audience.channels.size === 0) this.audiences.delete(scope.key);
    };
    return { channel, leave };
  }

  private schedule(delay: number): void {
    if (this.passing || this.audiences.size === 0) return;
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
    for (const audience of [...this.audiences.values()]) {
      due = Math.min(due, audience.update());
      await yieldToInput();
    }
    this.passing = false;
    this.schedule(this.changed ? BATCH : Math.max(BATCH, due - performance.now()));
  }
}
