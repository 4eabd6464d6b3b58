import type { Command, Option } from "commander";
import { capitalized } from "@/lib/base/words";
import { COMMANDS } from "@/server/cli/commands";
import { examplesAsText, EXIT_CODES, helpOf, OTHER_VARIABLES, VARIABLES_NOTE } from "@/server/cli/help";
import { variableOf } from "@/server/flags";
import { code, markdownTable } from "./markdown";

/** Help is plain text, in which a flag or a variable has no marks. */
const marked = (text: string): string =>
  text.replace(/`[^`]*`|(?<![\w-])(--[a-z][\w-]*|[A-Z]+(?:_[A-Z]+)+)/g, (all, name?: string) =>
    name ? code(name) : all,
  );

const isSame = (left: Option, right: Option): boolean =>
  left.flags === right.flags && left.description === right.description;

const takersOf = (option: Option): Command[] =>
  COMMANDS.filter(({ options }) => options.some((other) => isSame(option, other)));

const isCommon = (option: Option): boolean => takersOf(option).length > COMMANDS.length / 2;

function flagTable(options: readonly Option[], withoutVariable: string[] = []): string {
  return markdownTable(
    ["Flag", "Variable", "Meaning"],
    options.map((option) => [
      code(option.flags),
      withoutVariable.includes(option.long ?? "") ? "" : code(variableOf(option)),
      marked(option.description),
    ]),
  );
}

function commonFlags(): string[] {
  const groups = new Map<string, Option[]>();
  for (const option of COMMANDS.flatMap(({ options }) => options).filter(isCommon)) {
    const others = COMMANDS.filter((command) => !takersOf(option).includes(command));
    const names = new Intl.ListFormat("en-GB").format(others.map((command) => code(command.name())));
    const lead = names ? `Every command but ${names} takes:` : "Every command takes:";
    const group = groups.get(lead) ?? [];
    if (!group.some((other) => isSame(option, other))) groups.set(lead, [...group, option]);
  }
  return [...groups].flatMap(([lead, options]) => [lead, flagTable(options)]);
}

function sectionOf(command: Command): (string | undefined)[] {
  const help = helpOf(command);
  const argumentRows = command.registeredArguments.map((argument) => [
    code(argument.name()),
    marked(argument.description),
  ]);
  return [
    `## sluice ${command.name()}`,
    `${capitalized(command.description())}. Usage: ${code(`sluice ${command.name()} ${command.usage()}`)}`,
    help && `\`\`\`sh\n${examplesAsText(help)}\n\`\`\``,
    markdownTable(["Argument", "Meaning"], argumentRows),
    flagTable(
      command.options.filter((option) => !isCommon(option)),
      help?.withoutVariable,
    ),
    help?.notes && marked(help.notes),
    help?.failsWhen && marked(`It exits 1 when ${help.failsWhen}.`),
  ];
}

export function commandsPage(): string {
  const blocks = [
    "# Commands",
    "<!-- Generated from server/cli by `npm run generate`. -->",
    "`sluice COMMAND --help` prints the same. [Configuration](configuration.md) has the limits and the logs.",
    markdownTable(
      ["Command", "Does"],
      COMMANDS.map((one) => [`[${code(one.name())}](#sluice-${one.name()})`, capitalized(one.description())]),
    ),
    "## Common flags",
    ...commonFlags(),
    "## Variables",
    marked(VARIABLES_NOTE),
    markdownTable(
      ["Other variables", "Meaning"],
      Object.entries(OTHER_VARIABLES).map(([name, meaning]) => [code(name), marked(meaning)]),
    ),
    "## Exit codes",
    markdownTable(["Code", "Meaning"], Object.entries(EXIT_CODES)),
    ...COMMANDS.flatMap(sectionOf),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
