import { undoneByGit } from "@/lib/actions/cautions";
import type { Written } from "@/lib/actions/request-outcome";
import { messageOf, NotFound, SluiceError } from "@/lib/base/errors";
import { formatTime } from "@/lib/base/time";
import { type FluxObject, readFlux } from "@/lib/flux/model";
import { patchFor } from "@/lib/flux/requests";
import { isSuspended } from "@/lib/flux/settings";
import type { Step } from "@/lib/flux/steps";
import { ingest } from "@/lib/store/ingest";
import type { Ref } from "@/lib/store/object";
import { named, refOf } from "@/lib/store/ref";
import type { Gateway } from "@/server/kube/api";
import { type Actor, writableGateway } from "./actor";
import { leaveEvent, logAction } from "./audit";
import { lookupFor } from "./lookup";
import { explainRefusal } from "./refusal";

export type WriteResult = { written: Written; caution?: string } | { skipped: string };

let requestsMade = 0;

/** RFC 3339 with nanoseconds, as the flux command writes it. The counter keeps two in one millisecond apart. */
function newToken(now: number): string {
  requestsMade = (requestsMade + 1) % 1_000_000;
  return new Date(now).toISOString().replace("Z", `${String(requestsMade).padStart(6, "0")}Z`);
}

/** Asks the API server, since the store may not yet show the action before this one. */
async function currentOf(actor: Actor, gateway: Gateway, ref: Ref): Promise<FluxObject | undefined> {
  try {
    const raw = await gateway.get(ref);
    if (!raw) throw new NotFound(`There is no ${named(ref)}.`);
    return readFlux(ingest(raw));
  } catch (error) {
    // `patch` without `get` is enough to act.
    if (error instanceof SluiceError && error.status === 403) return lookupFor(actor)(ref);
    throw error;
  }
}

function whyNeedless({ action }: Step, { state, suspended }: FluxObject): string | undefined {
  if (action === "suspend") return suspended ? "It was already suspended." : undefined;
  if (action === "resume") return suspended ? undefined : "It was not suspended.";
  return state === "static" ? "An OCI HelmRepository is only an address: nothing reconciles it." : undefined;
}

async function attempt(actor: Actor, step: Step, reason: string | undefined): Promise<WriteResult> {
  const { action, ref } = step;
  const gateway = writableGateway(actor);
  try {
    const current = await currentOf(actor, gateway, ref);
    const needless = current && whyNeedless(step, current);
    if (needless) {
      // An empty patch changes nothing, and still has the API server say whether this viewer may act.
      await gateway.patch(ref, {});
      return { skipped: needless };
    }
    if (action === "reconcile" && current?.suspended) {
      const message = `${named(ref)} is suspended, so Flux would ignore the request. Resume it instead.`;
      throw new SluiceError(409, "suspended", message);
    }
    const now = actor.source.now();
    const token = newToken(now);
    const object = await gateway.patch(
      ref,
      patchFor(step, token, { by: actor.name, reason, at: formatTime(now) }),
    );
    // The API server drops a field that an older CRD lacks, without an error.
    if (action === "suspend" && !isSuspended(object)) {
      throw new SluiceError(
        409,
        "not-supported",
        `This cluster's version of ${ref.kind} cannot be suspended.`,
      );
    }
    return { written: { step, token, object }, caution: current && undoneByGit(current, action) };
  } catch (error) {
    throw explainRefusal(error, actor.identity, "patch", ref);
  }
}

/** Writes one step as the viewer, and records it. It does not wait for Flux. */
export async function writeStep(actor: Actor, step: Step, reason?: string): Promise<WriteResult> {
  const at = formatTime(actor.source.now());
  try {
    const result = await attempt(actor, step, reason);
    logAction(actor, step, { outcome: "written" in result ? "written" : "skipped", reason });
    if (!("written" in result)) return result;
    const { object } = result.written;
    leaveEvent(actor, step, object, reason);
    actor.record?.({ at, actor: actor.name, action: step.action, ref: refOf(object), reason });
    return result;
  } catch (error) {
    logAction(actor, step, { outcome: "refused", reason, error: messageOf(error) });
    throw error;
  }
}
