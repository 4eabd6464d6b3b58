import { textAt } from "@/lib/base/fields";
import { formatAge } from "@/lib/base/time";
import { isOperatorLayer } from "@/lib/flux/kinds";
import { type FluxObject, readFlux } from "@/lib/flux/model";
import { isCheckingHealth } from "@/lib/flux/progress";
import { handledToken, requestedToken } from "@/lib/flux/requests";
import { nextWindowOf } from "@/lib/flux/resource-sets";
import { sameRevision, shortRevision } from "@/lib/flux/revision";
import { hasSeenSpec } from "@/lib/flux/state";
import type { Step } from "@/lib/flux/steps";
import { conditionOf } from "@/lib/kube/conditions";
import type { KubeObject } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import { hasAppliedLatest, hasAttempted, isPastApply, type Lookup } from "./applied";

export interface RequestOutcome {
  state: "running" | "done" | "failed";
  message: string;
}

/** A request that the API server has accepted. */
export interface Written {
  step: Step;
  token: string;
  /** The object as the write returned it. */
  object: KubeObject;
}

const UNANSWERED = "Requested. The controller has not answered yet.";

const running = (message: string): RequestOutcome => ({ state: "running", message });
const done = (message: string): RequestOutcome => ({ state: "done", message });
const failed = (message: string): RequestOutcome => ({ state: "failed", message });

/** The watch can lag behind a write, and what it held before says nothing about the request. */
function includesWrite(object: KubeObject, written: Written): boolean {
  return (
    requestedToken(object) === written.token ||
    Number(object.metadata.resourceVersion) >= Number(written.object.metadata.resourceVersion)
  );
}

/** A later request replaces the token, and a pass for that one serves this one too. */
function isHandled(object: KubeObject, written: Written): boolean {
  const handled = handledToken(object);
  if (handled === written.token) return true;
  return (
    handled !== undefined && handled === requestedToken(object) && handled !== handledToken(written.object)
  );
}

function lostOption({ object }: FluxObject, { step, token }: Written): string | undefined {
  if (handledToken(object) === token) return undefined;
  if (step.force && textAt(object, "status", "lastHandledForceAt") !== token) return "force";
  return step.reset && textAt(object, "status", "lastHandledResetAt") !== token ? "reset" : undefined;
}

/** Whether a Kustomization's source holds a revision that it has not tried. That wakes it by itself. */
function hasNewInput(layer: FluxObject, lookup: Lookup): boolean {
  // Failures to fetch come before the attempt is recorded.
  if (layer.ref.kind !== "Kustomization" || layer.ready?.reason === "ArtifactFailed") return false;
  const offered = lookup(layer.source)?.revision;
  return offered !== undefined && !hasAttempted(layer, offered);
}

/** Controllers write the conditions first, and the rest of the status in a second request. */
function isHalfWritten({ ref, revision, attemptedRevision }: FluxObject): boolean {
  if (attemptedRevision === undefined) return false;
  return revision === undefined ? ref.kind === "Kustomization" : !sameRevision(revision, attemptedRevision);
}

function isCatchingUp(input: FluxObject, lookup: Lookup): boolean {
  if (input.state === "progressing" || input.state === "unknown") return true;
  // What has just been resumed or edited still shows the failure from before.
  if (input.state === "stalled") return !hasSeenSpec(input.object);
  return input.state === "failed" && (!hasSeenSpec(input.object) || hasNewInput(input, lookup));
}

/** Follows the first unready input at each hop, as Flux does, to see whether the wait can end by itself. */
function whyWaitIsStuck(waiter: FluxObject, lookup: Lookup): string | undefined {
  // helm-controller has just written the HelmChart, which the watch may not show yet.
  if (waiter.ready?.message.includes("latest generation of object has not been reconciled")) return undefined;
  const visited = new Set<string>();
  for (let current = waiter; !visited.has(current.id);) {
    visited.add(current.id);
    const refs =
      current.ready?.reason === "SourceNotReady" ? [current.chart ?? current.source] : current.dependsOn;
    const inputs = refs.map(lookup);
    if (inputs.includes(undefined)) return "What it waits for is missing, or not yours to list.";
    const unready = inputs.filter((input) => input?.state !== "ready" && input?.state !== "static");
    // A suspended dependency that is green passes, so it is the last suspect.
    const next = unready.find((input) => !input?.suspended) ?? unready[0];
    if (!next || isCatchingUp(next, lookup)) return undefined;
    if (next.state !== "waiting") return `It is blocked by ${refId(next.ref)} (${next.state}).`;
    current = next;
  }
  return "Its dependencies form a cycle.";
}

