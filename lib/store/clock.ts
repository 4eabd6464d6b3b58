// Whoever reads a scene's `now` is worked out again at each step of the clock. Most only want to know whether a
// deadline has passed, and need not be.
import { isWithin, MINUTE } from "@/lib/base/time";
import type { Cluster } from "./cluster";
import { derived } from "./derived";
import { cellsOfKeys } from "./journal";
import { trackingOf } from "./tracking";

interface Timed {
  readonly cluster: Cluster;
  readonly now: number;
}

const MOST_MINUTES_TOUCHED = 100;

const cellOfKey = cellsOfKeys();
const minuteOf = (time: number): number => Math.floor(time / MINUTE);
const lastSeenIn = derived<object, { now?: number }>(() => ({}));

/** Touches the cell of each minute that the clock has been in, in either direction. */
function follow(real: Timed): void {
  const tracking = trackingOf(real);
  if (!tracking) return;
  const seen = lastSeenIn(tracking.workspace);
  const { now: last = real.now } = seen;
  seen.now = real.now;
  if (last === real.now) return;
  const { journal } = tracking.stampOf(real);
  const [from, to] = [minuteOf(Math.min(last, real.now)), minuteOf(Math.max(last, real.now))];
  if (to - from > MOST_MINUTES_TOUCHED) journal.touchAll();
  else for (let minute = from; minute <= to; minute++) journal.touch(cellOfKey(String(minute)));
}

const catchingUp = { question: follow };

const asking =
  (span: number, since: number) =>
  ({ now }: Timed): boolean =>
    isWithin(span, since, now);

/** `isWithin`, by a scene's clock. Whoever asks is worked out again only when the answer changes. */
export function isRecent(scene: Timed, span: number, since: number | undefined): boolean {
  const ask = trackingOf(scene)?.ask;
  if (!ask || since === undefined) return since !== undefined && isWithin(span, since, scene.now);
  const cell = cellOfKey(String(minuteOf(since + span)));
  return ask(asking(span, since), undefined, { cell, catchingUp, isOfCluster: false });
}
