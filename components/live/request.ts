import { SluiceError } from "@/lib/base/errors";
import { numberAt, textAt } from "@/lib/base/fields";
import type { Place } from "./place";
import { apiUrl } from "./urls";

export const UNREACHABLE = 0;
export const SIGNED_OUT = 401;
const NOT_FROM_SLUICE = "unexpected-reply";

/** An error as the server, the stream or the snapshot worker describes it. */
export function errorFrom(failure: unknown, status = numberAt(failure, "status") ?? 500): SluiceError {
  const message =
    textAt(failure, "message") ?? `Sluice, or a proxy in front of it, answered with status ${status}.`;
  return new SluiceError(status, textAt(failure, "code") ?? NOT_FROM_SLUICE, message);
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof SluiceError ? error.status : undefined;
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof SluiceError ? error.code : undefined;
}

/** Sluice was reached, and says that the cluster behind it was not. A proxy gives the same statuses when Sluice is down. */
export function isClusterAway(error: unknown): boolean {
  return [502, 503, 504, 508].includes(statusOf(error) ?? 0) && codeOf(error) !== NOT_FROM_SLUICE;
}

export interface RequestOptions {
  /** Makes it a `POST`. */
  body?: unknown;
  signal?: AbortSignal;
}

/** Calls the API. Anything but success throws a `SluiceError`. */
export async function request(
  address: string,
  place: Place,
  { body, signal }: RequestOptions = {},
): Promise<Response> {
  const post = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(apiUrl(address, place), {
    ...(body !== undefined && post),
    signal,
    redirect: "manual",
  }).catch((error: unknown) => {
    if (signal?.aborted) throw error;
    throw new SluiceError(
      UNREACHABLE,
      "unreachable",
      "Sluice cannot be reached. Check your network, and that it is running.",
    );
  });
  if (response.ok) return response;
  // The API never redirects, so this is the SSO proxy sending the viewer to sign in.
  if (response.type === "opaqueredirect")
    throw new SluiceError(SIGNED_OUT, "unauthenticated", "Your sign-in has expired.");
  const reply: unknown = await response.json().catch(() => undefined);
  throw errorFrom(
    { code: textAt(reply, "error", "code"), message: textAt(reply, "error", "message") },
    response.status,
  );
}
