import { Command } from "commander";
import { z } from "zod";
import type { Params } from "@/lib/api/address";
import { UNPAGED } from "@/lib/api/params";
import type { ReplyOf, ViewName } from "@/lib/api/registry";
import { BadInput } from "@/lib/base/errors";
import { listInWords } from "@/lib/base/words";
import { optionsOf } from "@/server/flags";
import { clusterNamesOf } from "./fleet";
import { withLocalReader } from "./local";
import { atOf, withPastFlags } from "./past";
import type { Reader } from "./reader";
import { serverOf } from "./server";
import { withSourceFlags } from "./source";
import { paint, writeText } from "./terminal";

const outputOptions = z.object({ output: z.enum(["text", "json"]).default("text") });

export function withReaderFlags(command: Command): Command {
  return withPastFlags(withSourceFlags(command))
    .option("--server <url>", "ask a running Sluice instead of the cluster, with the token in SLUICE_TOKEN")
    .option("--cluster <name>", "only this one of --contexts, or of the clusters of --server");
}

export function reportCommand(name: string, description: string): Command {
  return withReaderFlags(new Command(name).description(description)).option(
    "-o, --output <format>",
    "text (default) or json",
  );
}

/** The one cluster that a report is about, where there is a choice: by default the first. A command that writes never guesses. */
export async function oneClusterOf(command: Command, writes = false): Promise<string | undefined> {
  const names = await clusterNamesOf(command);
  if (names.length > 1 && writes)
    throw new BadInput(`Say which cluster with --cluster: ${listInWords(names, 8)}.`);
  if (names.length > 1)
    writeText(
      process.stderr,
      `sluice: This is ${names[0]}, the first of ${names.length} clusters. --cluster picks another.`,
    );
  return names[0];
}

export async function withReader<Result>(
  command: Command,
  work: (reader: Reader) => Promise<Result>,
  { writes = false } = {},
): Promise<Result> {
  const [server, at] = [serverOf(command), atOf(command)];
  const cluster = await oneClusterOf(command, writes);
  if (!server) return withLocalReader(command, work, cluster);
  const reader = await new (await import("./remote")).Server(server.url, at).reader(cluster);
  const { problem, mode, rewound } = reader.source;
  if (problem) writeText(process.stderr, `sluice: The server's data is old. ${problem}`);
  if ((rewound?.from ?? mode) === "demo")
    writeText(process.stderr, "sluice: That server shows the demo, not a cluster.");
  return work(reader);
}

/** It checks `--output` at once, before any work. */
export function printerOf(
  command: Command,
): (reply: object, asText: () => string | Promise<string>) => Promise<void> {
  const { output } = optionsOf(command, outputOptions);
  return async (reply, asText) => {
    if (output === "json") process.stdout.write(`${JSON.stringify(reply, null, 2)}\n`);
    else writeText(process.stdout, await asText());
  };
}

/** Prints a view's whole answer as JSON or as text for people, and returns it. */
export function report<Name extends ViewName>(
  command: Command,
  name: Name,
  params: Params,
  asText: (reply: ReplyOf<Name>, reader: Reader) => string | Promise<string>,
  /** Sees the answer before anything is printed, and may throw. */
  inspect?: (reply: ReplyOf<Name>) => void,
): Promise<ReplyOf<Name>> {
  const print = printerOf(command);
  return withReader(command, async (reader) => {
    const reply = await reader.ask(name, { ...params, ...UNPAGED });
    inspect?.(reply);
    const { rewound } = reader.source;
    const banner = rewound ? `${paint("bold", `As it was at ${rewound.at}`)}\n\n` : "";
    await print(reply, async () => banner + (await asText(reply, reader)));
    return reply;
  });
}
