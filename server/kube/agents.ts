// The client library sets up TLS and proxies. This adds where Go, and so kubectl, accepts more than Node does.
import { existsSync, readFileSync } from "node:fs";
import { Agent } from "node:http";
import type { RequestOptions } from "node:https";
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { type Cluster, KubeConfig, type User } from "@kubernetes/client-node";
import { systemCertsAsync } from "system-ca";
import { fieldsAt } from "@/lib/base/fields";
import { KEPT_CONNECTIONS } from "./api";

/** The library reads the user's files now. */
export async function requestOptionsFor(cluster: Cluster, user: User): Promise<RequestOptions> {
  const config = new KubeConfig();
  // For Go, socks5 too lets the proxy resolve the name, which often exists only on its side.
  config.loadFromClusterAndUser(
    { ...cluster, proxyUrl: cluster.proxyUrl?.replace(/^socks5:/, "socks5h:") },
    user,
  );
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  return options;
}

/** The system's authorities and Node's own. A slim image has no system store. */
async function defaultAuthorities(): Promise<string[]> {
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  const system = await systemCertsAsync({ includeNodeCertificates: true }).catch(() => rootCertificates);
  return [...system, ...(extra && existsSync(extra) ? [readFileSync(extra, "utf8")] : [])];
}

/** Any certificate in the CA file is an anchor, self-signed or not. Making this is slow, so connections share it. */
export async function secureContextOf({
  ca,
  cert,
  key,
  rejectUnauthorized,
}: RequestOptions): Promise<SecureContext> {
  const authorities = ca ?? (rejectUnauthorized === false ? undefined : await defaultAuthorities());
  return createSecureContext({ ca: authorities, cert, key, allowPartialTrustChain: true });
}

/** The agent that the library made, kept alive. */
export function agentOf({ agent, rejectUnauthorized }: RequestOptions, secureContext: SecureContext): Agent {
  if (!(agent instanceof Agent)) throw new Error("the client library gave no agent");
  return Object.assign(agent, {
    keepAlive: true,
    maxFreeSockets: KEPT_CONNECTIONS,
    options: { ...fieldsAt(agent, "options"), secureContext },
    // For an https proxy, which Go trusts as it does the server.
    proxyRequestOptions: { secureContext, rejectUnauthorized },
  });
}
