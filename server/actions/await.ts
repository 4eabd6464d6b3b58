import type { Result } from "@/lib/actions/progress";
import { goingOnFrom, outcomeOfRequest, type Written } from "@/lib/actions/request-outcome";
import { formatAge, MINUTE, SECOND } from "@/lib/base/time";
import { readFlux } from "@/lib/flux/model";
import { kindOf } from "@/lib/store/kinds";
import { refOf, sameRef } from "@/lib/store/ref";
import type { Actor } from "./actor";
import { lookupFor } from "./lookup";

export interface Waiting {
  signal: AbortSignal;
  timeout?: number;
  report: (message: string) => void;
}

/** The verdict also rests on other objects, such as a dependency that fails meanwhile. */
const RECHECK = SECOND;

/** A request may queue behind one whole pass before its own begins. */
function patienceFor({ object }: Written): number {
  return Math.min(2 * readFlux(object).timeout + MINUTE, 15 * MINUTE);
}

/** Follows a request through the shared watch, so waiting adds no call to the API server. */
export function awaitResult(
  actor: Actor,
  written: Written,
  { signal, timeout, report }: Waiting,
): Promise<Result> {
  const { store } = actor.source;
  const lookup = lookupFor(actor);
  const patience = timeout ?? patienceFor(written);
  return new Promise((resolve) => {
    let lastMessage = "";
    const finish = (result: Result): void => {
      unsubscribe();
      clearInterval(recheck);
      clearTimeout(deadline);
      signal.removeEventListener("abort", stop);
      resolve(result);
    };
    const judge = (): void => {
      const { state, message } = outcomeOfRequest(written, lookup(written.step.ref)?.object, lookup);
      const next = goingOnFrom(lastMessage, message);
      if (state !== "running") finish({ state, message });
      else if (next !== lastMessage) report((lastMessage = next));
    };
    const stop = (): void =>
      finish({ state: "unconfirmed", message: "Stopped waiting. The request stands." });
    const giveUp = (): void => {
      const { state } = store.cluster().statusOf(kindOf(written.object));
      const seen =
        state === "synced" ? `Last seen: ${lastMessage}` : `Sluice's view of this kind is ${state}.`;
      finish({ state: "unconfirmed", message: `No result after ${formatAge(patience)}. ${seen}` });
    };

    const unsubscribe = store.subscribe((change) => {
      if (change.type === "quiet" || !sameRef(refOf(change.object), written.step.ref)) return;
      if (change.type === "delete" && change.object.metadata.uid === written.object.metadata.uid) {
        finish({ state: "failed", message: "It was deleted meanwhile." });
      } else judge();
    });
    const recheck = setInterval(judge, RECHECK);
    const deadline = setTimeout(giveUp, patience);
    signal.addEventListener("abort", stop);
    if (signal.aborted) stop();
    else judge();
  });
}
