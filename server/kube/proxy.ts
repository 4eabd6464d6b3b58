import { BlockList, isIP } from "node:net";

export function isLoopbackUrl({ hostname }: URL): boolean {
  return /^(?:localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(hostname);
}

function isInRange(host: string, address: string, bits: number): boolean {
  const version = isIP(host);
  if (version === 0 || version !== isIP(address) || !(bits <= (version === 4 ? 32 : 128))) return false;
  const [range, family] = [new BlockList(), version === 4 ? "ipv4" : "ipv6"] as const;
  range.addSubnet(address, bits, family);
  return range.check(host, family);
}

/** An entry of `NO_PROXY`: `*`, a range, or a host with its subdomains and perhaps a port. */
function exempts(entry: string, server: URL): boolean {
  const host = server.hostname.replace(/^\[|\]$/g, "");
  const [, address, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (address) return isInRange(host, address, Number(bits));
  if (entry === "*" || entry === host) return true;
  const [, name = "", port] = /^\*?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  if (port && port !== (server.port || (server.protocol === "https:" ? "443" : "80"))) return false;
  return name === server.hostname || host.endsWith(name.startsWith(".") ? name : `.${name}`);
}

/** The proxy that kubectl would use when the kubeconfig names none. */
export function proxyFor(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const proxy =
    server.protocol === "https:" ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  if (!proxy || isLoopbackUrl(server)) return undefined;
  const exemptions = (env.NO_PROXY || env.no_proxy || "").toLowerCase().split(/[\s,]+/);
  if (exemptions.some((entry) => entry && exempts(entry, server))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}
