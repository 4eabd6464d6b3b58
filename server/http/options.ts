import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { z } from "zod";
import { BadInput, messageOf } from "@/lib/base/errors";
import { DAY, MINUTE, parseDuration } from "@/lib/base/time";
import { AUTH_MODES } from "@/server/access/access";
import { parseGroupList } from "@/server/access/groups";
import { PROXY_HEADERS } from "@/server/access/proxy";
import { listOption, optionsOf, repeated, switchOption } from "@/server/flags";
import { isLoopback } from "./hosts";

const SHORTEST_SECRET = 16;
const OWN_PATHS = ["api", "_next", "healthz", "readyz", "metrics"];

const NOT_A_PORT = "expected a port from 0 to 65535";
const port = z.string().regex(/^\d+$/, NOT_A_PORT).transform(Number).pipe(z.number().max(65535, NOT_A_PORT));

const NOT_A_COUNT = "expected a whole number above 0";
const count = z.coerce.number(NOT_A_COUNT).int(NOT_A_COUNT).min(1, NOT_A_COUNT);

const address = z
  .string()
  .min(1, "expected an address")
  .transform((host) => host.replace(/^\[(.*)\]$/, "$1"));

const headerName = z.string().regex(/^[\w-]+$/, "expected a header name");

// It is written into scripts as it is, so it may hold nothing that needs escaping.
const basePath = z
  .string()
  .transform((path) => path.replace(/^\/?/, "/").replace(/\/$/, ""))
  .refine((path) => /^(\/[\w~-][\w.~-]*)*$/.test(path), "expected a path such as /ops/sluice")
  .refine((path) => !OWN_PATHS.includes(path.slice(1)), "Sluice uses this path itself");

function listOf(separator: RegExp, item: z.ZodType<string, string>): z.ZodType<string[]> {
  return listOption
    .transform((given) => given.flatMap((text) => text.split(separator)).filter(Boolean))
    .pipe(z.array(item));
}

const ancestor = z
  .string()
  .transform((text) => text.replace(/^'?(self|none)'?$/, "'$1'").replace(/\/$/, ""))
  .refine(
    (text) => /^('self'|'none'|https?:\/\/(\*\.)?[a-z\d][a-z\d.-]*(:(\d+|\*))?)$/i.test(text),
    "expected self, or an origin such as https://portal.example.com",
  );

const hostName = z.string().regex(/^[a-z\d][a-z\d.-]*$/i, "expected a host name, without scheme or port");

const NOT_A_GRACE = "expected a duration such as 30m, from 0 to 24h";
const grace = z
  .string()
  .transform(parseDuration)
  .pipe(z.number(NOT_A_GRACE).max(DAY, NOT_A_GRACE).transform(Math.ceil));

const schema = z.object({
  host: address.default("127.0.0.1"),
  port: port.default(3000),
  metricsHost: address.optional(),
  metricsPort: port.optional(),
  basePath: basePath.default(""),
  frameAncestors: listOf(/[\s,]+/, ancestor),
  allowedHosts: listOf(/[\s,]+/, hostName.toLowerCase()),
  readOnly: switchOption,
  auth: z.enum(AUTH_MODES, "expected none, proxy or token").default("none"),
  userHeader: headerName.default(PROXY_HEADERS.user),
  groupsHeader: headerName.default(PROXY_HEADERS.groups),
  userPrefix: z.string().trim().default(""),
  groupsPrefix: z.string().trim().default(""),
  allowedGroups: z
    .union([z.string(), z.array(z.string())])
    .default([])
    .transform((given) => [given].flat().flatMap(parseGroupList)),
  proxySecret: z.string().optional(),
  proxySecretFile: z.string().optional(),
  proxySecretHeader: headerName.default(PROXY_HEADERS.secret),
  tokenHeader: headerName.default("Authorization"),
  outageGrace: grace.default(30 * MINUTE),
  requestBurst: count.default(600),
  requestRate: count.default(100),
  maxStreams: count.default(256),
});

export type ServeOptions = z.output<typeof schema>;

