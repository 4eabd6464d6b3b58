import type { Scope } from "@/lib/cluster/scope";
import type { Runtime } from "@/server/runtime";
import { Channel } from "./channel";
import { Rest } from "./rest";

// The views of one scope share most of their work, so they rest together: else each in turn would pay for it.
const REST_RATIO = 2;
const LONGEST_REST = 200;

/** The views that are followed in one access scope. */
export class Audience {
  readonly channels = new Map<string, Channel>();
  private readonly rest = new Rest(REST_RATIO, LONGEST_REST);

  constructor(
    private readonly runtime: Runtime,
    private readonly scope: Scope,
  ) {}

  channelFor(view: string): Channel {
    const channel = this.channels.get(view) ?? new Channel(view, this.runtime.contextFor(this.scope));
    this.channels.set(view, channel);
    return channel;
  }

  /** Brings up to date what is not resting. Returns when to come back for the others, if any may be behind. */
  update(): number {
    const now = performance.now();
    if (now < this.rest.until) return this.rest.until;
    const context = this.runtime.contextFor(this.scope);
    const behind = [...this.channels.values()].filter((channel) => channel.isBehind(context));
    const due = behind.filter(({ rest }) => rest.until <= now);
    const resting = behind.filter(({ rest }) => rest.until > now);
    if (due.length > 0) this.rest.after(() => due.forEach((channel) => channel.update(context)));
    return Math.min(...resting.map(({ rest }) => rest.until));
  }
}
