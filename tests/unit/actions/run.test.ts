import { describe, expect, test, vi } from "vitest";
import { REQUESTED_AT } from "@/lib/flux/steps";
import { ingest } from "@/lib/store/ingest";
import { artifact, condition, failing, NEW, OLD } from "@/tests/support/manifests";
import { Bench, settle, step } from "./bench";
import { viewerOf } from "./scopes";
import * as flux from "@/tests/support/manifests";

const [PARENT_SOURCE, PARENT] = ["GitRepository/platform/repo", "Kustomization/platform/teams"];
const [SOURCE, WEB, DB] = ["GitRepository/shop/repo", "Kustomization/shop/web", "Kustomization/shop/db"];
const RELEASE = "HelmRelease/shop/pg";
const WHOLE = [step(PARENT_SOURCE), step(PARENT, { asParent: true }), step(SOURCE), step(WEB)];

const applied = (revision: string) => ({ lastAppliedRevision: revision, lastAttemptedRevision: revision });
const checkingHealth = (revision: string) => ({
  lastAttemptedRevision: revision,
  conditions: [
    condition("Ready", "Unknown", "Progressing", "Reconciliation in progress"),
    condition(
      "Reconciling",
      "True",
      "Progressing",
      `Running health checks for revision ${revision} with a timeout of 5m0s`,
    ),
  ],
});

const estate = () =>
  new Bench([
    flux.gitRepository("platform/repo"),
    flux.kustomization("platform/teams", { spec: { wait: true } }),
    flux.gitRepository("shop/repo"),
    flux.kustomization("shop/db"),
    flux.kustomization("shop/web", { parent: "platform/teams", spec: { dependsOn: [{ name: "db" }] } }),
    flux.helmRelease("shop/pg"),
  ]);

describe("order", () => {
  test("a step is written only once the one before has succeeded, and the end says that the revision moved", async () => {
    const bench = estate();
    const { end, states } = await bench.run(WHOLE);
    expect(bench.written).toEqual([PARENT_SOURCE]);
    await bench.finishPass(PARENT_SOURCE, { artifact: artifact(NEW) });
    expect(bench.written).toEqual([PARENT_SOURCE, PARENT]);
    await bench.finishPass(PARENT, applied(NEW));
    expect(bench.written).toEqual([PARENT_SOURCE, PARENT, SOURCE]);
    await bench.finishPass(SOURCE, { artifact: artifact(NEW) });
    await bench.finishPass(WEB, applied(NEW));
    expect(await end).toMatchObject({
      outcome: "done",
      message: "The revision moved: shop/web went from main@aaaaaaa to main@bbbbbbb.",
    });
    expect(states()).toEqual(["done", "done", "done", "done"]);
  });

  test("success on old input says that the revision did not move", async () => {
    const bench = estate();
    const { end } = await bench.run([step(WEB)]);
    await bench.finishPass(WEB);
    expect(await end).toMatchObject({
      outcome: "done",
      message: "The revision did not move: shop/web is still at main@aaaaaaa.",
    });
  });

  test("a revision that lands before the object's own step still counts as moved", async () => {
    const bench = estate();
    const { end } = await bench.run([step(SOURCE), step(WEB)]);
    await bench.report(WEB, applied(NEW));
    await bench.finishPass(SOURCE, { artifact: artifact(NEW) });
    await bench.finishPass(WEB);
    expect((await end).revisions.at(-1)).toMatchObject({ from: OLD, to: NEW, moved: true });
  });

  test("a source that moves without its reader does not count as moved", async () => {
    const bench = estate();
    const { end } = await bench.run([step(SOURCE), step(DB)]);
    await bench.finishPass(SOURCE, { artifact: artifact(NEW) });
    await bench.finishPass(DB, failing("BuildFailed", "bad yaml"));
    expect(await end).toMatchObject({
      moved: false,
      message: expect.stringContaining("although GitRepository shop/repo fetched main@bbbbbbb"),
    });
  });

  test("a plan for several layers names those that moved", async () => {
    const bench = estate();
    const { end } = await bench.run([step(DB), step(WEB)]);
    await bench.report(SOURCE, { artifact: artifact(NEW) });
    await bench.finishPass(DB, applied(NEW));
    await bench.finishPass(WEB, failing("BuildFailed", "bad yaml"));
    expect(await end).toMatchObject({
      moved: true,
      message: "The revision moved on 1 of 2 layers: shop/db to main@bbbbbbb.",
    });
  });

  test("a failure stops what follows from it, and nothing else", async () => {
    const bench = estate();
    const { end, states, latest } = await bench.run([step(SOURCE), step(WEB), step(RELEASE, { after: [] })]);
    await bench.finishPass(SOURCE, failing("GitOperationFailed", "authentication required"));
    await bench.finishPass(RELEASE);
    expect(await end).toMatchObject({
      outcome: "failed",
      message: "The revision did not move on any layer.",
    });
    expect(states()).toEqual(["failed", "not-run", "done"]);
    expect(latest[0]!.message).toBe("authentication required");
    expect(bench.written).toEqual([SOURCE, RELEASE]);
  });

  test("when the viewer leaves, nothing further is written", async () => {
    const [bench, leave] = [estate(), new AbortController()];
    const { end, states } = await bench.run([step(SOURCE), step(WEB)], {}, { signal: leave.signal });
    leave.abort();
    await bench.finishPass(SOURCE);
    expect((await end).outcome).toBe("unconfirmed");
    expect(states()).toEqual(["unconfirmed", "not-run"]);
    expect(bench.written).toEqual([SOURCE]);
  });
});

