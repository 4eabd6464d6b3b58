import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { GENERATED_FILES } from "@/scripts/generated-files";
import { COMMANDS } from "@/server/cli/commands";
import { helpOf } from "@/server/cli/help";

test.each(Object.entries(GENERATED_FILES))(
  "%s is up to date, or else run `npm run generate`",
  (path, contents) => {
    expect(readFileSync(path, "utf8").split("\n")).toEqual(contents().split("\n"));
  },
);

test.each(COMMANDS.map((command) => [command.name(), command]))(
  "%s has examples, which use only flags that it takes",
  (name, command) => {
    const lines = Object.values(helpOf(command)?.examples ?? {});
    expect(lines).not.toEqual([]);
    for (const line of lines) {
      const [given = "serve", ...words] = /\bsluice\b([^|>]*)/.exec(line)![1].match(/\S+/g) ?? [];
      expect([given, command.parseOptions(words).unknown], line).toEqual([name, []]);
    }
  },
);
