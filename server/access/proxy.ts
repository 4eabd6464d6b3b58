import { createHash, timingSafeEqual } from "node:crypto";
import { sortedDistinct } from "@/lib/base/words";
import type { Identity } from "@/server/kube/identity";
import { Unauthenticated } from "./errors";
import { splitGroups } from "./groups";

export interface ProxySettings {
  userHeader: string;
  groupsHeader: string;
  userPrefix: string;
  groupsPrefix: string;
  /** If there are any, only these groups (prefix included) count. Impersonation fails whole if one group is not allowed. */
  allowedGroups: readonly string[];
  proxySecret?: string;
  proxySecretHeader: string;
}

export const PROXY_HEADERS = {
  user: "X-Forwarded-Email",
  groups: "X-Forwarded-Groups",
  secret: "X-Sluice-Proxy-Secret",
};

const CONTROL_CHARACTER = /\p{Cc}/u;

/** Kubernetes gives these names special power: `system:masters`, and every ServiceAccount. */
function isReserved(name: string): boolean {
  return name.toLowerCase().startsWith("system:");
}

/** Proxies send UTF-8, which Node hands over as one character for each byte. */
function textOf(headers: Headers, name: string): string {
  return Buffer.from(headers.get(name) ?? "", "latin1").toString();
}

/** oauth2-proxy's flags can send a fixed value only as the password of `Authorization: Basic`. */
function presentedSecret(headers: Headers, name: string, length: number): string {
  const value = textOf(headers, name);
  if (name.toLowerCase() !== "authorization") return value;
  const credentials = Buffer.from(/^Basic (.+)$/i.exec(value)?.[1] ?? "", "base64").toString();
  // The user before it may hold colons too, as Keycloak's `f:ID:NAME` does.
  return credentials.at(-length - 1) === ":" ? credentials.slice(-length) : "";
}

function sameSecret(left: string, right: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(left), digest(right));
}

function userOf(headers: Headers, { userHeader, userPrefix }: ProxySettings): string {
  const name = textOf(headers, userHeader).trim();
  if (!name) throw new Unauthenticated(`You are not signed in: the request has no ${userHeader} header.`);
  // A header sent twice arrives joined by a comma, and one of the two did not come from the proxy.
  if (name.includes(",") || CONTROL_CHARACTER.test(name)) {
    throw new Unauthenticated(`The ${userHeader} header must hold exactly one user name.`);
  }
  const user = userPrefix + name;
  if (isReserved(user)) throw new Unauthenticated('A user name from a header may not begin with "system:".');
  return user;
}

function groupsOf(headers: Headers, { groupsHeader, groupsPrefix, allowedGroups }: ProxySettings): string[] {
  const known = allowedGroups.flatMap((group) =>
    group.startsWith(groupsPrefix) ? [group.slice(groupsPrefix.length)] : [],
  );
  const groups = splitGroups(textOf(headers, groupsHeader), known)
    .filter((name) => name && !CONTROL_CHARACTER.test(name))
    .map((name) => groupsPrefix + name)
    .filter((group) => !isReserved(group) && (allowedGroups.length === 0 || allowedGroups.includes(group)));
  return sortedDistinct(groups);
}

/** Reads the one configured set of headers. A proxy strips only those it sets, so any other may be the client's. */
export function identifyByHeaders(headers: Headers, settings: ProxySettings): Identity {
  const { proxySecret, proxySecretHeader } = settings;
  if (
    proxySecret !== undefined &&
    !sameSecret(presentedSecret(headers, proxySecretHeader, proxySecret.length), proxySecret)
  ) {
    throw new Unauthenticated("This request did not come through the sign-in proxy.");
  }
  return { via: "impersonation", user: userOf(headers, settings), groups: groupsOf(headers, settings) };
}
