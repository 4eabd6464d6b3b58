#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { messageOf, SluiceError } from "@/lib/base/errors";
import { textAt } from "@/lib/base/fields";
import { COMMANDS } from "./commands";
import { serveCommand } from "./commands/serve";
import { EXIT, withHelp } from "./help";
import { PROGRAM } from "@/server/program-name";
import { writeText } from "./terminal";
import manifest from "@/package.json";

const PROGRAM_HELP = {
  examples: {
    "What is stuck in the cluster of your current context, and why": "sluice triage",
    "The dashboard, on a made-up cluster": "sluice --demo",
    "A command's flags and examples": "sluice triage --help",
  },
};

/** kubectl takes `-n=shop` and `-o=json`. */
function withoutEqualsSign(word: string): string {
  return word.replace(/^(-[a-z])=(?=.)/, "$1");
}

/** Lets flags come before the command, as kubectl does: `sluice --context prod triage`. */
function commandFirst(words: string[]): string[] {
  const takesValue = (word: string | undefined): boolean =>
    COMMANDS.some(({ options }) =>
      options.some((flag) => flag.required && word && [flag.long, flag.short].includes(word)),
    );
  const at = words.findIndex((word, index) => !word.startsWith("-") && !takesValue(words[index - 1]));
  return at > 0 ? [...words.slice(at, at + 1), ...words.toSpliced(at, 1)] : words;
}

async function run(words: string[]): Promise<void> {
  const program = new Command(PROGRAM)
    .description(manifest.description)
    .version(manifest.version)
    .exitOverride();
  withHelp(program, PROGRAM_HELP);
  for (const command of COMMANDS)
    program.addCommand(command.exitOverride(), { isDefault: command === serveCommand });
  const ordered = commandFirst(words.map(withoutEqualsSign));
  const [first = "-"] = ordered;
  const names = COMMANDS.map((command) => command.name());
  if (!first.startsWith("-") && first !== "help" && !names.includes(first)) {
    program.error(`sluice: "${first}" is not a command. The commands are ${names.join(", ")}.`);
  }
  await program.parseAsync(ordered, { from: "user" });
}

const isClosedPipe = (error: unknown): boolean => textAt(error, "code") === "EPIPE";

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.badInput;
  if (isClosedPipe(error)) return 0;
  const expected = error instanceof SluiceError;
  writeText(
    process.stderr,
    `sluice: ${(!expected && error instanceof Error && error.stack) || messageOf(error)}`,
  );
  return expected ? EXIT.badInput : EXIT.crashed;
}

// `sluice layers | head` closes the pipe early, which is no failure, and a server outlives whoever read its log.
process.stdout.on("error", (error) => isClosedPipe(error) || process.exit(exitCodeFor(error)));
// Unhandled, this error would be reported on standard error, and so cause itself for ever.
process.stderr.on("error", () => undefined);

await run(process.argv.slice(2)).catch((error: unknown) => {
  process.exitCode = exitCodeFor(error);
});
