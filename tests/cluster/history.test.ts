// History through the built command: restarts, kills, replicas, and a database that fails.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type ControlPlane, startControlPlane } from "@/tests/support/control-plane";
import { ask, follow } from "@/tests/support/http";
import { artifact, buildFailed, gitRepository, kustomization, NEW, OLD } from "@/tests/support/manifests";
import { type Postgres, startPostgres } from "@/tests/support/postgres";
import { runSluice, type Sluice, type SluiceOptions, startSluice } from "@/tests/support/sluice";
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

const folder = mkdtempSync(join(tmpdir(), "sluice-history-"));
let plane: ControlPlane;
let postgres: Postgres;

beforeAll(async () => {
  [plane, postgres] = await Promise.all([startControlPlane(), startPostgres()]);
});
afterAll(async () => {
  await Promise.all([plane?.stop(), postgres?.stop()]);
  rmSync(folder, { recursive: true });
});

async function serving(history: string | undefined, options?: SluiceOptions) {
  const flags = history ? ["--history", history] : [];
  const sluice = await startSluice(["--kubeconfig", plane.kubeconfig, ...flags], options);
  onTestFinished(async () => void (await sluice.stop("SIGKILL")));
  return sluice;
}

const historyOf = async (sluice: Sluice) => (await sluice.api("summary")).source.history;
const untilIt = (sluice: Sluice, state: string) =>
  expect.poll(() => historyOf(sluice)).toMatchObject({ state });
const incidentsIn = async (sluice: Sluice, namespace: string) =>
  (await sluice.api(`incidents?namespace=${namespace}`)).incidents;
const codesIn = ({ findings }) => findings.map(({ code }) => code);

test("an incident is recorded with nobody looking, outlives a restart, and is told and rewound afterwards", async () => {
  const env = { XDG_STATE_HOME: join(folder, "state") };
  const repo = (revision: string) =>
    gitRepository("shop/repo", {
      spec: { url: "https://github.com/acme/fleet" },
      status: { artifact: artifact(revision) },
    });
  const applied = { lastAppliedRevision: NEW, lastAttemptedRevision: NEW };
  await plane.apply(repo(OLD), kustomization("shop/web"));
  const sluice = await serving(undefined, { env });
  await untilIt(sluice, "recording");
  await expect
    .poll(async () => (await sluice.api("incidents")).gaps[0].to < new Date().toISOString())
    .toBe(true);
  await plane.apply(
    repo(NEW),
    kustomization("shop/web", { status: { ...buildFailed(), lastAttemptedRevision: NEW } }),
  );
  await expect
    .poll(() => sluice.program.output)
    .toMatch(/"subject":"Kustomization\/shop\/web".*"incident opened"/);
  await expect.poll(() => incidentsIn(sluice, "shop")).toHaveLength(1);
  const [{ id, openedAt, finding }] = await incidentsIn(sluice, "shop");

  await sluice.restart();
  await untilIt(sluice, "recording");
  const action = {
    action: "reconcile",
    ref: { kind: "Kustomization", namespace: "shop", name: "web" },
    reason: "fixed",
  };
  expect((await ask(sluice.url, "/api/v1/actions", { json: action })).status).toBe(200);
  await plane.apply(kustomization("shop/web", { status: applied }));
  await expect
    .poll(() => incidentsIn(sluice, "shop"))
    .toMatchObject([{ id, openedAt, resolvedAt: expect.any(String) }]);
  expect(sluice.program.output).toContain('"incident ended"');
  expect(sluice.program.output).not.toContain('"incident opened"');
  const { story, endedAfter } = await sluice.api(`incident?id=${id}`);
  expect(story.map(({ type }) => type).filter((type) => !["change", "began"].includes(type))).toEqual([
    "opened",
    "gap",
    "action",
    "ended",
  ]);
  expect(endedAfter).toMatchObject([{ actor: "admin", text: "admin requested a reconcile: fixed" }]);
  const timeline = await sluice.api(`incidents?${new URLSearchParams({ finding })}`);
  expect(timeline).toMatchObject({
    total: 1,
    commits: [{ from: OLD, to: NEW }],
    actions: [{ actor: "admin" }],
  });

  expect(codesIn(await sluice.api("findings"))).not.toContain("build-failed");
  const then = await sluice.api(`findings?at=${openedAt}`);
  expect(codesIn(then)).toContain("build-failed");
  const stream = await follow(sluice.url, `/api/v1/stream?view=findings&view=summary&at=${openedAt}`);
  await expect.poll(() => stream.text).toMatch(/build-failed[^]*"rewound"/);
  stream.close();
  const refused = await ask(sluice.url, `/api/v1/actions?at=${openedAt}`, { json: action });
  expect([refused.status, refused.json.error.code]).toEqual([403, "rewound"]);
  const wrong = ["3d", "soon", "", "2099-01-01T00:00:00Z"].map((at) =>
    ask(sluice.url, `/api/v1/findings?at=${at}`),
  );
  expect((await Promise.all(wrong)).map(({ json }) => json.error.code)).toEqual([
    "not-recorded",
    "bad-input",
    "bad-input",
    "bad-input",
  ]);
  expect((await ask(sluice.url, "/api/v1/incidents?since=2099-01-01T00:00:00Z")).status).toBe(400);
  await sluice.stop();

  const run = (...args: string[]) => runSluice([...args, "--kubeconfig", plane.kubeconfig], { env });
  const [listed, gated, snapshot] = await Promise.all([
    run("incidents"),
    run("triage", "--at", openedAt, "--fail-on", "warning", "-o", "json"),
    run("snapshot", "--at", openedAt),
  ]);
  expect(listed.stdout).toMatch(/warning +Build failed +Kustomization\/shop\/web/);
  // A server names its context in the commands that it prints, and a report does not.
  const served = JSON.stringify(then.findings).replaceAll(" --context=test", "");
  expect([gated.code, JSON.parse(gated.stdout).findings]).toEqual([1, JSON.parse(served)]);
  const reopened = await runSluice(["triage", "--snapshot", "-", "-o", "json"], { input: snapshot.stdout });
  expect(codesIn(JSON.parse(reopened.stdout))).toEqual(codesIn(then));
});

