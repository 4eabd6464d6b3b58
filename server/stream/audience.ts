import { SECOND } from "@/lib/base/time";
import { covers, type Scope } from "@/lib/store/scope";
import type { Change } from "@/lib/store/store";
import type { Runtime } from "@/server/runtime";
import { SHORT_WORK } from "@/server/slices";
import { Throttle } from "@/server/throttle";
import { SharedChannel } from "./channel";

// The views of one scope share most of their work, so they pause together: else each in turn would pay for it.
const PAUSE_RATIO = 1;
const LONGEST_PAUSE = 200;

// Routine changes get a tenth of the time, so that the server is free when trouble comes.
export const ROUND_PAUSE_RATIO = 9;
// The clock and the connection's state change without a write, so a round comes this often in any case.
export const LONGEST_GAP = SECOND;

/** The views that are followed in one access scope. */
export class Audience {
  readonly channels = new Map<string, SharedChannel>();
  /** How long its last update took. Infinity while one runs. */
  cost = 0;
  private readonly throttle = new Throttle(PAUSE_RATIO, LONGEST_PAUSE);
  private readonly roundThrottle = new Throttle(ROUND_PAUSE_RATIO, LONGEST_GAP);
  private owedFrom = Infinity;

  constructor(
    private readonly runtime: Runtime,
    private readonly scope: Scope,
  ) {}

  channelFor(view: string): SharedChannel {
    const channel =
      this.channels.get(view) ?? new SharedChannel(view, this.runtime.recentContextFor(this.scope));
    this.channels.set(view, channel);
    if (!channel.hasState) this.owedFrom = 0;
    return channel;
  }

  /** Owes its viewers an update, if they may see this change. */
  press(change: Change | undefined): void {
    const isSeen =
      !change ||
      change.type === "quiet" ||
      covers(this.scope.list(change.kind), change.object.metadata.namespace);
    if (isSeen) this.owedFrom = 0;
  }

  /** When an update that it owes may run, on the `performance.now()` clock. */
  dueAt(): number {
    return this.cost === Infinity ? Infinity : Math.max(this.throttle.until, this.owedFrom);
  }

  /** A round does not wait for a long update, so it cannot count that against the time that routine changes get. */
  joinsRound(): boolean {
    return this.roundThrottle.until <= performance.now();
  }

  async update(): Promise<void> {
    const started = performance.now();
    const context = this.runtime.contextFor(this.scope);
    const behind = [...this.channels.values()].filter((channel) => channel.isBehind(context));
    const due = behind.filter(({ throttle }) => throttle.until <= started);
    const pausing = behind.filter(({ throttle }) => throttle.until > started);
    this.owedFrom = Math.min(...pausing.map(({ throttle }) => throttle.until));
    if (due.length === 0) return;
    this.cost = Infinity;
    await Promise.all(due.map((channel) => channel.update(context)));
    this.cost = performance.now() - started;
    this.throttle.pauseAfter(started);
    if (this.cost > SHORT_WORK) this.roundThrottle.pauseAfter(started);
  }
}
