import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { numberAt, tryParseJson } from "@/lib/base/fields";
import { SECOND } from "@/lib/base/time";
import { type Api, ApiError } from "@/server/kube/api";
import type { Identity } from "@/server/kube/identity";
import { whoAmI } from "@/server/kube/who-am-i";
import { countReview } from "@/server/metrics/counters";
import { cacheFor, DECISION_LIFETIME } from "./cache";
import { accessUnknown, TooManyRequests, Unauthenticated } from "./errors";
import { lastKnown, NO_GRACE } from "./last-known";
import { RateLimiter } from "./rate";

export const TOKEN_REFUSED =
  "Your sign-in has expired, or the API server does not accept its token. Sign in again.";

const BEARER_TOKEN = /^[\x21-\x2b\x2d-\x7e]+$/;
const STRANGERS = "strangers";

/** Stands for a token in cache keys, so that no key is a credential. */
export function fingerprintOf(token: string): string {
  return createHash("sha256").update(token).digest("base64url");
}

function tokenIn(headers: Headers, name: string): string {
  const value = headers.get(name) ?? "";
  const token = name.toLowerCase() === "authorization" ? /^Bearer +(.+)$/i.exec(value)?.[1] : value;
  if (token && BEARER_TOKEN.test(token)) return token;
  throw new Unauthenticated(`You are not signed in: the request has no bearer token in its ${name} header.`);
}

async function askWhoHolds(api: Api, token: string): Promise<Identity> {
  countReview("SelfSubjectReview");
  const { user, groups } = await whoAmI(api, { via: "token", user: "", groups: [], token }).catch(
    (error: unknown) => {
      // Every signed-in user may ask who they are, so a 403 means the token was taken for anonymous.
      const refused = error instanceof ApiError && [401, 403].includes(error.apiStatus);
      throw refused ? new Unauthenticated(TOKEN_REFUSED) : accessUnknown("verify your sign-in", error);
    },
  );
  if (!user || user === "system:anonymous") throw new Unauthenticated(TOKEN_REFUSED);
  return { via: "token", user, groups, token };
}

/** Only for a token that the API server has accepted, which vouches for its claims. One with no `exp` may have expired. */
function isUnexpired(token: string): boolean {
  const claims = tryParseJson(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
  return (numberAt(claims, "exp") ?? 0) * SECOND > Date.now();
}

type Verifier = (token: string, headers: Headers) => Promise<Identity>;

export const verifiedBy =
  (api: Api): Verifier =>
  (token) =>
    askWhoHolds(api, token);

/** Has the token that the proxy passes on verified, and says whose it is. */
export function tokenIdentifier(
  whoHolds: Verifier,
  header: string,
  outages = NO_GRACE,
): (headers: Headers) => Promise<Identity> {
  const remember = cacheFor<Identity>(DECISION_LIFETIME);
  const orLastKnown = lastKnown<Identity>(outages);
  // Bad tokens have no identity to limit, so they share one allowance. Tokens once accepted do not depend on it.
  const refusals = new RateLimiter({ burst: 500, perSecond: 50 });
  const accepted = new LRUCache<string, true>({ max: 10_000 });

  async function verify(token: string, fingerprint: string, headers: Headers): Promise<Identity> {
    const wait = accepted.has(fingerprint) ? 0 : refusals.waitFor(STRANGERS);
    if (wait > 0) throw new TooManyRequests("rate-limited", "Too many tokens were refused just now.", wait);
    try {
      const identity = await whoHolds(token, headers);
      accepted.set(fingerprint, true);
      return identity;
    } catch (error) {
      if (error instanceof Unauthenticated) {
        accepted.delete(fingerprint);
        refusals.charge(STRANGERS);
      }
      throw error;
    }
  }

  return async (headers) => {
    const token = tokenIn(headers, header);
    const fingerprint = fingerprintOf(token);
    const verifying = remember(fingerprint, () => verify(token, fingerprint, headers));
    return orLastKnown(
      fingerprint,
      verifying,
      (identity) => () => (isUnexpired(token) ? identity : undefined),
    );
  };
}
