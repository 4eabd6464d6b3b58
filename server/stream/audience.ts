import { covers, type Scope } from "@/lib/store/scope";
import type { Change } from "@/lib/store/store";
import type { Runtime } from "@/server/runtime";
import { Throttle } from "@/server/throttle";
import { SharedChannel } from "./channel";

// The views of one scope share most of their work, so they pause together: else each in turn would pay for it.
const PAUSE_RATIO = 1;
const LONGEST_PAUSE = 200;

/** The views that are followed in one access scope. */
export class Audience {
  readonly channels = new Map<string, SharedChannel>();
  isUpdating = false;
  private readonly throttle = new Throttle(PAUSE_RATIO, LONGEST_PAUSE);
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
    return this.isUpdating ? Infinity : Math.max(this.throttle.until, this.owedFrom);
  }

  async update(): Promise<void> {
    const started = performance.now();
    const context = this.runtime.contextFor(this.scope);
    const behind = [...this.channels.values()].filter((channel) => channel.isBehind(context));
    const due = behind.filter(({ throttle }) => throttle.until <= started);
    const pausing = behind.filter(({ throttle }) => throttle.until > started);
    this.owedFrom = Math.min(...pausing.map(({ throttle }) => throttle.until));
    this.isUpdating = true;
    await Promise.all(due.map((channel) => channel.update(context))).finally(() => (this.isUpdating = false));
    if (due.length > 0) this.throttle.pauseAfter(started);
  }
}
