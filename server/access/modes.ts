import { BadInput } from "@/lib/base/errors";
import { FULL_SCOPE } from "@/lib/store/scope";
import { OWN_ACCOUNT } from "@/server/kube/identity";
import { log } from "@/server/log";
import type { Runtime } from "@/server/runtime";
import type { Source } from "@/server/sources/source";
import type { Access, AuthMode } from "./access";
import type { OutagePolicy } from "./last-known";
import { throughOutages } from "./outage";
import { identifyByHeaders, type ProxySettings } from "./proxy";
import { type KindIds, rbacScopes } from "./rbac/scopes";
import { tokenIdentifier, verifiedBy } from "./token";
import { withHeadStart } from "./head-start";

export interface AccessSettings extends ProxySettings {
  auth: AuthMode;
  tokenHeader: string;
  outageGrace: number;
}

const seeEverything: Access["scopeOf"] = () => Promise.resolve(FULL_SCOPE);

/** These modes need no cluster to say who someone is. */
export function identifierFor(auth: "none" | "proxy", settings: ProxySettings): Access["identify"] {
  return (headers) =>
    new Promise((resolve) => resolve(auth === "none" ? OWN_ACCOUNT : identifyByHeaders(headers, settings)));
}

function proxyAccess(source: Source, settings: ProxySettings, pastKinds: KindIds): Access {
  const identify = identifierFor("proxy", settings);
  if (source.api) return { identify, scopeOf: rbacScopes(source, source.api, pastKinds) };
  log.warn(`The ${source.info.mode} has no RBAC to ask: everyone whom the proxy signs in sees all of it.`);
  return { identify, scopeOf: seeEverything };
}

function tokenAccess(source: Source, header: string, outages: OutagePolicy, pastKinds: KindIds): Access {
  if (!source.api) {
    throw new BadInput(
      `--auth token needs an API server to verify tokens, and the ${source.info.mode} has none. Use --auth proxy.`,
    );
  }
  return {
    identify: tokenIdentifier(verifiedBy(source.api), header, outages),
    scopeOf: rbacScopes(source, source.api, pastKinds),
  };
}

export function accessFor(runtime: Runtime, settings: AccessSettings, pastKinds: KindIds = () => []): Access {
  const { source } = runtime;
  const outages = {
    grace: source.api ? settings.outageGrace : 0,
    isAway: () => source.problem() !== undefined,
  };
  const asked = (access: Access): Access => throughOutages(withHeadStart(access, runtime), runtime, outages);
  switch (settings.auth) {
    case "none":
      // The watches run as the one local user, so the store already holds only what they may list.
      return { identify: identifierFor("none", settings), scopeOf: seeEverything };
    case "proxy":
      return asked(proxyAccess(source, settings, pastKinds));
    case "token":
      return asked(tokenAccess(source, settings.tokenHeader, outages, pastKinds));
  }
}
