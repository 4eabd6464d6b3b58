import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type ControlPlane, startControlPlane } from "@/tests/support/control-plane";
import { ask } from "@/tests/support/http";
import { runSluice, startSluice } from "@/tests/support/sluice";
import {
  claim,
  configMap,
  GUARD,
  idsOf,
  layer,
  liveObjects,
  namespace,
  object,
  rendered,
  told,
} from "@/tests/unit/preview/estate";

const SIZE = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
const DATA = claim("shop/data", SIZE);
const frozen = (value) => ({ ...configMap("shop/frozen"), immutable: true, data: { value } });
// Sluice does not watch Roles, so it has to read this guard when it is asked.
const ROLE = object("rbac.authorization.k8s.io/v1", "Role", "shop/reader", {}, GUARD);
const SECRET = object("v1", "Secret", "shop/key", { stringData: { password: "hunter2" } });
const TODAY = [DATA, frozen("old"), ROLE];

let plane: ControlPlane;

beforeAll(async () => {
  plane = await startControlPlane();
  const objects = liveObjects({ root: [namespace("shop"), layer("shop")], shop: TODAY });
  await plane.apply(
    objects.filter(({ kind }) => kind !== "CustomResourceDefinition" && kind !== "PersistentVolume"),
  );
  await plane.patchStatus(DATA, { phase: "Bound" });
});
afterAll(() => plane.stop());

const run = (shop, ...flags) => runSluice(["preview", "-", ...flags], { input: rendered({ shop }) });

test("the command reads live guards, gates a merge, and answers alike through a server", async () => {
  const server = await startSluice(["--kubeconfig", plane.kubeconfig, "--read-only"]);
  onTestFinished(() => server.stop());
  const shop = [frozen("old"), SECRET];
  const [own, remote] = await Promise.all([
    run(shop, "--kubeconfig", plane.kubeconfig, "-o", "json"),
    run(shop, "--server", server.url, "-o", "markdown", "--fail-on", "critical"),
  ]);
  const reply = JSON.parse(own.stdout);
  expect([own.code, told(reply), idsOf(reply.kept), idsOf(reply.added)]).toEqual([
    0,
    ["critical data-loss PersistentVolumeClaim/shop/data"],
    ["Role/shop/reader"],
    ["Secret/shop/key"],
  ]);
  expect([remote.code, remote.stdout]).toEqual([1, expect.stringContaining(reply.findings[0].summary)]);

  const json = { manifests: rendered({ shop }), for: "Kustomization/flux/shop" };
  const posted = await ask(server.url, "/api/v1/preview", { json });
  expect(posted.json.findings.map(({ id }) => id)).toEqual(reply.findings.map(({ id }) => id));
  expect(own.stdout + remote.stdout + JSON.stringify(posted.json)).not.toContain("hunter2");
  expect((await ask(server.url, "/api/v1/preview", { json: { ...json, dryRun: true } })).status).toBe(403);
});

test("a dry-run finds what only the API server knows, and stores nothing", async () => {
  const service = object("v1", "Service", "shop/web", { spec: { portz: [] } });
  const fresh = [configMap("shop/fresh"), namespace("new"), configMap("new/first")];
  const { stdout } = await run(
    [DATA, frozen("new"), service, SECRET, ...fresh],
    "--kubeconfig",
    plane.kubeconfig,
    "--dry-run",
    "-o",
    "json",
  );
  const { findings, dryRun } = JSON.parse(stdout);
  expect(findings.map(({ code }) => code)).toEqual(["immutable-field", "manifest-invalid"]);
  expect([dryRun.accepted, idsOf(dryRun.refused), idsOf(dryRun.unchecked)]).toEqual([
    3,
    ["ConfigMap/shop/frozen", "Service/shop/web"],
    ["Secret/shop/key", "ConfigMap/new/first"],
  ]);
  expect(
    await plane.get({ apiVersion: "v1", kind: "ConfigMap", namespace: "shop", name: "fresh" }),
  ).toBeUndefined();
});

test("impact --fail-on exits 1 on data loss, and 2 if it cannot see the claims", async () => {
  const impact = async (ref, source, input = "") =>
    (await runSluice(["impact", ref, ...source, "--fail-on", "critical"], { input })).code;
  const live = ["--kubeconfig", plane.kubeconfig];
  const dump = JSON.stringify(liveObjects({ root: [namespace("shop")] }));
  expect(
    await Promise.all([
      impact("PersistentVolumeClaim/shop/data", live),
      impact("ConfigMap/shop/frozen", live),
      impact("Namespace/shop", ["--snapshot", "-"], dump),
    ]),
  ).toEqual([1, 0, 2]);
});
