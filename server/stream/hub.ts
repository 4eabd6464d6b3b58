import { setTimeout as sleep, setImmediate as yieldToInput } from "node:timers/promises";
import type { Scope } from "@/lib/store/scope";
import type { Runtime } from "@/server/runtime";
import { beforeLongWork, SHORT_WORK } from "@/server/slices";
import { Throttle } from "@/server/throttle";
import { Audience, LONGEST_GAP, ROUND_PAUSE_RATIO } from "./audience";
import type { Channel, Follower } from "./channel";

// Long enough to gather a burst of writes into one pass, too short to see.
const BATCH = 5;
const ROUTINE_BATCH = 20;

export interface Following {
  channel: Channel;
  leave(): void;
}

/**
 * Keeps every followed view current. Its work grows with scopes and views, never with viewers. A change that may
 * begin or end trouble goes at once to the scopes that see it. Routine ones wait for the next round of all scopes.
 */
export class Hub {
  private readonly audiences = new Map<string, Audience>();
  private readonly roundThrottle = new Throttle(ROUND_PAUSE_RATIO, LONGEST_GAP);
  private nextRound = 0;
  private next?: { at: number; timer: NodeJS.Timeout };
  private passing = false;

  constructor(readonly runtime: Runtime) {
    runtime.subscribe((change, isNews) => {
      const now = performance.now();
      if (!isNews) {
        this.nextRound = Math.min(this.nextRound, now + ROUTINE_BATCH);
        this.schedule(this.roundAt());
      } else {
        for (const audience of this.audiences.values()) audience.press(change);
        this.schedule(now + BATCH);
      }
    });
  }

  follow(scope: Scope, view: string, follower: Follower): Following {
    const audience = this.audiences.get(scope.key) ?? new Audience(this.runtime, scope);
    this.audiences.set(scope.key, audience);
    const channel = audience.channelFor(view);
    channel.followers.add(follower);
    this.schedule(Math.min(this.roundAt(), audience.dueAt()));
    const leave = (): void => {
      if (!channel.followers.delete(follower) || channel.followers.size > 0) return;
      audience.channels.delete(view);
      if (audience.channels.size === 0) this.audiences.delete(scope.key);
    };
    return { channel, leave };
  }

  private roundAt(): number {
    return Math.max(this.nextRound, this.roundThrottle.until);
  }

  private schedule(at: number): void {
    if (this.passing || this.audiences.size === 0 || (this.next && this.next.at <= at)) return;
    clearTimeout(this.next?.timer);
    const wait = Math.max(0, Math.ceil(at - performance.now()));
    this.next = { at, timer: setTimeout(() => void this.pass(), wait).unref() };
  }

  private async pass(): Promise<void> {
    const started = performance.now();
    const isRound = this.roundAt() <= started;
    if (isRound) this.nextRound = started + LONGEST_GAP;
    this.next = undefined;
    this.passing = true;
    await beforeLongWork(this.updateEach(isRound));
    if (isRound) this.roundThrottle.pauseAfter(started);
    this.passing = false;
    this.scheduleNext();
  }

  /** The quickest come first. One that takes long goes on beside the later passes, so a large scope delays no other. */
  private async updateEach(isRound: boolean): Promise<void> {
    const idle = [...this.audiences.values()].filter(({ cost }) => cost < Infinity);
    for (const audience of idle.sort((left, right) => left.cost - right.cost)) {
      if (!(isRound && audience.joinsRound()) && audience.dueAt() > performance.now()) continue;
      const update = audience.update().then(() => this.scheduleNext());
      await Promise.race([update, sleep(SHORT_WORK, undefined, { ref: false })]);
      await yieldToInput();
    }
  }

  private scheduleNext(): void {
    if (!this.passing)
      this.schedule(Math.min(this.roundAt(), ...Array.from(this.audiences.values(), (one) => one.dueAt())));
  }
}