function activityOf(target: FluxObject, handled: boolean): string {
  const activity = conditionOf(target.object, "Reconciling")?.message;
  if (isCheckingHealth(target) && !isOperatorLayer(target.ref)) {
    const revision = target.attemptedRevision ? ` of ${shortRevision(target.attemptedRevision)}` : "";
    return `Checking the health${revision}, for up to ${formatAge(target.timeout)}. A request waits for a running check to end.`;
  }
  if (target.ready?.status === "Unknown") return activity || target.ready.message || "Reconciling.";
  return handled ? "The controller took the request, but has not acted on the present spec." : UNANSWERED;
}

/** A controller ends its pass a moment before it echoes the request, which must not read as a step back. */
export const goingOnFrom = (last: string, message: string): string =>
  message === UNANSWERED && last !== "" && last !== UNANSWERED
    ? "A pass has ended. Waiting for the controller to confirm this request."
    : message;

function failureOf({ object, ready, state }: FluxObject): string {
  const said =
    ready?.message || conditionOf(object, "Stalled")?.message || ready?.reason || "It is not ready.";
  const released = conditionOf(object, "Released");
  // Once retries are spent, or after a rollback, the cause is only in Released.
  const cause = released?.status === "False" && released.message !== said ? `\n${released.message}` : "";
  return `${said.trim()}${cause}${state === "stalled" ? "\nFlux will not retry by itself." : ""}`;
}

function appliedInWords({ attemptedRevision, state }: FluxObject): string {
  const applied = `Applied${attemptedRevision ? ` ${shortRevision(attemptedRevision)}` : ""}.`;
  return state === "ready"
    ? applied
    : `${applied} Its health is not awaited, since that may depend on the next steps.`;
}

/** What has become of a request. The controllers echo its token after any pass, so handled is not success. */
export function outcomeOfRequest(
  written: Written,
  seen: KubeObject | undefined,
  lookup: Lookup,
): RequestOutcome {
  const target = readFlux(seen && includesWrite(seen, written) ? seen : written.object);
  if (target.object.metadata.uid !== written.object.metadata.uid)
    return failed("It was deleted and created anew.");
  if (target.state === "deleting") return failed("It is being deleted.");
  if (target.suspended)
    return failed("It is suspended, so Flux ignores the request. Its parent may have set that from Git.");

  const handled = isHandled(target.object, written);
  // The token is echoed only after the health check, which may be waiting for the very child being fixed.
  if (written.step.asParent && isPastApply(target) && hasSeenSpec(target.object)) {
    if (hasAppliedLatest(target, lookup) || (handled && target.state === "failed"))
      return done(appliedInWords(target));
  }
  if (!handled || !hasSeenSpec(target.object)) return running(activityOf(target, handled));

  const lost = lostOption(target, written);
  if (lost)
    return failed(`Another request replaced this one before Flux read it, so the ${lost} did not happen.`);
  if (target.state === "ready") {
    const next = nextWindowOf(target.object);
    if (next)
      return done(
        `Ready. Outside the windows of spec.schedule it fetches nothing. The next one opens at ${next}.`,
      );
    if (isHalfWritten(target)) return running("Ready. Waiting for it to record the revision.");
    // The controller reads its source from a cache, which can lag behind the step before this one.
    if (hasNewInput(target, lookup))
      return running("That pass read the older revision. Waiting for the next.");
    return done(target.revision ? `Ready at ${shortRevision(target.revision)}.` : "Ready.");
  }
  if (target.state === "waiting") {
    const stuck = whyWaitIsStuck(target, lookup);
    return stuck ? failed(`${failureOf(target)}\n${stuck}`) : running(`Waiting: ${failureOf(target)}`);
  }
  const interrupted = target.ready?.reason === "HealthCheckCanceled";
  if (target.state === "stalled" || (target.state === "failed" && !interrupted))
    return failed(failureOf(target));
  return running(target.ready?.status === "Unknown" ? activityOf(target, handled) : "Reconciling.");
}
