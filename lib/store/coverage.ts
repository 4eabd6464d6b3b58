export type CoverageState = "synced" | "syncing" | "stale" | "forbidden" | "not-installed" | "not-included";

/** How far Sluice's knowledge of one kind can be trusted. */
export interface KindStatus {
  state: CoverageState;
  /** Why it is not synced, or what was left out, and what to do about it. */
  reason?: string;
  /** For `stale`: when the data was last known to be current. */
  since?: string;
  /** For `forbidden`: whose right is missing. */
  deniedTo?: "sluice" | "viewer";
  /** Set when the kind has more objects than Sluice holds, so that one that is not found may still exist. */
  partial?: boolean;
  /** Set when the kind can be seen only in some namespaces: how many. */
  namespaces?: number;
  /** Set when Sluice itself watches the kind only in these. No reply has it, since the names are not for every viewer. */
  watchedIn?: readonly string[];
}

export interface KindCoverage extends Omit<KindStatus, "watchedIn"> {
  kind: string;
  group: string;
}

export type Coverage = KindCoverage[];

/** Whether an object that is not held does not exist, wherever the kind can be seen. */
export const holdsAll = ({ state, partial }: KindStatus): boolean =>
  !partial && (state === "synced" || state === "stale" || state === "not-installed");
