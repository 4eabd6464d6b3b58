// How a row of the fleet's inbox is named. The pages import this, so it needs no triage.
import type { FleetFinding } from "./rows";

export const keyOfFinding = (cluster: string, id: string): string => `${cluster}/${id}`;

/** A row also goes by the key of each finding that it holds. */
export const isNamed = (row: FleetFinding, key: string): boolean =>
  row.key === key || row.occurrences.some(({ cluster, id }) => keyOfFinding(cluster, id) === key);

/** Undefined for the key of a shared cause. A cluster's name may hold slashes, as an id does. */
export function findingOfKey(
  key: string,
  names: readonly string[],
): { cluster: string; id: string } | undefined {
  const [cluster] = names
    .filter((name) => key.startsWith(keyOfFinding(name, "")))
    .sort((left, right) => right.length - left.length);
  return cluster === undefined ? undefined : { cluster, id: key.slice(cluster.length + 1) };
}
