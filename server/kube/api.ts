import { SluiceError } from "@/lib/base/errors";
import type { Fields } from "@/lib/base/fields";
import type { Kind } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import type { Identity } from "./identity";

export interface ApiRequest {
  as: Identity;
  path: string;
  method?: "GET" | "POST" | "PATCH";
  query?: Record<string, string>;
  /** Sent as JSON; for `PATCH`, as a merge patch. */
  body?: unknown;
  /** Makes a `PATCH` a server-side apply that is never stored: Sluice makes no other. */
  isDryRunApply?: boolean;
  accept?: string;
  signal?: AbortSignal;
}

/** The API server refused, or (with `apiStatus` 0) could not be reached in time. */
export class ApiError extends SluiceError {
  constructor(
    readonly apiStatus: number,
    message: string,
    /** From `Retry-After`, in milliseconds. */
    readonly retryAfter?: number,
  ) {
    const passedOn = new Map([
      [401, "unauthenticated"],
      [403, "forbidden"],
      [404, "not-found"],
    ]).get(apiStatus);
    super(passedOn ? apiStatus : 502, passedOn ?? "api-server", message);
  }
}

/** Calls to the API server. Each has a deadline, and fails with an `ApiError`. */
export interface Api {
  json(request: ApiRequest): Promise<unknown>;
  text(request: ApiRequest): Promise<string>;
}

export interface ServedKind extends Kind {
  namespaced: boolean;
  /** Its name in URLs and RBAC rules, which only a real cluster knows. */
  plural?: string;
  /** Its API takes no deletions. */
  readOnly?: boolean;
}

export interface LogRequest {
  pod: Ref;
  container?: string;
  previous: boolean;
  lines: number;
}

/** The fixed operations that Sluice makes on demand. None of them accepts a Secret. */
export interface Gateway {
  /** The whole object, untrimmed and not yet redacted; undefined if there is none. */
  get(ref: Ref): Promise<Fields | undefined>;
  /** Every kind that can be listed, apart from those of API groups that do not answer. */
  servedKinds(onUnavailable?: (group: string) => void): Promise<ServedKind[]>;
  listMetadata(kind: Kind, namespace?: string): Promise<KubeObject[]>;
  /** A JSON merge patch. Returns the result, trimmed as the store would hold it. */
  patch(ref: Ref, patch: Fields): Promise<KubeObject>;
  logs(request: LogRequest): Promise<string>;
  /** Takes an `events.k8s.io/v1` Event. */
  createEvent(event: Fields): Promise<void>;
  /** A GET through the API server's Pod proxy. */
  readFromPod(pod: Ref, port: number, path: string): Promise<string>;
}

/** How many idle connections to an API server stay open. */
export const KEPT_CONNECTIONS = 64;
