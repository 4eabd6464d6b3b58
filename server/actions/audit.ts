import { hostname } from "node:os";
import { messageOf } from "@/lib/base/errors";
import type { Fields } from "@/lib/base/fields";
import type { Step } from "@/lib/flux/steps";
import type { KubeObject } from "@/lib/store/object";
import { refId, refOf } from "@/lib/store/ref";
import { OWN_ACCOUNT } from "@/server/kube/identity";
import { log } from "@/server/log";
import type { Actor } from "./actor";

const EVENT_WORDS = {
  reconcile: { reason: "ReconcileRequested", action: "Reconcile", deed: "requested a reconcile" },
  suspend: { reason: "Suspended", action: "Suspend", deed: "suspended it" },
  resume: { reason: "Resumed", action: "Resume", deed: "resumed it" },
};

// The API server's limits.
const NOTE_BYTES = 1024;
const INSTANCE_LENGTH = 128;

function clipBytes(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

function eventFor(actor: Actor, step: Step, object: KubeObject, why: string | undefined): Fields {
  const { reason, action, deed } = EVENT_WORDS[step.action];
  const options = [step.force && "force", step.reset && "reset"].filter(Boolean).join(" and ");
  const note = `${actor.name} ${deed}${options && ` with ${options}`} through Sluice${why ? `: ${why}` : ""}`;
  const { name, namespace, uid } = object.metadata;
  return {
    apiVersion: "events.k8s.io/v1",
    kind: "Event",
    metadata: { name: `${name.slice(0, 200).replace(/[.-]+$/, "")}.${crypto.randomUUID()}`, namespace },
    // The field takes microseconds, and no fewer digits.
    eventTime: new Date(actor.source.now()).toISOString().replace("Z", "000Z"),
    type: "Normal",
    reason,
    action,
    note: clipBytes(note, NOTE_BYTES),
    regarding: { ...refOf(object), uid },
    reportingController: "sluice.dev/sluice",
    reportingInstance: hostname().slice(0, INSTANCE_LENGTH),
  };
}

export function logAction(
  actor: Actor,
  step: Step,
  details: { outcome: string; reconcile?: string; reason?: string; error?: string },
): void {
  const { action, ref, force, reset } = step;
  log.info({ user: actor.name, action, ref: refId(ref), force, reset, ...details }, "action");
}

/** Under Sluice's own account, since few users may create Events. An action never waits for it or fails by it. */
export function leaveEvent(actor: Actor, step: Step, object: KubeObject, reason: string | undefined): void {
  const written = actor.source
    .gateway?.(OWN_ACCOUNT)
    .createEvent(eventFor(actor, step, object, reason))
    .catch((error: unknown) => {
      log.warn({ ref: refId(step.ref), error: messageOf(error) }, "could not record the action as an Event");
    });
  if (written) actor.unfinished?.push(written);
}
