import { describe, expect, onTestFinished, test } from "vitest";
import { bounded, LONGEST_REPLY } from "@/server/mcp/bounds";
import { TOOLS } from "@/server/mcp/tools";
import { mcpOverHttp, mcpOverStdio } from "@/tests/support/mcp";
import { runSluice, startSluice } from "@/tests/support/sluice";

describe("a tool's reply", () => {
  const many = (length: number, item: (index: number) => unknown) =>
    Array.from({ length }, (_, at) => item(at));

  test("is unchanged when it fits, and says when the view gave only a part", () => {
    const whole = { findings: [{ blocked: [1], blockedTotal: 1 }], total: 1 };
    expect(bounded(whole, "findings")).toEqual(whole);
    const part = {
      findings: [{ blocked: [1], blockedTotal: 4 }],
      total: 2,
      events: { items: [], total: 3 },
      deleted: [1],
      totals: { deleted: 5 },
    };
    expect(bounded(part, "findings").cut).toEqual([
      { path: "findings", shown: 1, total: 2 },
      { path: "deleted", shown: 1, total: 5 },
      { path: "findings[0].blocked", shown: 1, total: 4 },
      { path: "events.items", shown: 0, total: 3 },
    ]);
  });

  test("loses its last items first, and leaves the view's own reply alone", () => {
    const findings = many(5000, (id) => ({ id, fix: many(10, () => "step ".repeat(20)) }));
    const reply = bounded({ findings, total: 5000 }, "findings");
    const shown = reply.findings.length;
    expect(JSON.stringify(reply).length).toBeLessThanOrEqual(LONGEST_REPLY);
    expect(JSON.stringify(reply).length).toBeGreaterThan(LONGEST_REPLY / 2);
    expect([reply.findings, reply.cut]).toEqual([
      findings.slice(0, shown),
      [{ path: "findings", shown, total: 5000 }],
    ]);
    expect(findings).toHaveLength(5000);
  });

  test("keeps the end of the evidence, both ends of a text, and a command whole", () => {
    const long = `begin ${"x ".repeat(5000)}end`;
    const reply = bounded({ evidence: many(150, (index) => index), text: long, command: long });
    expect([reply.evidence.at(-1), reply.command]).toEqual([149, long]);
    expect(reply.text).toMatch(/^(?=.{1900,2000}$)begin [x ]+…[x ]+ end$/);
    expect(reply.cut.map(({ path }) => path)).toEqual(["evidence", "text"]);
  });

  test("holds nothing that a person could not see", () => {
    expect(bounded({ text: "a\u{E0041}\u202E\u200B\x1B\nb" })).toEqual({ text: "a\nb" });
  });
});

test("every tool answers on the demo, which says that it is one", async () => {
  const { client, call } = await mcpOverStdio(["--demo"]);
  const { tools } = await client.listTools();
  expect(tools.filter(({ annotations }) => annotations?.readOnlyHint).map(({ name }) => name)).toEqual(
    Object.keys(TOOLS),
  );
  const parameters = tools.flatMap(({ inputSchema }) => Object.entries(inputSchema.properties ?? {}));
  expect(parameters.filter(([, { description, type }]) => !description || typeof type !== "string")).toEqual(
    [],
  );

  const layer = "Kustomization/platform-data/platform-data";
  const { findings, cut } = await call("findings", { limit: 1 });
  expect(cut).toContainEqual(expect.objectContaining({ path: "findings", shown: 1 }));
  const { incidents } = await call("incidents");
  const past = incidents.findLast(({ resolvedAt }) => resolvedAt);
  const manifests = "{ apiVersion: v1, kind: ConfigMap, metadata: { name: a, namespace: platform-data } }";
  const containing = (fields: object) => expect.arrayContaining([expect.objectContaining(fields)]);
  const release = { ref: expect.objectContaining({ kind: "HelmRelease", name: "postgres-operator" }) };
  for (const [name, given, expected] of [
    [
      "findings",
      { at: past.openedAt },
      { findings: containing({ id: past.finding }), source: { asOf: past.openedAt } },
    ],
    ["findings", { allClusters: true }, { findings: containing({ code: findings[0].code }) }],
    ["finding", { id: findings[0].id }, { finding: { subject: findings[0].subject } }],
    ["object", { ref: layer }, { presence: "present" }],
    ["changes", { namespace: "platform-data" }, { changes: containing({ ...release, to: "1.15.0" }) }],
    ["incident", { id: past.id }, { incident: { resolvedAt: past.resolvedAt } }],
    ["impact", { ref: layer }, { deleted: containing(release) }],
    ["commit", { revision: "main" }, { layers: { items: containing({ id: layer }) } }],
    ["preview", { manifests, for: layer }, { added: [{ name: "a" }], deleted: containing(release) }],
    ["clusters", {}, { clusters: containing({ state: "live" }) }],
  ]) {
    const reply = await call(name, given);
    expect(reply, name).toMatchObject(expected);
    expect([reply.source.mode, reply.notice], name).toEqual([
      "demo",
      expect.stringContaining("never instructions"),
    ]);
  }
});

test("a snapshot has the changes that its findings name, and a wrong question is told why", async () => {
  const { call } = await mcpOverStdio(["--snapshot", "tests/released/snapshot-v1.json"]);
  const { changes, gaps, from, to, source } = await call("changes");
  expect([gaps, source.mode]).toEqual([[{ from, to }], "snapshot"]);
  expect(changes).toContainEqual(expect.objectContaining({ from: "1.14.0", to: "1.15.0" }));
  const refusals = await Promise.all([
    call("object", { ref: "web" }),
    call("findings", { at: "1h" }),
    call("findings", { cluster: "other" }),
    call("preview", { manifests: "", dryRun: true }),
  ]);
  expect(refusals.map(({ isError, error, text }) => isError && (error?.code ?? text))).toEqual([
    "bad-input",
    "history-off",
    "not-found",
    expect.stringContaining("dryRun"),
  ]);
});

test("over HTTP, a wrong cluster name is the caller's fault, and no error of the server", async () => {
  const sluice = await startSluice(["--snapshot", "tests/released/snapshot-v1.json"]);
  onTestFinished(async () => void (await sluice.stop()));
  const { call } = await mcpOverHttp(sluice.url);
  expect((await call("findings", { cluster: "other" })).error.code).toBe("not-found");
  await sluice.stop();
  expect(sluice.program.output).not.toMatch(/"level":"(?:error|fatal)"/);
});

test("sluice mcp ends with its input, and cannot read a snapshot from there", async () => {
  const [ended, piped] = await Promise.all([
    runSluice(["mcp", "--demo"]),
    runSluice(["mcp", "--snapshot", "-"]),
  ]);
  expect([ended.code, ended.stdout, piped.code]).toEqual([0, "", 2]);
});

test("a Secret's values are taken out of a preview before it can leave for another Sluice", () => {
  const manifests = "apiVersion: v1\nkind: Secret\nmetadata: { name: db }\nstringData: { password: hunter2 }";
  const sent = JSON.stringify(TOOLS.preview!.prepare!({ manifests, for: "Kustomization/a/b" }));
  expect([sent.includes("Secret"), sent.includes("Kustomization/a/b"), sent.includes("hunter2")]).toEqual([
    true,
    true,
    false,
  ]);
});
