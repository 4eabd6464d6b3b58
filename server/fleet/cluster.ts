import type { Identity } from "@/server/kube/identity";

/** A hub names itself with these. Either can only take something away from whoever sends it. */
export const HUB_HEADERS = { calledAs: "X-Sluice-Member", readOnly: "X-Sluice-Read-Only" };

export const CLUSTER_NAME = /^\P{C}{1,253}$/u;

/** Whoever sent a request that has passed the guard. Each cluster decides anew what they may see of it. */
export interface Visitor {
  identity: Identity;
  headers: Headers;
  readOnly: boolean;
}

export interface Asking {
  at?: string;
  signal: AbortSignal;
}
