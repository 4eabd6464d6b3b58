// The demo's past, played once more for the recorder. It is looked at only after something has happened.
import { DAY, HOUR, MINUTE, SECOND } from "@/lib/base/time";
import type { ActionRecord } from "@/lib/history/records";
import type { PrologueStep } from "@/server/sources/source";
import { type Script, worldBefore } from "./story";
import type { World } from "./world";

/** At once, when Flux has done with it, and when what is given time to pass has had it. */
const LOOKS_AFTER_CUE = [2 * SECOND, 70 * SECOND, 6 * MINUTE];

/** What began last is given longer. */
const LAST_LOOKS = [8, 3].map((minutes) => minutes * MINUTE - 2 * SECOND);

/** Sluice itself was down for a while. */
const GAP = { ago: 13 * HOUR + 50 * MINUTE, lasts: 55 * MINUTE };

/** The world plays this many things between two chances for other work. */
const SLICE = 40;

/** `present` moves on while the day is played, and the last step catches up with it. */
export function dayBefore(
  start: number,
  present: () => number,
  script?: Script,
): { world: World; steps: Iterable<PrologueStep> } {
  const actions: ActionRecord[] = [];
  const due: PrologueStep["look"][] = [];
  const lookIn = (delay: number, look: PrologueStep["look"] = "following"): void =>
    world.after(delay, () => due.push(look));
  const world: World = worldBefore(start, script, {
    onCue: () => LOOKS_AFTER_CUE.forEach((delay) => lookIn(delay)),
    onAction: (action) => actions.push(action),
  });
  const past = start - world.now;
  lookIn(past - DAY - MINUTE);
  for (const ago of LAST_LOOKS) lookIn(past - ago);
  lookIn(past - GAP.ago);
  lookIn(past - GAP.ago + GAP.lasts, "after-gap");

  function* steps(): Generator<PrologueStep> {
    for (let played = 1; world.playNext(present()); played++)
      if (due.length > 0 || played % SLICE === 0) yield { look: due.pop(), actions: actions.splice(0) };
    world.advanceTo(present());
    yield { look: "following", actions };
  }
  return { world, steps: steps() };
}
