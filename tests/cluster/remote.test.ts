// Commands that ask a running Sluice, and `sluice fix` with and without one.
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type ControlPlane, startControlPlane } from "@/tests/support/control-plane";
import {
  buildFailed,
  EVENT,
  gitRepository,
  kustomization,
  stuckStatefulSet,
} from "@/tests/support/manifests";
import { freePort } from "@/tests/support/process";
import { binding } from "@/tests/support/rbac";
import { runSluice, type Sluice, startSluice } from "@/tests/support/sluice";
import { FluxStandIn } from "@/tests/support/flux-stand-in";

let plane: ControlPlane;
let sluice: Sluice;

beforeAll(async () => {
  plane = await startControlPlane({ users: { developer: [] } });
  await plane.apply(
    ...["shop", "bank", "calm"].map((namespace) => gitRepository(`${namespace}/repo`)),
    ...["shop", "bank"].map((namespace) => kustomization(`${namespace}/web`, { status: buildFailed() })),
    kustomization("calm/web"),
    ...["shop", "calm"].map((namespace) => binding("cluster-admin", "User/developer", namespace)),
  );
  sluice = await startSluice(["--kubeconfig", plane.kubeconfig, "--auth", "token", "--base-path", "/ops"]);
});
afterAll(async () => {
  await sluice?.stop();
  await plane.stop();
});

const as = (user: string, ...args: string[]) =>
  runSluice([...args, "--server", `${sluice.url}/`], { env: { SLUICE_TOKEN: `${plane.tokenOf(user)}\n` } });

test("reports print through a server what they print from the cluster", async () => {
  for (const args of [["layers"], ["impact", "Kustomization/shop/web", "-o", "json"]]) {
    const [direct, remote] = await Promise.all([
      runSluice([...args, "--kubeconfig", plane.kubeconfig]),
      as("admin", ...args),
    ]);
    expect([remote.code, remote.stdout]).toEqual([0, direct.stdout]);
  }
  expect((await as("admin", "incidents")).stdout).toMatch(/Build failed +Kustomization\/bank\/web/);
});

test("a gate sees what its token may list, and never passes what it may not", async () => {
  const gate = (namespace: string) => as("developer", "triage", "--fail-on", "warning", "-n", namespace);
  const [shop, calm, bank, snapshot] = await Promise.all([
    gate("shop"),
    gate("calm"),
    gate("bank"),
    as("developer", "snapshot"),
  ]);
  expect([shop.code, calm.code, bank.code]).toEqual([1, 0, 2]);
  expect(new Set(JSON.parse(snapshot.stdout).items.map(({ metadata }) => metadata.namespace))).toEqual(
    new Set(["shop", "calm"]),
  );
});

test("a server that is absent, refuses the token or is a sign-in page is exit 2, with the cause", async () => {
  const [port, closed] = [await freePort(), await freePort()];
  const portal = createServer((request, response) =>
    request.url!.startsWith("/page")
      ? response.end("<html>")
      : response.writeHead(302, { Location: "/login?state=1" }).end(),
  ).listen(port, "127.0.0.1");
  onTestFinished(() => void portal.close());
  const urls = [
    sluice.url,
    `http://127.0.0.1:${closed}`,
    `http://127.0.0.1:${port}`,
    `http://127.0.0.1:${port}/page`,
    "sluice.example.com",
  ];
  const runs = await Promise.all(urls.map((url) => runSluice(["triage", "--server", url])));
  expect(runs.map(({ code, stderr }) => `${code} ${stderr}`)).toEqual(
    [
      /no bearer token.*SLUICE_TOKEN/,
      /ECONNREFUSED/,
      /redirects to \/login\. /,
      /sign-in page/,
      /expected an address/,
    ].map((cause) => expect.stringMatching(new RegExp(`^2 sluice: .*${cause.source}`))),
  );
});

test("fix shows its plan, runs nothing unasked, and then resumes as the caller", async () => {
  const paused = kustomization("calm/paused", { spec: { suspend: true } });
  const id = "suspended:Kustomization/calm/paused";
  await plane.apply(paused);
  const read = () => plane.get(paused);
  const unasked = await runSluice(["fix", id, "--kubeconfig", plane.kubeconfig]);
  expect([unasked.code, unasked.stderr]).toEqual([2, "sluice: Nothing was run. Give --yes to run it.\n"]);
  expect(unasked.stdout).toMatch(/2\. flux -n calm resume kustomization paused/);
  expect((await read()).spec.suspend).toBe(true);

  const fixing = as("developer", "fix", id, "--yes", "-o", "json");
  const repo = gitRepository("calm/repo");
  const requestOf = async (object) =>
    (await plane.get(object)).metadata.annotations?.["reconcile.fluxcd.io/requestedAt"];
  await expect.poll(() => requestOf(repo)).toBeDefined();
  expect((await read()).spec.suspend).toBe(true);
  await plane.patchStatus(repo, { lastHandledReconcileAt: await requestOf(repo) });
  await expect.poll(async () => (await read()).spec.suspend).not.toBe(true);
  const { generation } = (await read()).metadata;
  const handled = {
    observedGeneration: generation,
    lastHandledReconcileAt: await requestOf(paused),
  };
  await plane.patchStatus(paused, {
    ...handled,
    conditions: [{ ...paused.status.conditions[0], observedGeneration: generation }],
  });
  const { code, stdout, stderr } = await fixing;
  expect([code, JSON.parse(stdout).end.outcome]).toEqual([0, "done"]);
  expect(stderr).toMatch(/\[2\/2\] resume Kustomization\/calm\/paused: done/);
  expect((await as("developer", "fix", id, "--yes")).stderr).toMatch(/There is no finding/);
});

test("fix --yes stops before a manual step, and says what is left", async () => {
  const [, layer] = stuckStatefulSet("store");
  await plane.apply(stuckStatefulSet("store"));
  const flux = new FluxStandIn(plane);
  onTestFinished(() => flux.stop());
  const { code, stdout } = await runSluice(["fix", "image-pull:StatefulSet/store/db", "--yes"], {
    env: { KUBECONFIG: plane.kubeconfig },
  });
  expect(stdout).toMatch(/Stopped before a manual step.*delete pod db-0.*reconcile kustomization data/s);
  expect([code, flux.passes]).toEqual([1, ["GitRepository/store/repo"]]);
  const events = await plane.list(EVENT);
  expect(events.filter(({ metadata }) => metadata.namespace === "store")).toHaveLength(1);
  expect((await plane.get(layer!)).metadata.annotations).toBeUndefined();
});

test("a gate does not pass on the server's old data", async () => {
  await plane.kill();
  const open = await startSluice(["--kubeconfig", plane.kubeconfig], { ready: false });
  onTestFinished(async () => void (await open.stop()));
  const { code, stderr } = await runSluice(["triage", "--fail-on", "critical"], {
    env: { SLUICE_SERVER: open.url },
  });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/--fail-on cannot pass/)]);
});
