import type { Command } from "commander";
import { z } from "zod";
import { BadInput } from "@/lib/base/errors";
import { optionsOf } from "@/server/flags";
import { type SluiceAddress, sluiceAddress } from "@/server/remote/address";

const serverOption = z.object({ server: sluiceAddress.optional() });

const OWN_READING = [
  "kubeconfig",
  "context",
  "contexts",
  "allContexts",
  "snapshot",
  "demo",
  "demoFleet",
  "now",
  "katalog",
  "runtimeUrl",
  "watchNamespace",
  "history",
];

/** The running Sluice that a command is to ask. A flag that names what to read wins over `SLUICE_SERVER`. */
export function serverOf(command: Command): SluiceAddress | undefined {
  const { server } = optionsOf(command, serverOption);
  const isFlag = (name: string): boolean => command.getOptionValueSource(name) === "cli";
  const other = command.options.find(
    (option) => OWN_READING.includes(option.attributeName()) && isFlag(option.attributeName()),
  );
  if (other && isFlag("server"))
    throw new BadInput(`Give --server or ${other.long}, not both: the server decides what it reads.`);
  return other ? undefined : server;
}
