import { readFileSync } from "node:fs";
import { unescape } from "node:querystring";
import type { Command } from "commander";
import { z } from "zod";
import { labelNameOf, OWN_LABELS } from "@/lib/alerts/labels";
import { BadInput, messageOf } from "@/lib/base/errors";
import { uniqueBy } from "@/lib/base/collections";
import { listOption, optionsOf, repeated } from "@/server/flags";

export interface Address {
  /** Without credentials or a closing slash, so it may be shown. */
  url: string;
  /** `user:password` */
  credentials?: string;
}

/** An `@` in the path is the end of a password whose `/` was not encoded. */
function parseAddress(text: string): Address | undefined {
  if (!URL.canParse(text)) return undefined;
  const { protocol, origin, pathname, search, hash, username, password } = new URL(text);
  if (!/^https?:$/.test(protocol) || search || hash || pathname.includes("@")) return undefined;
  return {
    url: origin + pathname.replace(/(?:\/api\/v2\/alerts)?\/*$/, ""),
    credentials: username || password ? unescape(`${username}:${password}`) : undefined,
  };
}

// No message repeats the value, which may hold a password.
const address = z
  .string()
  .transform(parseAddress)
  .pipe(
    z.custom<Address>(
      (parsed) => parsed !== undefined,
      "expected an http or https URL without a query; percent-encode the signs in a password",
    ),
  );

const publicUrl = address
  .refine(({ credentials }) => !credentials, "people see this address, so it must hold no credentials")
  .transform(({ url }) => url);

const OF_A_CLUSTER = /\?cluster=([^&#]+)$/;

const namespaceLabel = z
  .string()
  .regex(
    /^(?:[a-zA-Z]\w*=)?(?:[a-z\d.-]+\/)?[a-zA-Z\d][\w.-]*$/,
    "expected a label key such as team, or a new name and a key such as tenant=stakater.com/tenant",
  )
  .transform((text): [name: string, key: string] => {
    const [name = "", key = name] = text.split("=");
    return [labelNameOf(name), key];
  })
  .refine(
    ([name]) => !OWN_LABELS.includes(name),
    `Sluice sets ${OWN_LABELS.join(", ")} itself. Give the label another name, as in namespace_name=name`,
  );

const schema = z.object({
  alertmanager: listOption.transform((given) => given.filter(Boolean)).pipe(z.array(address)),
  alertmanagerTokenFile: z.string().optional(),
  alertmanagerExternalUrl: publicUrl.optional(),
  externalUrl: z
    .string()
    .transform((text) => ({ url: text.replace(OF_A_CLUSTER, ""), cluster: OF_A_CLUSTER.exec(text)?.[1] }))
    .pipe(z.object({ url: publicUrl, cluster: z.union([z.string().transform(unescape), z.undefined()]) }))
    .optional(),
  alertNamespaceLabel: listOption
    .pipe(z.array(namespaceLabel))
    .refine((pairs) => new Map(pairs).size === pairs.length, "two labels would have the same name"),
});

export interface AlertOptions {
  alertmanagers: Address[];
  tokenFile?: string;
  /** Where a browser opens Alertmanager. */
  browserUrl: string;
  /** Where a browser opens Sluice. */
  externalUrl?: string;
  /** What that Sluice calls this cluster, if it has several. */
  linkedCluster?: string;
  fromNamespace: ReadonlyMap<string, string>;
}

export function withAlertFlags(command: Command): Command {
  return command
    .option(
      "--alertmanager <url>",
      "send one alert for each root cause here, with a path prefix and user:password@ if needed; repeatable",
      repeated,
    )
    .option(
      "--alertmanager-token-file <file>",
      "a bearer token for each URL that has no password; read again for each request",
    )
    .option(
      "--alertmanager-external-url <url>",
      "where browsers open Alertmanager, for the link to a silence (default: the first one)",
    )
    .option(
      "--external-url <url>",
      "where browsers open Sluice, base path included, for the links in alerts; a member gives its hub's, with ?cluster=NAME (default: its own address with --auth none, else no links)",
    )
    .option(
      "--alert-namespace-label <[name=]key>",
      "copy this label of the Namespace to its alerts; repeatable",
      repeated,
    );
}

/** It is read for each request, since tokens rotate. */
export function readToken(file: string): string {
  const token = readFileSync(file, "utf8").trim();
  if (!/^[!-~]+$/.test(token)) throw new Error("the token file must hold one token and nothing else");
  return token;
}

/** Undefined without an Alertmanager. */
export function alertOptionsOf(command: Command): AlertOptions | undefined {
  const given = optionsOf(command, schema);
  const { alertmanagerTokenFile: tokenFile, externalUrl } = given;
  const alertmanagers = uniqueBy(given.alertmanager, ({ url }) => url);
  const [first] = alertmanagers;
  if (!first) return undefined;
  try {
    if (tokenFile !== undefined) readToken(tokenFile);
  } catch (error) {
    throw new BadInput(`--alertmanager-token-file: ${messageOf(error)}`);
  }
  const browserUrl = given.alertmanagerExternalUrl ?? first.url;
  const fromNamespace = new Map(given.alertNamespaceLabel);
  return {
    alertmanagers,
    tokenFile,
    browserUrl,
    externalUrl: externalUrl?.url,
    linkedCluster: externalUrl?.cluster,
    fromNamespace,
  };
}
