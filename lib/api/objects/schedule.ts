import { textAt } from "@/lib/base/fields";
import { formatAge, formatTime, parseDuration, SECOND } from "@/lib/base/time";
import { controllerOf } from "@/lib/flux/controllers";
import { isFluxOperator, isOperatorLayer } from "@/lib/flux/kinds";
import type { FluxObject } from "@/lib/flux/model";
import { hasGivenUp } from "@/lib/flux/release";
import { conditionOf } from "@/lib/kube/conditions";
import type { Cluster } from "@/lib/store/cluster";

export interface NextAttempt {
  words: string;
  /** An estimate, given only where the status dates the last attempt. */
  at?: string;
}

const DEFAULT_REQUEUE = 30 * SECOND;
const OPERATOR_REQUEUE = 5 * SECOND;

const every = (interval: number | undefined): string =>
  interval === undefined ? "On request" : `Every ${formatAge(interval)}`;

/** Only the Ready time of a Kustomization, ResourceSet or FluxInstance moves on every pass. */
function timed({ ref, ready }: FluxObject, interval: number | undefined, dated = true): NextAttempt {
  const last = dated && (ref.kind === "Kustomization" || isOperatorLayer(ref)) ? ready?.changedAt : undefined;
  return { words: every(interval), at: last && interval ? formatTime(last + interval) : undefined };
}

export function nextAttemptOf(cluster: Cluster, flux: FluxObject): NextAttempt | undefined {
  const { state, ready, ref, object } = flux;
  const message = ready?.message ?? "";
  if (state === "static" || state === "deleting") return undefined;
  if (state === "suspended") return { words: "None until it is resumed" };
  if (hasGivenUp(flux)) return { words: "None until a reset, new values or a new chart" };
  if (state === "stalled") return { words: "None until its spec or source changes, or on request" };
  if (state === "unknown") return { words: "When a controller picks it up" };
  if (state === "progressing") return { words: `Under way, with a timeout of ${formatAge(flux.timeout)}` };
  const window = textAt(object, "status", "nextSchedule", "when");
  if (window) return { words: "On its schedule", at: window };
  if (state === "ready") return timed(flux, flux.interval);
  if (state === "waiting" || /artifact not found/i.test(message)) {
    return {
      words: every(
        parseDuration(controllerOf(cluster, object)?.flags.get("requeue-dependency")) ??
          (isFluxOperator(ref) ? OPERATOR_REQUEUE : DEFAULT_REQUEUE),
      ),
    };
  }
  // A missing source is found before the pass begins, and leaves the time alone.
  if (ref.kind === "Kustomization")
    return timed(flux, flux.retryInterval, !/\.fluxcd\.io ".{0,600}" not found/.test(message));
  const [, retryAfter] =
    /^retrying after (\S+)/.exec(conditionOf(object, "Reconciling")?.message ?? "") ?? [];
  return { words: retryAfter ? every(parseDuration(retryAfter)) : "With growing pauses, of up to 15m" };
}
