// What a hub sends a member to say who is asking. It has no rights of its own there.
import type { AccessSettings } from "@/server/access/modes";
import { PROXY_HEADERS } from "@/server/access/proxy";
import { bearer, ownToken } from "@/server/remote/client";
import type { Identity } from "@/server/kube/identity";

export type Credentials = (identity: Identity, headers: Headers, secret?: string) => Record<string, string>;

/** A member reads either the usual header, or the one that the hub was told to read. */
const underBoth = (usual: string, own: string, value: string | null | undefined): Record<string, string> =>
  value ? { [usual.toLowerCase()]: value, [own.toLowerCase()]: value } : {};

export function credentialsFor(settings: AccessSettings): Credentials {
  const { userHeader, groupsHeader, proxySecretHeader, tokenHeader } = settings;
  const token = settings.auth === "none" ? ownToken() : undefined;
  return (identity, headers, secret) => {
    if (identity.via === "own-account") return bearer(token);
    if (identity.via === "token")
      return { [tokenHeader.toLowerCase()]: identity.token, ...bearer(identity.token) };
    // As the proxy sent them: each member has its own prefixes and allowed groups.
    return {
      ...underBoth(PROXY_HEADERS.user, userHeader, headers.get(userHeader)),
      ...underBoth(PROXY_HEADERS.groups, groupsHeader, headers.get(groupsHeader)),
      ...underBoth(PROXY_HEADERS.secret, proxySecretHeader, secret),
      // Beside oauth2-proxy, a member must read it as a password.
      ...(secret && { authorization: `Basic ${btoa(`hub:${secret}`)}` }),
    };
  };
}
