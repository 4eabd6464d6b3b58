// Which cluster and which moment an address is about.
import { parseAddress } from "@/lib/api/address";

export interface Place {
  /** Absent for the whole fleet, and where there is only one cluster. */
  cluster?: string;
  /** The moment that every screen is rewound to, as the address gives it. */
  at?: string;
}

export const FLEET_PATH = "/fleet";

/** The address of a page or of the API, in a cluster and at a moment. */
export function placed(url: string, { cluster, at }: Place): string {
  const added = Object.entries({ cluster, at }).flatMap(([name, value]) =>
    value === undefined
      ? []
      : `${name}=${encodeURIComponent(value).replaceAll("%3A", ":").replaceAll("%2F", "/")}`,
  );
  return added.length === 0 ? url : `${url}${url.includes("?") ? "&" : "?"}${added.join("&")}`;
}

/** Whether a page can show all clusters at once. A finding's id means something in one cluster only. */
export function spansFleet(url: string): boolean {
  const { name: path, params } = parseAddress(url);
  return path === FLEET_PATH || (path === "/" && !params.finding);
}

/** A lone cluster is never named. Any other name is passed on, so that a link to another cluster never shows this one. */
export function clusterNamedIn(query: URLSearchParams, names: readonly string[]): string | undefined {
  const asked = query.get("cluster");
  return asked && !(names.length === 1 && names[0] === asked) ? asked : undefined;
}

/** The cluster that a page shows. An address from before there was a fleet means the first. */
export function clusterShownAt(
  path: string,
  query: URLSearchParams,
  names: readonly string[],
): string | undefined {
  if (path === FLEET_PATH) return undefined;
  const implied = names.length > 1 && !spansFleet(`${path}?${query.toString()}`) ? names[0] : undefined;
  return clusterNamedIn(query, names) ?? implied;
}

/** What picks out one cluster's incident, finding, Event, Pod, rows or page, and would mean nothing in another. */
const OF_ONE_CLUSTER = new Set([
  ...["cluster", "at", "finding", "key", "fix", "incident", "trace", "via", "pod", "container", "previous"],
  ...["selected", "selection", "offset", "from", "victims", "keysFrom"],
]);

/** The same screen and filters, for another cluster or with none for all. A screen that has no such form gives way to Triage. */
export function carriedOver(path: string, query: URLSearchParams, cluster: string | undefined): string {
  if (path === FLEET_PATH || (cluster === undefined && path !== "/")) return "/";
  const kept = new URLSearchParams([...query].filter(([name]) => !OF_ONE_CLUSTER.has(name))).toString();
  return kept ? `${path}?${kept.replaceAll("%2F", "/")}` : path;
}
