import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const matchesIn = (text: string, pattern: RegExp) =>
  [...new Set([...text.matchAll(pattern)].map(([, code]) => code))].sort();

test("docs/causes.md has a row with a fix for every code, and for no other", () => {
  const files = readdirSync("lib/triage", { recursive: true, encoding: "utf8" }).filter((file) =>
    file.endsWith(".ts"),
  );
  const source = files.map((file) => readFileSync(`lib/triage/${file}`, "utf8")).join("\n");
  const documented = matchesIn(
    readFileSync("docs/causes.md", "utf8"),
    /^\| `([a-z-]+)` \|(?: [^|]+ \|){3}$/gm,
  );
  expect(documented).toEqual(matchesIn(source, /\bcode: "([a-z-]+)"/g));
});
