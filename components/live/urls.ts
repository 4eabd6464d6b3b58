import { addressOf, type Params } from "@/lib/api/address";
import type { Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import { FLEET_PATH, type Place, placed } from "./place";

/** The base path is a placeholder until Sluice starts, so it may be concatenated but never inspected. */
export function publicUrl(path: string): string {
  return `${process.env.BASE_PATH ?? ""}/${path}`;
}

/** Who the viewer is, and what time it is, are always of the present. */
export function apiUrl(address: string, { cluster, at }: Place): string {
  return publicUrl(`api/v1/${placed(address, { cluster, at: address === "session" ? undefined : at })}`);
}

/** For `Link` and the router, which add the base path themselves. Slashes stay readable in a pasted link. */
export function pageUrl(path: string, params?: Params): string {
  return addressOf(path, params).replaceAll("%2F", "/");
}

export function objectUrl(ref: Ref): string {
  return pageUrl("/object", { ref: refId(ref) });
}

/** The story of a finding's latest incident. */
export const incidentUrl = (finding: string): string => pageUrl("/timeline", { finding });

/** This page with other parameters, whole, for pasting elsewhere. */
export function linkToShare(params: Params, place: Place): string {
  return placed(pageUrl(location.origin + location.pathname, params), place);
}

export const fleetCommitUrl = (revision: string): string =>
  pageUrl(FLEET_PATH, { tab: "commit", revision: revision || undefined });