test.each(["SQLite", "PostgreSQL"])(
  "%s: a kill in mid-write loses nothing that was shown",
  async (engine) => {
    const history = engine === "SQLite" ? join(folder, "killed.db") : await postgres.database();
    const namespace = engine.toLowerCase();
    await plane.apply(gitRepository(`${namespace}/repo`));
    const sluice = await serving(history);
    await untilIt(sluice, "recording");
    let isWriting = true;
    const writes = (async () => {
      for (let n = 0; isWriting; n++)
        await plane
          .apply(kustomization(`${namespace}/app-${n}`, { status: buildFailed(`app-${n} broke`) }))
          .then(() => sleep(30));
    })();
    await expect.poll(async () => (await incidentsIn(sluice, namespace)).length).toBeGreaterThan(5);
    const shown = await incidentsIn(sluice, namespace);
    const { describedAt } = shown[0];
    const then = await sluice.api(`findings?at=${describedAt}`);
    // An opening is logged just before it is written.
    await new Promise((resolve) =>
      sluice.program.child.stderr!.once("data", () => resolve(sluice.stop("SIGKILL"))),
    );
    isWriting = false;
    await writes;

    const read = async (...args: string[]) =>
      JSON.parse((await runSluice([...args, "--history", history, "-o", "json"])).stdout);
    const [{ incidents }, rewound] = await Promise.all([
      read("incidents"),
      read("triage", "--at", describedAt),
    ]);
    const identities = (all) => all.map(({ id, subject, openedAt }) => [id, subject, openedAt]);
    expect(identities(incidents)).toEqual(expect.arrayContaining(identities(shown)));
    expect(rewound.findings.map(({ summary }) => summary)).toEqual(
      then.findings.map(({ summary }) => summary),
    );
  },
);

test("replicas share one past, the second takes over, and a lost PostgreSQL stops only the recording", async () => {
  const url = await postgres.database();
  await plane.apply(gitRepository("pair/repo"), kustomization("pair/one", { status: buildFailed() }));
  const first = await serving(url);
  await untilIt(first, "recording");
  const second = await serving(url);
  await untilIt(second, "standby");
  await expect.poll(() => incidentsIn(second, "pair")).toHaveLength(1);
  const [{ id }] = await incidentsIn(first, "pair");

  await first.stop("SIGKILL");
  await untilIt(second, "recording");
  await postgres.crash();
  await plane.apply(kustomization("pair/two", { status: buildFailed() }));
  await untilIt(second, "failing");
  expect((await historyOf(second)).problem).toMatch(/^The PostgreSQL history cannot be used: /);
  await expect.poll(async () => (await second.api("findings?namespace=pair")).total).toBe(2);
  expect((await ask(second.url, "/api/v1/incidents")).json.error.code).toBe("history-unavailable");
  await expect.poll(() => second.program.output).toContain("Kustomization/pair/two");

  await postgres.start();
  await untilIt(second, "recording");
  expect(await incidentsIn(second, "pair")).toMatchObject([{ subject: { name: "two" } }, { id, returns: 0 }]);
  expect(second.program.output + JSON.stringify(await second.api("summary"))).not.toContain(
    "planted-password",
  );
});

test("without a home to write in, triage goes on and says what is not recorded", async () => {
  // Permissions do not bind root, but nobody can make a folder in a file.
  const home = join(folder, "not-a-folder");
  writeFileSync(home, "");
  await plane.apply(gitRepository("home/repo"), kustomization("home/web", { status: buildFailed() }));
  const sluice = await serving(undefined, { env: { XDG_STATE_HOME: home } });
  await untilIt(sluice, "failing");
  expect((await historyOf(sluice)).problem).toMatch(/history\.db cannot be used: ENOTDIR/);
  expect(codesIn(await sluice.api("findings?namespace=home"))).toEqual(["build-failed"]);
});

test("when the disk is full triage goes on, and recording goes on once there is room", async () => {
  const file = join(folder, "full.db");
  await plane.apply(gitRepository("full/repo"));
  const sluice = await serving(file);
  await untilIt(sluice, "recording");
  // The process may write nothing past the start of a file, which needs no root and no mount.
  const limitTo = (bytes: number | string) =>
    execFileSync("prlimit", ["--pid", String(sluice.program.child.pid), `--fsize=${bytes}:`]);
  limitTo(1024);
  await plane.apply(kustomization("full/web", { status: buildFailed() }));
  await expect
    .poll(() => historyOf(sluice))
    .toMatchObject({ state: "failing", problem: expect.stringMatching(/disk/) });
  await expect
    .poll(async () => codesIn(await sluice.api("findings?namespace=full")))
    .toEqual(["build-failed"]);
  limitTo("unlimited");
  await expect.poll(() => incidentsIn(sluice, "full")).toMatchObject([{ code: "build-failed" }]);
  await untilIt(sluice, "recording");
});
