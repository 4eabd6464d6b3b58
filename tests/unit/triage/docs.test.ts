import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CAUSES } from "@/lib/triage/catalogue";

test("some rule gives every code of the catalogue", () => {
  const source = readdirSync("lib", { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts") && file !== "triage/catalogue.ts")
    .map((file) => readFileSync(`lib/${file}`, "utf8"))
    .join("\n");
  expect(Object.keys(CAUSES).filter((code) => !source.includes(`"${code}"`))).toEqual([]);
});
