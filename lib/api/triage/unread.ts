// Silence must not pass for health: a gate in CI may pass only what was really read.
import type { ViewContext } from "@/lib/api/view";
import { count, listInWords, sortedDistinct } from "@/lib/base/words";
import { LAYER_KINDS } from "@/lib/flux/kinds";
import type { Cluster } from "@/lib/store/cluster";
import { KINDS, KNOWN_KINDS } from "@/lib/store/kinds";
import type { Checked } from "./checked";

/** A mistyped namespace has no findings either. */
export function whyNoNamespace(cluster: Cluster, namespace: string): string | undefined {
  const presence = cluster.presenceOf({ kind: KINDS.Namespace.kind, name: namespace });
  if (presence === "present" || cluster.kinds().some((kind) => cluster.listIn(kind, namespace).length > 0))
    return undefined;
  const known = LAYER_KINDS.flatMap((kind) => cluster.list(kind)).flatMap(
    ({ metadata }) => metadata.namespace ?? [],
  );
  const others = known.length > 0 ? ` Flux has objects in ${listInWords(sortedDistinct(known), 8)}.` : "";
  const cause =
    presence === "absent" ? "There is no namespace" : "Nothing could be read in a namespace named";
  return `${cause} "${namespace}".${others}`;
}

/** Why having no finding would prove nothing, if it would not. */
export function whyUnread(
  { cluster, source }: ViewContext,
  checked: Checked,
  namespace?: string,
): string | undefined {
  if (source.problem) return `the cluster is away, so this is old data. ${source.problem}`;
  for (const kind of LAYER_KINDS) {
    const { state, reason = "" } = cluster.statusOf(kind);
    const isFailed =
      state === "forbidden" || state === "syncing" || (state === "stale" && cluster.list(kind).length === 0);
    if (isFailed) return `${kind.kind}s could not be read. ${reason}`;
    if (namespace && !cluster.mayList(kind, namespace))
      return `${kind.kind}s could not be read in ${namespace}.`;
  }
  const syncing = KNOWN_KINDS.find((kind) => cluster.statusOf(kind).state === "syncing");
  if (syncing) return `${syncing.kind} objects are still being read.`;
  if (source.unreadFiles) return `${count(source.unreadFiles, "file")} could not be read.`;
  if (source.lacksStatus) return "no object in the input has a status.";
  const isBlind =
    checked.every(({ objects }) => objects === 0) && checked.some(({ gaps }) => gaps.length > 0);
  return isBlind ? "no object that Sluice checks could be read." : undefined;
}
