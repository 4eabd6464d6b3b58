import fc from "fast-check";
import { attempt } from "@/lib/store/interrupt";

/** How many chances to break off an attempt lets pass, and whether the work is then taken up again or left. */
export const breaks = fc.record({
  after: fc.oneof(fc.nat(3), fc.nat(30), fc.constant(Infinity)),
  goesOn: fc.boolean(),
});

const MOST_ATTEMPTS = 5000;

/** Undefined if the work was left unfinished. Work that gets nowhere fails. */
export function brokenOff<Value>(work: () => Value, { after, goesOn }: { after: number; goesOn: boolean }) {
  for (let attempts = 0; attempts < MOST_ATTEMPTS; attempts++) {
    let chances = 0;
    const done = attempt(work, () => chances++ >= after);
    if (done || !goesOn) return done;
  }
  throw new Error("The work never ends.");
}