describe("a step's real result", () => {
  test("conditions from before the request, green or red, decide nothing", async () => {
    const bench = estate();
    const { states, latest } = await bench.run([step(WEB)]);
    await bench.report(WEB, failing("BuildFailed", "an earlier pass"));
    expect(states()).toEqual(["running"]);
    await bench.report(WEB, checkingHealth(OLD));
    expect(latest[0]!.message).toContain("Checking the health of main@aaaaaaa");
    await bench.finishPass(WEB, failing("HealthCheckFailed", "timeout waiting for Deployment/shop/web"));
    expect(states()).toEqual(["failed"]);
  });

  test("a lagging watch that shows an earlier handled request decides nothing", async () => {
    const bench = estate();
    bench.change(WEB, {
      metadata: { annotations: { [REQUESTED_AT]: "first" } },
      status: { lastHandledReconcileAt: "first" },
    });
    bench.watchLags = true;
    bench.change(WEB, { status: { lastHandledReconcileAt: "second" } });
    const { states } = await bench.run([step(WEB)], { timeoutSeconds: 5 });
    expect(states()).toEqual(["running"]);
  });

  test("a pass for a later request counts, unless it lost a force", async () => {
    const bench = estate();
    const { states, latest } = await bench.run([step(WEB), step(RELEASE, { force: true, after: [] })]);
    for (const id of [WEB, RELEASE]) {
      bench.change(id, { metadata: { annotations: { [REQUESTED_AT]: "from a webhook" } } });
      await bench.finishPass(id);
    }
    expect(states()).toEqual(["done", "failed"]);
    expect(latest[1]!.message).toContain("the force did not happen");
  });

  test.each([
    ["suspended", { spec: { suspend: true } }, "It is suspended"],
    ["being deleted", { metadata: { deletionTimestamp: flux.THEN } }, "It is being deleted."],
  ])("handled and green is a failure when it is %s meanwhile", async (_, change, message) => {
    const bench = estate();
    const { latest } = await bench.run([step(WEB)]);
    bench.change(WEB, change);
    await bench.finishPass(WEB);
    expect(latest[0]).toMatchObject({ state: "failed", message: expect.stringContaining(message) });
  });

  test("a deletion ends the wait", async () => {
    const bench = estate();
    const { end, latest } = await bench.run([step(WEB)]);
    bench.source.store.remove(ingest(bench.objects.get(WEB)));
    await end;
    expect(latest[0]).toMatchObject({ state: "failed", message: "It was deleted meanwhile." });
  });

  test("a dependency that is catching up is awaited, and a broken one is a failure", async () => {
    const waiting = failing("DependencyNotReady", "dependency 'shop/db' revision is not up to date");
    const bench = estate();
    const { latest } = await bench.run([step(WEB)]);
    await bench.report(SOURCE, { artifact: artifact(NEW) });
    await bench.report(DB, checkingHealth(NEW));
    await bench.finishPass(WEB, waiting);
    expect(latest[0]).toMatchObject({
      state: "running",
      message: expect.stringContaining("Waiting: dependency"),
    });
    await bench.report(DB, failing("BuildFailed", "bad yaml"));
    await bench.finishPass(WEB, waiting);
    expect(latest[0]).toMatchObject({
      state: "failed",
      message: expect.stringContaining(`blocked by ${DB} (failed)`),
    });
  });

  test("a pass that still read the older artifact is not the result", async () => {
    const bench = estate();
    const { states } = await bench.run([step(SOURCE), step(DB)]);
    await bench.finishPass(SOURCE, { artifact: artifact(NEW) });
    await bench.finishPass(DB);
    expect(states()).toEqual(["done", "running"]);
    await bench.report(DB, applied(NEW));
    expect(states()).toEqual(["done", "done"]);
  });

  test("a dependency that failed on the older revision is given its turn on the new one", async () => {
    const bench = estate();
    await bench.report(DB, failing("BuildFailed", "bad yaml"));
    const { states } = await bench.run([step(SOURCE), step(WEB)], { timeoutSeconds: 5 });
    await bench.finishPass(SOURCE, { artifact: artifact(NEW) });
    await bench.finishPass(WEB, failing("DependencyNotReady", "dependency 'shop/db' is not ready"));
    expect(states()).toEqual(["done", "running"]);
  });

  test("conditions that are written ahead of the revision are not the result yet", async () => {
    const bench = estate();
    const { states, latest } = await bench.run([step(SOURCE), step(WEB)]);
    await bench.finishPass(SOURCE, { artifact: artifact(NEW) });
    await bench.finishPass(
      WEB,
      failing("DependencyNotReady", "dependency 'shop/db' revision is not up to date"),
    );
    await bench.report(WEB, { lastAttemptedRevision: NEW, conditions: [flux.ready()] });
    expect(states()).toEqual(["done", "running"]);
    await bench.report(WEB, applied(NEW));
    expect(latest[1]).toMatchObject({ state: "done", message: "Ready at main@bbbbbbb." });
  });

  test("a stalled release shows the cause that is only in Released", async () => {
    const bench = estate();
    const { latest } = await bench.run([step(RELEASE)]);
    await bench.finishPass(RELEASE, flux.RETRIES_SPENT);
    expect(latest[0]!.message).toMatch(/context deadline exceeded\nFlux will not retry/);
  });

  test("a forced release of the same chart is reported by its release number", async () => {
    const bench = estate();
    const { end } = await bench.run([step(RELEASE, { force: true })]);
    await bench.finishPass(RELEASE, { history: [flux.helmHistory(2, "1.0.0")] });
    expect((await end).message).toBe(
      "The revision did not move: shop/pg is still at 1.0.0, now as Helm release 2.",
    );
  });

  test("a resume is not done on the green that the suspension froze", async () => {
    const bench = estate();
    await bench.act(step(WEB, { action: "suspend" }));
    const { states } = await bench.run([step(WEB, { action: "resume" })]);
    await bench.finishPass(WEB);
    expect(states()).toEqual(["running"]);
    await bench.finishPass(WEB, {
      conditions: [condition("Ready", "True", "ReconciliationSucceeded", "", 3)],
    });
    expect(states()).toEqual(["done"]);
  });

  test("progress does not step back between the end of a pass and the echo of the request", async () => {
    const bench = estate();
    const { latest } = await bench.run([step(WEB)]);
    await bench.report(WEB, checkingHealth(OLD));
    await bench.report(WEB, { conditions: [condition("Ready", "True", "ReconciliationSucceeded", "")] });
    expect(latest[0]).toMatchObject({
      state: "running",
      message: expect.stringMatching(/^A pass has ended/),
    });
  });

  test("with no controller the result is unconfirmed, and the plan stops", async () => {
    const { end, latest, states } = await estate().run([step(SOURCE), step(WEB)], { timeoutSeconds: 0.01 });
    expect((await end).outcome).toBe("unconfirmed");
    expect(states()).toEqual(["unconfirmed", "not-run"]);
    expect(latest[0]!.message).toContain("The controller has not answered");
  });
});

