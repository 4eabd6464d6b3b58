import { flagAt, listAt, textAt, valueAt } from "@/lib/base/fields";
import { parseDuration } from "@/lib/base/time";
import { type KindRef, KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { isFluxOperator, isLayer } from "./kinds";

// Flux's kinds keep these settings in their spec, and Flux Operator's in annotations.

export const OPERATOR_RECONCILE = `${KINDS.ResourceSet.group}/reconcile`;
const OPERATOR_INTERVAL = `${KINDS.ResourceSet.group}/reconcileEvery`;
const OPERATOR_TIMEOUT = `${KINDS.ResourceSet.group}/reconcileTimeout`;

/** The path of the field that suspends an object. */
export const suspendFieldOf = (ref: KindRef): string[] =>
  isFluxOperator(ref) ? ["metadata", "annotations", OPERATOR_RECONCILE] : ["spec", "suspend"];

export function isSuspended(object: KubeObject): boolean {
  const value = valueAt(object, ...suspendFieldOf(object));
  return isFluxOperator(object)
    ? typeof value === "string" && value.toLowerCase() === "disabled"
    : value === true;
}

/** `suspend: true`, as a manifest would have it. */
export function suspendSettingOf(ref: KindRef, suspended: boolean): string {
  return isFluxOperator(ref)
    ? `${OPERATOR_RECONCILE}: ${suspended ? "disabled" : "enabled"}`
    : `suspend: ${suspended}`;
}

/** Where to change the timeout, to complete "raise …". */
export const timeoutSettingOf = (ref: KindRef): string =>
  isFluxOperator(ref) ? `the annotation ${OPERATOR_TIMEOUT}` : "spec.timeout";

/** The operator takes its default for a value that it cannot parse. */
function annotatedDuration({ metadata }: KubeObject, key: string, otherwise: string): string {
  const text = metadata.annotations?.[key];
  return text !== undefined && parseDuration(text) !== undefined ? text : otherwise;
}

export function intervalOf(object: KubeObject): string | undefined {
  if (!isFluxOperator(object)) return textAt(object, "spec", "interval");
  return annotatedDuration(object, OPERATOR_INTERVAL, isLayer(object) ? "1h" : "10m");
}

export function timeoutOf(object: KubeObject): string | undefined {
  if (!isFluxOperator(object)) return textAt(object, "spec", "timeout");
  return annotatedDuration(object, OPERATOR_TIMEOUT, isLayer(object) ? "5m" : "2m");
}

/** Whether a layer is Ready only once all that it applies is healthy. */
export function waitsForAll(object: KubeObject): boolean {
  return flagAt(object, "spec", "wait") ?? object.kind === "FluxInstance";
}

/** The entries that name a ConfigMap or Secret from which a layer takes values or variables. */
export const valueSourcesOf = (layer: KubeObject): unknown[] => [
  ...listAt(layer, "spec", "valuesFrom"),
  ...listAt(layer, "spec", "postBuild", "substituteFrom"),
];
