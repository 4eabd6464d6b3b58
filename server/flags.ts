import { type Command, Option } from "commander";
import { z } from "zod";
import { BadInput } from "@/lib/base/errors";

/** For a flag that takes no value. Its variable may say `true`, `false`, `1` or `0`. */
export const switchOption = z.union([z.boolean(), z.stringbool()], "expected true or false").default(false);

/** For a repeatable flag. Its variable is a comma-separated list. */
export const listOption = z
  .union([z.array(z.string()), z.string().transform((text) => text.split(",").map((item) => item.trim()))])
  .default([]);

/** Commander's parser for a repeatable flag. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** kubectl's users type it by habit. */
export function allNamespacesFlag(): Option {
  return new Option("-A, --all-namespaces", "every namespace, which is the default").conflicts("namespace");
}

export function variableOf(option: Option): string {
  return `SLUICE_${option.name().replaceAll("-", "_").toUpperCase()}`;
}

/** A command's flags, each falling back to its `SLUICE_` variable. Defaults belong in the schema. */
export function optionsOf<Schema extends z.ZodType>(command: Command, schema: Schema): z.output<Schema> {
  const given: Record<string, unknown> = { ...command.opts() };
  const spelling = new Map<PropertyKey | undefined, string>();
  for (const option of command.options) {
    const name = option.attributeName();
    const isOverridden =
      command.getOptionValueSource(name) === "cli" ||
      (name === "namespace" && command.getOptionValue("allNamespaces") === true);
    const variable = isOverridden ? undefined : process.env[variableOf(option)];
    if (variable) given[name] = variable;
    spelling.set(name, variable ? variableOf(option) : `--${option.name()}`);
  }
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => {
    const flag = spelling.get(path[0]);
    return flag ? `${flag}: ${message}` : message;
  });
  throw new BadInput(problems.join("\n"));
}
