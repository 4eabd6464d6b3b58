import type { Cluster } from "./cluster";
import { groupBy } from "./collections";
import { type Fields, numberAt, textAt } from "./fields";
import { KINDS } from "./kinds";
import { memo } from "./memo";
import type { KubeObject, Ref } from "./object";
import { refId } from "./ref";
import { parseTime } from "./time";

/** A Kubernetes Event, for reading as evidence. */
export interface EventNote {
  type: string;
  reason: string;
  message: string;
  count: number;
  firstSeen?: number;
  lastSeen?: number;
}

const CORE_FIELD_NAMES = new Map([
  ["involvedObject", "regarding"],
  ["message", "note"],
  ["reportingComponent", "reportingController"],
  ["count", "deprecatedCount"],
  ["source", "deprecatedSource"],
  ["firstTimestamp", "deprecatedFirstTimestamp"],
  ["lastTimestamp", "deprecatedLastTimestamp"],
]);

/** The two Event APIs serve the same objects. Sluice holds all of them in `events.k8s.io/v1` form. */
export function fromCoreEvent(event: Fields): Fields {
  const renamed = Object.entries(event).map(([field, value]): [string, unknown] => [
    CORE_FIELD_NAMES.get(field) ?? field,
    value,
  ]);
  return { ...Object.fromEntries(renamed), apiVersion: "events.k8s.io/v1" };
}

export function readEvent(event: KubeObject): EventNote {
  const firstSeen = parseTime(
    textAt(event, "deprecatedFirstTimestamp") ??
      textAt(event, "eventTime") ??
      event.metadata.creationTimestamp,
  );
  const repeatedAt = textAt(event, "series", "lastObservedTime") ?? textAt(event, "deprecatedLastTimestamp");
  return {
    type: textAt(event, "type") ?? "Normal",
    reason: textAt(event, "reason") ?? "",
    message: textAt(event, "note") ?? "",
    count: numberAt(event, "series", "count") ?? numberAt(event, "deprecatedCount") ?? 1,
    firstSeen,
    lastSeen: parseTime(repeatedAt) ?? firstSeen,
  };
}

const byRegarded = memo((events: readonly KubeObject[]) =>
  groupBy(events, (event) =>
    refId({
      kind: textAt(event, "regarding", "kind") ?? "",
      namespace: textAt(event, "regarding", "namespace"),
      name: textAt(event, "regarding", "name") ?? "",
    }),
  ),
);

/** The Events about an object, newest first. Those about cluster-scoped objects live in `default`. */
export function eventsAbout(cluster: Cluster, ref: Ref): EventNote[] {
  const events = byRegarded(cluster.listIn(KINDS.Event, ref.namespace ?? "default")).get(refId(ref)) ?? [];
  return events.map(readEvent).sort((left, right) => (right.lastSeen ?? 0) - (left.lastSeen ?? 0));
}
