import type { Cluster } from "@/lib/store/cluster";
import { type Kind, pluralOf } from "@/lib/store/kinds";

/** Why nothing can be concluded from not finding an object of this kind. A whole sentence. */
export function whyUnseen(
  cluster: Cluster,
  kind: Kind,
  namespace?: string,
  what = pluralOf(kind.kind),
): string {
  if (!cluster.isWatched(kind, namespace))
    return `Sluice does not watch ${what} in ${namespace ?? "all namespaces"}.`;
  if (!cluster.mayList(kind, namespace))
    return `You may not list ${what}${namespace ? ` in ${namespace}` : ""}.`;
  switch (cluster.statusOf(kind).state) {
    case "forbidden":
      return `Sluice may not list ${what}.`;
    case "syncing":
      return `Sluice is still listing ${what}.`;
    default:
      return `The snapshot holds no ${what}.`;
  }
}
