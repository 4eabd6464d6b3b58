// Anyone who can write a status or an Event chooses the text that these patterns run on, in the server's one thread.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { expect, test, vi } from "vitest";
import { slowPartsOf } from "@/tests/support/patterns";
import { ROOT } from "@/tests/support/tools";

type Pattern = Pick<RegExp, "source" | "flags">;

// `input` reads the user's own files, and `base` reads numbers and the syntax of patterns.
const NOT_CLUSTER_TEXT = /^(?:input|base)\//;

const slowAmong = (patterns: Pattern[]) =>
  patterns.flatMap((pattern) => slowPartsOf(pattern).map((part) => `${part} in /${pattern.source}/`));

function literalsIn(file: string) {
  const found: Pattern[] = [];
  const visit = (node: ts.Node) => {
    if (ts.isRegularExpressionLiteral(node)) {
      const end = node.text.lastIndexOf("/");
      found.push({ source: node.text.slice(1, end), flags: node.text.slice(end + 1) });
    }
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, readFileSync(join(ROOT, "lib", file), "utf8"), ts.ScriptTarget.Latest));
  return found;
}

test.each([
  [/\w+:\/\//, ["\\w+"]],
  [/denied.* for/, [".*"]],
  [/\s+$/, ["\\s+"]],
  [/^(.+)\/(.+)!/, [".+"]],
  [/\b\w+:\/\/\S+/, []],
  [/denied.{0,300} for/, []],
  [/secret '[^']+' not found/, []],
  [/^\w+\/\S+ deleted/, []],
])("the check finds what is slow in %s", (pattern, parts) => {
  expect(slowPartsOf(pattern)).toEqual(parts);
});

test("no pattern takes time with the square of a message's length; bound the repetition, as in .{0,300}", () => {
  const files = readdirSync(join(ROOT, "lib"), { recursive: true, encoding: "utf8" });
  const patterns = files
    .filter((file) => file.endsWith(".ts") && !NOT_CLUSTER_TEXT.test(file))
    .flatMap(literalsIn);
  expect(patterns.length).toBeGreaterThan(500);
  expect(slowAmong(patterns)).toEqual([]);
});

test("nor does one that is put together from parts, as some known errors are", async () => {
  const built: RegExp[] = [];
  const construct = (target: RegExpConstructor, parts: [string, string]) => {
    const pattern = new target(...parts);
    if (/\/lib\/(?!input|base)/.test(new Error().stack!.split("\n")[2]!.replace(/.*node_modules.*/, "")))
      built.push(pattern);
    return pattern;
  };
  // An earlier test in this worker may have loaded them.
  vi.resetModules();
  vi.stubGlobal("RegExp", new Proxy(RegExp, { construct }));
  await import("@/lib/api/registry").finally(() => vi.unstubAllGlobals());
  expect(built.length).toBeGreaterThan(15);
  expect(slowAmong(built)).toEqual([]);
});
