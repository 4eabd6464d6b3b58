// What `--help` says beyond the flags. docs/commands.md is generated from the same declarations.
import type { Command } from "commander";
import { asCalled } from "@/server/program-name";

export interface Help {
  /** What each does, and its shell line. A test parses every line. */
  examples: Record<string, string>;
  notes?: string;
  /** When it exits 1. */
  failsWhen?: string;
  /** Flags that only the command line can give. */
  withoutVariable?: string[];
}

export const VARIABLES_NOTE =
  "Each flag is also a variable: --cluster-name is SLUICE_CLUSTER_NAME. A flag wins over its variable. In a variable, a list is separated by commas and a switch is true or false.";

export const OTHER_VARIABLES = {
  KUBECONFIG: "The kubeconfig files, as for kubectl",
  SLUICE_TOKEN: "The bearer token that --server sends",
  SLUICE_LOG_LEVEL: "info by default; debug adds a line for each API request",
  NODE_EXTRA_CA_CERTS: "A file of further certificate authorities to trust",
  XDG_STATE_HOME: "The default history is sluice/history.db in this folder",
};

// A crash is not 1, which is kept for a verdict such as that of `--fail-on`.
export const EXIT = { badInput: 2, crashed: 70 };

export const EXIT_CODES = {
  0: "It ran, whatever it found",
  1: "A check or a plan failed, as each command says",
  [EXIT.badInput]: "Bad usage, bad input or no cluster. The cause is on standard error",
  [EXIT.crashed]: "A bug in Sluice",
};

const declared = new WeakMap<Command, Help>();

export const helpOf = (command: Command): Help | undefined => declared.get(command);

export function examplesAsText({ examples }: Help): string {
  return Object.entries(examples)
    .map(([purpose, line]) => `# ${purpose}\n${line}`)
    .join("\n\n");
}

export function withHelp(command: Command, help: Help): Command {
  declared.set(command, help);
  const { notes, failsWhen, withoutVariable } = help;
  const exceptions = withoutVariable ? ` No variable sets ${withoutVariable.join(" or ")}.` : "";
  const paragraphs = [notes, failsWhen && `It exits 1 when ${failsWhen}.`, VARIABLES_NOTE + exceptions];
  return command.addHelpText("after", () => {
    const wrapped = paragraphs.flatMap((text) =>
      text ? command.createHelp().boxWrap(asCalled(text), 80) : [],
    );
    return [
      "",
      `Examples:\n${asCalled(examplesAsText(help)).replace(/^(?=.)/gm, "  ")}\n`,
      wrapped.join("\n\n"),
    ].join("\n");
  });
}
