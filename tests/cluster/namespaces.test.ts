// Sluice with rights in a few namespaces only.
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type ControlPlane, startControlPlane } from "@/tests/support/control-plane";
import { buildFailed, failing, gitRepository, kustomization } from "@/tests/support/manifests";
import { binding, clusterRole } from "@/tests/support/rbac";
import { runSluice, startSluice } from "@/tests/support/sluice";

let plane: ControlPlane;

const waitingFor = (place: string, namespace: string, name: string) =>
  kustomization(place, {
    spec: { dependsOn: [{ namespace, name }] },
    status: failing("DependencyNotReady", `dependency '${namespace}/${name}' is not ready`),
  });

beforeAll(async () => {
  plane = await startControlPlane({ users: { team: [], lister: [], viewer: [] } });
  await plane.apply(
    ...["shop", "data", "platform", "bank"].map((namespace) => gitRepository(`${namespace}/repo`)),
    ...["data/db", "platform/base", "bank/web"].map((place) =>
      kustomization(place, { status: buildFailed() }),
    ),
    waitingFor("shop/web", "data", "db"),
    waitingFor("shop/edge", "platform", "base"),
    ...["shop", "data"].map((namespace) => binding("cluster-admin", "User/team", namespace)),
    ...["data", "bank"].map((namespace) => binding("cluster-admin", "User/viewer", namespace)),
    binding("cluster-admin", "User/lister", "bank"),
    clusterRole("namespaces", { apiGroups: [""], resources: ["namespaces"], verbs: ["list", "watch"] }),
    binding("namespaces", "User/lister"),
  );
});
afterAll(() => plane.stop());

const run = (user: string, ...args: string[]) =>
  runSluice([...args, "--kubeconfig", plane.kubeconfigFor(user)]);
const alarmsIn = ({ findings }) =>
  findings
    .filter(({ severity }) => severity !== "info")
    .map(({ id }) => id)
    .sort();

test("a team's account is followed from the namespace that it names into its others, and no further", async () => {
  const { stdout, stderr } = await run("team", "triage", "-n", "shop", "-o", "json");
  const reply = JSON.parse(stdout);
  expect(alarmsIn(reply)).toEqual([
    "build-failed:Kustomization/data/db",
    "cause-hidden:Kustomization/shop/edge",
  ]);
  expect(reply.findings.find(({ code }) => code === "cause-hidden").summary).toContain(
    "in a namespace that Sluice does not watch",
  );
  expect(reply.coverage.find(({ kind }) => kind === "Kustomization")).toEqual({
    kind: "Kustomization",
    group: "kustomize.toolkit.fluxcd.io",
    state: "synced",
    namespaces: 2,
  });
  expect(stderr).toMatch(/^sluice: Only 2 namespaces can be seen: data and shop\.[^\n]*\n$/);
});

test("namespaces are found where they may be listed, and a gate never passes one that is not watched", async () => {
  const [found, refused, nowhere] = await Promise.all([
    run("lister", "triage", "-o", "json"),
    run("team", "triage", "-n", "bank", "--fail-on", "critical"),
    run("team", "triage", "--fail-on", "critical"),
  ]);
  expect(alarmsIn(JSON.parse(found.stdout))).toEqual(["build-failed:Kustomization/bank/web"]);
  expect([refused.code, nowhere.code]).toEqual([2, 2]);
  expect(nowhere.stderr).toContain("name them with --watch-namespace");
});

test("--watch-namespace confines an administrator, and its snapshot proves nothing of the rest", async () => {
  const snapshot = await run("admin", "snapshot", "--watch-namespace", "shop");
  expect(
    new Set(JSON.parse(snapshot.stdout).items.flatMap(({ metadata }) => metadata.namespace ?? [])),
  ).toEqual(new Set(["shop"]));
  const { stdout } = await runSluice(["triage", "--snapshot", "-", "-o", "json"], { input: snapshot.stdout });
  expect(alarmsIn(JSON.parse(stdout))).toEqual([
    "cause-hidden:Kustomization/shop/edge",
    "cause-hidden:Kustomization/shop/web",
  ]);
});

test("behind SSO a viewer sees what both may, live and in the past", async () => {
  const flags = ["--auth", "token", "--watch-namespace", "shop", "--watch-namespace", "data"];
  const sluice = await startSluice(["--kubeconfig", plane.kubeconfigFor("team"), ...flags]);
  onTestFinished(async () => void (await sluice.stop()));
  const ask = (user: string, path: string) =>
    sluice.api(path, { authorization: `Bearer ${plane.tokenOf(user)}` });
  expect(alarmsIn(await ask("viewer", "findings"))).toEqual(["build-failed:Kustomization/data/db"]);
  const summary = await ask("viewer", "summary");
  expect(summary.partial).toMatch(/^Only 1 namespace can be seen: data\./);
  expect(JSON.stringify(summary)).not.toContain("shop");

  await expect.poll(async () => (await ask("admin", "incidents")).total).toBe(2);
  const [{ describedAt }] = (await ask("admin", "incidents")).incidents;
  const before = alarmsIn(await ask("admin", "findings"));
  await plane.apply(kustomization("data/more", { status: buildFailed() }));
  await expect.poll(async () => alarmsIn(await ask("viewer", "findings"))).toHaveLength(2);
  expect(alarmsIn(await ask("admin", `findings?at=${describedAt}`))).toEqual(before);
});

test("when cluster-wide rights arrive, the whole cluster is watched", async () => {
  const sluice = await startSluice(["--kubeconfig", plane.kubeconfigFor("lister")]);
  onTestFinished(async () => void (await sluice.stop()));
  expect((await sluice.api("summary")).partial).toContain("bank");
  await plane.apply({ ...binding("cluster-admin", "User/lister"), metadata: { name: "everything" } });
  await expect.poll(async () => (await sluice.api("summary")).partial).toBeUndefined();
  expect(alarmsIn(await sluice.api("findings"))).toContain("build-failed:Kustomization/platform/base");
});
