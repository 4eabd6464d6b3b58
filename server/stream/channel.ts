import { answerAt } from "@/lib/api/answer";
import type { ViewContext } from "@/lib/api/view";
import { diff } from "@/lib/stream/patch";
import type { Failure, StreamEvents } from "@/lib/stream/protocol";
import { failureOf } from "@/server/failure";
import { answerInSlices, inOneSlice, isBusy } from "@/server/slices";
import { Throttle } from "@/server/throttle";

export function encodeEvent<Name extends keyof StreamEvents>(
  name: Name,
  data: StreamEvents[Name],
): Uint8Array {
  return Buffer.from(`event: ${name}\ndata: ${JSON.stringify(data)}\n\n`);
}

export type ViewState = { reply: object } | { error: Failure };
export type Follower = (change: Uint8Array) => void;

/** One view's present state: compared and encoded once for all who follow it. */
export class Channel {
  readonly followers = new Set<Follower>();
  private state?: ViewState;
  private encoded?: Uint8Array;

  constructor(readonly view: string) {}

  /** The whole state, for a follower who is new or has missed a change. */
  whole(): Uint8Array {
    const { view, state } = this;
    if (!state) return new Uint8Array();
    this.encoded ??=
      "reply" in state
        ? encodeEvent("reply", { view, ...state })
        : encodeEvent("failure", { view, ...state });
    return this.encoded;
  }

  publish(state: ViewState): void {
    const { view, state: before } = this;
    const bothReplies = before && "reply" in before && "reply" in state;
    const patch = bothReplies ? diff(before.reply, state.reply) : diff(before, state);
    this.state = state;
    if (!patch) return;
    this.encoded = undefined;
    const change = bothReplies ? encodeEvent("patch", { view, patch }) : this.whole();
    for (const follower of this.followers) follower(change);
  }
}

// A view pauses as long as it took, so that a very costly one leaves the others in its scope their turn.
const PAUSE_RATIO = 1;

/** A view that follows from a context alone, and so is shared by all viewers in one access scope. */
export class SharedChannel extends Channel {
  readonly throttle = new Throttle(PAUSE_RATIO);

  private context?: ViewContext;

  /** It has its first state at once if that is quick to work out, and else after an `update`. */
  constructor(view: string, context: ViewContext) {
    super(view);
    if (isBusy(context)) return;
    try {
      const reply = inOneSlice(() => answerAt(context, view))?.value;
      if (!reply) return;
      this.publish({ reply });
    } catch (error) {
      this.publish({ error: failureOf(error) });
    }
    this.context = context;
  }

  get hasState(): boolean {
    return this.context !== undefined;
  }

  isBehind(context: ViewContext): boolean {
    return context !== this.context;
  }

  async update(context: ViewContext): Promise<void> {
    const started = performance.now();
    const state = await answerInSlices(context, this.view).then(
      (reply) => ({ reply }),
      (error: unknown) => ({ error: failureOf(error) }),
    );
    this.context = context;
    this.publish(state);
    this.throttle.pauseAfter(started);
  }
}
