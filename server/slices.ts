import { setImmediate as yieldToInput, setTimeout as sleep } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import { answerAt } from "@/lib/api/answer";
import type { ViewContext } from "@/lib/api/view";
import { derived } from "@/lib/store/derived";
import { TRACKING } from "@/lib/store/tracking";
import { attempt } from "@/lib/store/interrupt";
import type { Scene } from "@/lib/triage/scene";

export const SLICE = 20;
// Slices grow slowly, so that work ends even if another keeps undoing it.
const GROWTH = 0.1;

/** Undefined if `work` takes longer than a slice. What it did is then kept for the next attempt. */
export function inOneSlice<Value>(work: () => Value, slice = SLICE): { value: Value } | undefined {
  const began = performance.now();
  let end: number | undefined;
  return attempt(work, () => {
    const now = performance.now();
    // Time counts from the first new result, and is at least what it took to get back there.
    end ??= now + Math.max(slice, (now - began) / 2);
    return now > end;
  });
}

// One viewer's cluster keeps the results of one version, so two attempts at two versions would undo each other.
const queueOf = derived<object, LimitFunction>(() => pLimit(1));

export const isBusy = (scene: Scene): boolean => queueOf(scene.cluster[TRACKING].workspace).activeCount > 0;

const IDLE_TURN = 1;

/**
 * Lets the event loop run until it is idle, for at most a slice. A watch hands over one chunk in a turn and a review
 * takes several turns, so after a single turn a busy server would fall ever further behind its cluster.
 */
export async function pauseForInput(): Promise<void> {
  const end = performance.now() + SLICE;
  for (
    let began = -Infinity;
    performance.now() - began > IDLE_TURN && performance.now() < end;
    await yieldToInput()
  )
    began = performance.now();
}

// Only one long piece of work goes on in a turn of the event loop, however many scopes have one.
const nextTurn = pLimit(1);
let unfinished = 0;

/** Pure work on a scene, with pauses in which the server does other things. `finish` follows it without one. */
export function inSlices<Value>(
  scene: Scene,
  work: () => Value,
  finish?: (value: Value) => void,
): Promise<Value> {
  const working = queueOf(scene.cluster[TRACKING].workspace)(async () => {
    for (let slice = SLICE; ; slice += GROWTH) {
      const done = inOneSlice(work, slice);
      if (done) {
        finish?.(done.value);
        return done.value;
      }
      await nextTurn(pauseForInput);
    }
  });
  unfinished++;
  return working.finally(() => unfinished--);
}

/** For work that can wait, and would else take most of the time between slices. `until` is on the `performance.now()` clock. */
export async function giveWay(until: number): Promise<void> {
  while (unfinished > 0 && performance.now() < until) await sleep(SLICE);
}

export const answerInSlices = (context: ViewContext, address: string): Promise<object> =>
  inSlices(context, () => answerAt(context, address));