describe("resuming", () => {
  const suspended = async () => {
    const bench = estate();
    for (const id of [DB, WEB]) await bench.act(step(id, { action: "suspend" }));
    return bench;
  };
  const after = (reason: string, message: string) => ({
    conditions: [condition("Ready", "False", reason, message, 3)],
  });

  test("every object is resumed although a dependency then fails, and the reconciles are reported apart", async () => {
    const bench = await suspended();
    const { end, latest } = await bench.run([DB, WEB].map((id) => step(id, { action: "resume" })));
    expect([DB, WEB].map((id) => bench.objects.get(id)!.spec)).toMatchObject([
      { suspend: false },
      { suspend: false },
    ]);
    await bench.finishPass(WEB, after("DependencyNotReady", "dependency 'shop/db' is not ready"));
    await bench.finishPass(DB, after("BuildFailed", "bad indent"));
    expect(await end).toMatchObject({
      outcome: "done",
      reconciles: { done: 0, failed: 2, unconfirmed: 0 },
      message: expect.stringContaining("Resumed 2 objects: 2 failed to reconcile."),
    });
    expect(latest).toMatchObject([
      { state: "done", message: "Resumed.", reconcile: { state: "failed", message: "bad indent" } },
      { state: "done", reconcile: { state: "failed", message: expect.stringContaining(`blocked by ${DB}`) } },
    ]);
  });

  test("a reconcile still waits for a resumed dependency to be Ready", async () => {
    const bench = await suspended();
    const { end, states } = await bench.run([step(DB, { action: "resume" }), step(RELEASE)]);
    await bench.finishPass(DB, after("BuildFailed", "bad indent"));
    expect([(await end).outcome, states()]).toEqual(["failed", ["done", "not-run"]]);
  });
});