export function withServeFlags(command: Command): Command {
  return command
    .option("--host <address>", "address to listen on (default: 127.0.0.1)")
    .option("--port <number>", "port to listen on; 0 picks a free one (default: 3000)")
    .option("--metrics-port <number>", "also serve /healthz, /readyz and /metrics, and nothing else, here")
    .option("--metrics-host <address>", "address for --metrics-port (default: as --host)")
    .option(
      "--base-path <path>",
      "serve under this path, such as /ops/sluice; the proxy must not strip it; needs a writable TMPDIR",
    )
    .option(
      "--frame-ancestors <origins>",
      "origins that may show Sluice in a frame, such as https://*.example.com or self (default: none)",
      repeated,
    )
    .option(
      "--allowed-hosts <names>",
      "behind a proxy, refuse any other Host header but loopback names",
      repeated,
    )
    .option("--read-only", "turn actions off")
    .option("--auth <mode>", "none (default; loopback only), proxy (identity headers) or token")
    .option("--user-header <name>", "proxy: header with the user (default: X-Forwarded-Email)")
    .option(
      "--groups-header <name>",
      "proxy: header with the groups, separated by commas (default: X-Forwarded-Groups)",
    )
    .option("--user-prefix <text>", "proxy: put before the user, as the API server does")
    .option("--groups-prefix <text>", "proxy: put before each group, as the API server does")
    .option(
      "--allowed-groups <names>",
      'proxy: drop every other group; give each with its prefix, and quote one with a comma: ops,"Sales, EMEA"',
      repeated,
    )
    .option(
      "--proxy-secret <text>",
      "proxy: 16 characters or more that the proxy must send; other processes can read a flag, so prefer the variable or a file",
    )
    .option("--proxy-secret-file <file>", "proxy: read the secret from a file, at start")
    .option(
      "--proxy-secret-header <name>",
      "proxy: header with the secret; in Authorization it is the Basic password (default: X-Sluice-Proxy-Secret)",
    )
    .option(
      "--token-header <name>",
      "token: header with the token; any but Authorization holds it without Bearer (default: Authorization)",
    )
    .option(
      "--outage-grace <duration>",
      "while the API server is away, viewers keep what they could see for this long; 0 turns that off (default: 30m)",
    )
    .option("--request-burst <number>", "requests that one identity may send at once (default: 600)")
    .option("--request-rate <number>", "requests a second after that burst (default: 100)")
    .option("--max-streams <number>", "streams that one identity may hold open (default: 256)");
}

function proxySecretOf({ proxySecret, proxySecretFile }: ServeOptions): string | undefined {
  if (proxySecretFile === undefined) return proxySecret;
  if (proxySecret !== undefined) throw new BadInput("Give --proxy-secret or --proxy-secret-file, not both.");
  try {
    return readFileSync(proxySecretFile, "utf8").trim();
  } catch (error) {
    throw new BadInput(`--proxy-secret-file: ${messageOf(error)}`);
  }
}

/** Refuses settings under which a stranger could reach Sluice, or say who they are. */
function checkExposure({ auth, host, proxySecret, allowedHosts }: ServeOptions): void {
  if (auth === "none" && !isLoopback(host)) {
    throw new BadInput(
      `--auth none serves loopback only, since every visitor acts with your credentials. To listen on ${host}, use --auth token or --auth proxy.`,
    );
  }
  if (auth === "none" && allowedHosts.length > 0) {
    throw new BadInput(
      "--auth none serves loopback hosts only, so --allowed-hosts needs --auth token or proxy.",
    );
  }
  if (auth !== "proxy" && proxySecret !== undefined) throw new BadInput("A proxy secret needs --auth proxy.");
  if (auth === "proxy" && proxySecret === undefined && !isLoopback(host)) {
    throw new BadInput(
      `--auth proxy on ${host} needs a proxy secret, or whoever reaches the port can claim any identity. Set SLUICE_PROXY_SECRET or --proxy-secret-file, or listen on 127.0.0.1 beside the proxy.`,
    );
  }
  if (proxySecret !== undefined && proxySecret.length < SHORTEST_SECRET) {
    throw new BadInput(`The proxy secret must have at least ${SHORTEST_SECRET} characters.`);
  }
}

export function serveOptionsOf(command: Command): ServeOptions {
  const given = optionsOf(command, schema);
  const options = { ...given, proxySecret: proxySecretOf(given) };
  checkExposure(options);
  return options;
}
