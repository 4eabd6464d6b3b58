import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { forTerminal, paint } from "@/server/cli/terminal";
import { runSluice } from "@/tests/support/sluice";

const pod = (name: string) => `apiVersion: v1\nkind: Pod\nmetadata: {name: ${name}, namespace: a}\n`;
const folder = mkdtempSync(join(tmpdir(), "sluice-"));
afterAll(() => rmSync(folder, { recursive: true }));

test.concurrent("folders, files and standard input add up, and a malformed object is reported", async () => {
  mkdirSync(join(folder, "dump/inner"), { recursive: true });
  writeFileSync(join(folder, "dump/inner/one.yml"), pod("one"));
  writeFileSync(join(folder, "dump/notes.txt"), "{ not YAML");
  writeFileSync(join(folder, "two"), `${pod("two")}---\nkind: Pod\n`);
  const sources = [join(folder, "dump"), join(folder, "two"), "-"].flatMap((path) => ["--snapshot", path]);
  const input = Buffer.from(`\uFEFF${pod("three")}`, "utf16le");
  const { code, stdout, stderr } = await runSluice(
    [...sources, "snapshot", "--now", "2026-03-01T12:00:00Z"],
    { input },
  );
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    takenAt: "2026-03-01T12:00:00Z",
    items: ["one", "three", "two"].map((name) => ({ metadata: { name } })),
  });
  expect(stderr).toContain("two, line 5: this Pod has no apiVersion.");
});

test.concurrent.each([
  [["triage"], {}, "No cluster is configured"],
  [["triag"], {}, '"triag" is not a command'],
  [["triage", "--nope"], {}, "unknown option '--nope'"],
  [["triage", "--snapshot", "absent.yaml"], {}, "Cannot read absent.yaml: no such file or directory."],
  [["triage", "--snapshot", "-"], {}, "standard input, line 1: it is empty."],
  [["triage", "--demo", "-o", "xml"], {}, "--output: "],
  [["triage", "--snapshot", "-", "--now", "7"], {}, "--now: expected a time"],
  [["triage", "--demo", "--snapshot", "-"], {}, "not both"],
  [["triage"], { SLUICE_DEMO: "perhaps" }, "SLUICE_DEMO: "],
])("sluice %j with %j exits 2 and says why", async (args, env, cause) => {
  const { code, stdout, stderr } = await runSluice(args, { env });
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toContain(cause);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("cluster text cannot steer the terminal", () => {
  const text = paint("red", "a\x1b]0;title\x07\rb");
  expect(forTerminal(text, true)).toBe("\x1b[31ma]0;titleb\x1b[0m");
  expect(forTerminal(text, false)).toBe("a]0;titleb");
});
