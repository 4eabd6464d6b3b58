import { textAt } from "@/lib/base/fields";
import { MINUTE } from "@/lib/base/time";
import { compareText } from "@/lib/base/words";
import { readEvent } from "@/lib/kube/events";
import type { Cluster } from "@/lib/store/cluster";
import { index } from "@/lib/store/indexes";
import { KINDS } from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import type { Evidence } from "@/lib/triage/finding";

/** By namespace and by each start of the Pod's name that may be its workload's. */
const podWarnings = index(
  [KINDS.Event],
  (event) =>
    textAt(event, "type") === "Warning" && textAt(event, "regarding", "kind") === "Pod"
      ? [{ namespace: event.metadata.namespace, pod: textAt(event, "regarding", "name") ?? "", event }]
      : [],
  ({ namespace, pod }) =>
    [0, 1, 2].map(
      (cut) =>
        `${namespace}/${pod
          .split("-")
          .slice(0, -cut || undefined)
          .join("-")}`,
    ),
);

const SUFFIXES = new Map([
  ["Deployment", /^-[a-z0-9]{6,10}-[a-z0-9]{5}$/],
  ["StatefulSet", /^-\d+$/],
  ["Pod", /^$/],
]);

// A failure is dated from the end of Helm's wait, and the Pods complained during it.
const LEAD = 15 * MINUTE;

/** The fullest warning about a workload's Pods since a failure began. The Pods themselves may be gone. */
export function lastWarnings(cluster: Cluster, { kind, namespace, name }: Ref, since = Infinity): Evidence[] {
  const suffix = SUFFIXES.get(kind) ?? /^-[a-z0-9]{5}$/;
  const [warning] = podWarnings
    .at(cluster, `${namespace}/${name}`)
    .map(({ pod, event }) => ({ pod, ...readEvent(event) }))
    .filter(({ pod, lastSeen = 0 }) => suffix.test(pod.slice(name.length)) && lastSeen >= since - LEAD)
    .sort((left, right) => right.message.length - left.message.length || compareText(left.pod, right.pod));
  return warning
    ? [{ ref: { apiVersion: "v1", kind: "Pod", namespace, name: warning.pod }, text: warning.message }]
    : [];
}