describe("a parent", () => {
  test.each([
    ["ready", {}],
    ["checking health", checkingHealth(OLD)],
    ["failing its health check", failing("HealthCheckFailed", "timeout")],
  ])("that has applied its source's revision and is %s is skipped", async (_, status) => {
    const bench = estate();
    await bench.report(PARENT, status);
    const { states } = await bench.run(WHOLE, { timeoutSeconds: 5 });
    await bench.finishPass(PARENT_SOURCE);
    expect(states()).toEqual(["done", "skipped", "running"]);
    expect(bench.written).toEqual([PARENT_SOURCE, SOURCE]);
  });

  test.each([
    ["failed to apply", { status: failing("ReconciliationFailed", "dry-run failed") }],
    ["has a spec that it has not acted on", { spec: { path: "./moved" } }],
  ])("that %s is not skipped", async (_, change) => {
    const bench = estate();
    bench.change(PARENT, change);
    await bench.run([step(PARENT, { asParent: true })], { timeoutSeconds: 5 });
    expect(bench.written).toEqual([PARENT]);
  });

  test("is done once it has applied the new revision, before its health check ends", async () => {
    const bench = estate();
    await bench.report(PARENT, checkingHealth(OLD));
    const { states } = await bench.run(WHOLE, { timeoutSeconds: 5 });
    await bench.finishPass(PARENT_SOURCE, { artifact: artifact(NEW) });
    const staleCheck = condition(
      "Healthy",
      "Unknown",
      "Progressing",
      `Running health checks for revision ${OLD}`,
    );
    const building = condition(
      "Reconciling",
      "True",
      "Progressing",
      `Building manifests for revision ${NEW}`,
    );
    await bench.report(PARENT, {
      lastAttemptedRevision: NEW,
      conditions: [checkingHealth(NEW).conditions[0], building, staleCheck],
    });
    expect(states()).toEqual(["done", "running"]);
    await bench.report(PARENT, checkingHealth(NEW));
    expect(states()).toEqual(["done", "done", "running"]);
  });

  test("that delivers a new spec has moved the plan, although the child's own revision stays", async () => {
    const bench = estate();
    const { end } = await bench.run(WHOLE);
    await bench.finishPass(PARENT_SOURCE, { artifact: artifact(NEW) });
    bench.change(WEB, { spec: { path: "./mended" } });
    await bench.finishPass(PARENT, applied(NEW));
    await bench.finishPass(SOURCE);
    await bench.finishPass(WEB, { conditions: [condition("Ready", "True", "Succeeded", "", 2)] });
    expect(await end).toMatchObject({
      moved: true,
      message:
        "The revision moved on the parent: platform/teams went to main@bbbbbbb. shop/web got a new spec, and is at main@aaaaaaa as before.",
    });
  });

  test("that fails before applying stops the plan", async () => {
    const bench = estate();
    const { end, states } = await bench.run(WHOLE);
    await bench.finishPass(PARENT_SOURCE, { artifact: artifact(NEW) });
    await bench.finishPass(PARENT, { lastAttemptedRevision: NEW, ...failing("BuildFailed", "bad yaml") });
    await end;
    expect(states()).toEqual(["done", "failed", "not-run", "not-run"]);
  });
});

describe("what the viewer may not list", () => {
  test("is neither written nor described", async () => {
    const bench = estate();
    const { end, latest } = await bench.run(
      [step(PARENT, { asParent: true })],
      {},
      { scope: viewerOf(["shop"]) },
    );
    expect(await end).toMatchObject({ outcome: "failed", revisions: [] });
    expect(latest[0]!.message).toContain("You lack permission to list");
    expect(bench.written).toEqual([]);
  });

  test("stops being described once the right is revoked", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    const [bench, leave] = [estate(), new AbortController()];
    const { end, latest } = await bench.run(
      [step(WEB)],
      {},
      { refreshScope: async () => viewerOf([]), signal: leave.signal },
    );
    await vi.advanceTimersByTimeAsync(10_000);
    await bench.finishPass(WEB, { ...failing("BuildFailed", "now confidential"), ...applied(NEW) });
    leave.abort();
    expect(JSON.stringify([await end, latest])).not.toMatch(/confidential|bbbbbbb/);
    vi.useRealTimers();
    await settle();
  });
});

test("steps out of order are refused before anything is written", async () => {
  const bench = estate();
  await expect(bench.run([step(SOURCE, { after: [1] }), step(WEB)])).rejects.toThrow(
    "only come after earlier steps",
  );
  expect(bench.written).toEqual([]);
});
