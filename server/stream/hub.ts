import { SECOND } from "@/lib/base/time";
import type { Scope } from "@/lib/store/scope";
import type { Runtime } from "@/server/runtime";
import { Throttle } from "@/server/throttle";
import { Audience } from "./audience";
import type { Channel, Follower } from "./channel";
import { pauseForInput, SLICE } from "@/server/slices";

// Long enough to gather a burst of writes into one pass, too short to see.
const BATCH = 5;
const ROUTINE_BATCH = 20;
// Routine changes get a tenth of the time, so that the server is free when trouble comes.
const ROUND_PAUSE_RATIO = 9;
// The clock and the connection's state change without a write, so a round comes this often in any case.
const LONGEST_GAP = SECOND;
const LONGEST_TURN = 150;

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
    let pausedAt = started;
    for (const audience of [...this.audiences.values()]) {
      if (audience.isUpdating || (!isRound && audience.dueAt() > performance.now())) continue;
      await this.waitBriefly(audience.update());
      if (performance.now() - pausedAt < SLICE) continue;
      await pauseForInput();
      pausedAt = performance.now();
    }
    if (isRound) this.roundThrottle.pauseAfter(started);
    this.passing = false;
    this.scheduleNext();
  }

  /** A long update, such as a large scope's first, goes on beside the others. */
  private waitBriefly(update: Promise<void>): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, LONGEST_TURN);
      void update.finally(() => {
        clearTimeout(timer);
        resolve();
        this.scheduleNext();
      });
    });
  }

  private scheduleNext(): void {
    if (this.passing) return;
    this.schedule(Math.min(this.roundAt(), ...[...this.audiences.values()].map((one) => one.dueAt())));
  }
}
