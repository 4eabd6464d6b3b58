import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packTar } from "modern-tar";
import { afterAll, expect, test } from "vitest";
import { forTerminal, paint } from "@/server/cli/terminal";
import { buildFailed, kustomization } from "@/tests/support/manifests";
import { runSluice, startSluice } from "@/tests/support/sluice";
import * as make from "@/tests/support/tenancy";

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
  [["triage", "--server", "http://127.0.0.1:1", "--at", ""], {}, "--at: expected a time"],
  [["incidents", "--demo", "--since", "2999-01-01T00:00:00Z"], {}, "is in the future"],
  [["incidents", "--demo", "--severity", "info"], {}, "--severity: expected warning or critical"],
  [
    ["fix", "any", "--snapshot", "tests/cases/inputs/flux-commands.yaml"],
    {},
    "Nothing can be run on a snapshot",
  ],
  [["triage"], { SLUICE_DEMO: "perhaps" }, "SLUICE_DEMO: "],
])("sluice %j with %j exits 2 and says why", async (args, env, cause) => {
  const { code, stdout, stderr } = await runSluice(args, { env });
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toContain(cause);
  expect(stderr).not.toMatch(/^\s+at /m);
});

const layer = (namespace: string, status?: object) =>
  JSON.stringify({ ...kustomization(`${namespace}/web`), ...(status && { status }) });

const members = Object.entries({ "good.json": layer("shop"), "bad.yaml": "a: *b" });
const archive = Buffer.from(
  await packTar(members.map(([name, body]) => ({ header: { name, size: body.length }, body }))),
);

test.concurrent.each([
  ["an archive with a broken file", [], archive, 2, "cannot pass: 1 file could not be read"],
  ["a mistyped namespace", ["-n", "shpo"], layer("shop"), 2, 'named "shpo". Flux has objects in shop.'],
  ["an empty list", [], '{"kind": "List", "items": []}', 2, "no object that Sluice checks could be read"],
  ["manifests", [], layer("shop", {}), 2, "No object in the input has a status"],
  [
    "a healthy namespace",
    ["-n", "shop"],
    layer("shop") + layer("bank", buildFailed()),
    0,
    "No root cause found",
  ],
])("triage --fail-on with %s", async (_, flags, input, expected, words) => {
  const args = ["triage", "--snapshot", "-", "--fail-on", "warning", ...flags];
  const { code, stdout, stderr } = await runSluice(args, { input });
  expect([code, stdout + stderr]).toEqual([expected, expect.stringContaining(words)]);
  expect(stdout).not.toMatch(words.includes("status") ? /No root cause/ : /has a status/);
});

test.concurrent("admit --fail-if-refused does not pass when it could read no webhook", async () => {
  const args = ["admit", "-", "--fail-if-refused", "--snapshot", "tests/cases/inputs/flux-commands.yaml"];
  expect(await runSluice(args, { input: pod("web") })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("cannot pass: The snapshot holds no ValidatingWebhookConfigurations"),
  });
});

test.concurrent("webhooks says when a selector switches one off", async () => {
  const input = JSON.stringify([
    ...make.operator(),
    make.dynamic("tenant-storage", { objectSelector: { matchLabels: { checked: "yes" } } }),
    make.tenant("shop", { storageClasses: { allowed: ["fast"] } }),
  ]);
  const { stdout } = await runSluice(["webhooks", "--snapshot", "-"], { input });
  expect(stdout).toMatch(/tenant-storage is not called for some changes by shop.*checked=yes/);
});

test.concurrent.each(["JSON", "YAML"])(
  "%s that is too large for the heap is exit 2, not a crash",
  async (format) => {
    const input = format === "JSON" ? `[${"{},".repeat(2e6)}{}]` : "- {a: []}\n".repeat(1e6);
    const env = { NODE_OPTIONS: "--max-old-space-size=48" };
    const { code, stderr } = await runSluice(["triage", "--snapshot", "-"], { input, env });
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/^sluice: .*does not fit.*--max-old-space-size=\d+.\n$/),
    ]);
  },
);

test.concurrent("a server whose log pipe is closed goes on serving, and stops on SIGTERM", async () => {
  const sluice = await startSluice(["--demo"], { env: { SLUICE_LOG_LEVEL: "debug" } });
  sluice.program.child.stdout!.destroy();
  sluice.program.child.stderr!.destroy();
  for (let call = 0; call < 3; call++) expect(await sluice.api("findings")).toHaveProperty("findings");
  expect(await sluice.stop()).toBe(0);
});

test("cluster text cannot steer the terminal", () => {
  const text = paint("red", "a\x1b]0;title\x07\rb");
  expect(forTerminal(text, true)).toBe("\x1b[31ma]0;titleb\x1b[0m");
  expect(forTerminal(text, false)).toBe("a]0;titleb");
});
