// After each fault the source must say what is stale, and then hold exactly what a fresh list gives.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { KINDS } from "@/lib/store/kinds";
import { type ControlPlane, startControlPlane } from "@/tests/support/control-plane";
import { minimalCrd, TENANCY_CRDS } from "@/tests/support/crds";
import { FaultProxy, refuse } from "@/tests/support/fault-proxy";
import { follow } from "@/tests/support/follow";
import { buildFailed, event, kustomization } from "@/tests/support/manifests";

const { Kustomization, Tenant, Quota, IntegrationConfig, Lease, Event, Namespace } = KINDS;
const EVERYTHING = [{ apiGroups: ["*"], resources: ["*"], verbs: ["list", "watch"] }];
const lease = (name: string) => ({
  apiVersion: "coordination.k8s.io/v1",
  kind: "Lease",
  metadata: { namespace: "many", name },
});

let plane: ControlPlane;

beforeAll(async () => {
  // Without the watch cache, compacting etcd expires watches and pages for real.
  plane = await startControlPlane({
    users: { reader: [] },
    flags: ["--watch-cache=false", "--feature-gates=APIServerIdentity=false"],
  });
  await plane.apply(kustomization("apps/first"), kustomization("apps/second"));
  await Promise.all(
    [0, 1, 2, 3].map((lane) => plane.apply([...Array(130).keys()].map((n) => lease(`l-${lane}-${n}`)))),
  );
});
afterAll(() => plane.stop());

async function startProxy() {
  const proxy = await new FaultProxy(plane).start();
  onTestFinished(() => proxy.stop());
  return proxy;
}

async function followThroughProxy(user: string | object = "admin") {
  const proxy = await startProxy();
  const live = follow(proxy.kubeconfigFor(user));
  await live.source.synced;
  await expect.poll(() => proxy.watchesOf("kustomizations").length).toBe(1);
  return { proxy, ...live };
}

test("a killed API server: stale with the last data, pending for a newcomer, then current", async () => {
  const live = follow(plane.kubeconfig);
  await live.source.synced;
  const before = live.held(Kustomization);
  const deleted: string[] = [];
  live.source.store.subscribe(
    (change) => change.type === "delete" && deleted.push(change.object.metadata.name),
  );

  await plane.kill();
  const newcomer = follow(plane.kubeconfig);
  await expect.poll(live.states).toEqual(new Set(["stale", "not-installed"]));
  await expect.poll(() => newcomer.source.problem()).toMatch(/cannot be reached.*Check that it is running/);
  expect(newcomer.states()).toEqual(new Set(["syncing"]));
  expect(await Promise.race([newcomer.source.synced, sleep(100, "pending")])).toBe("pending");
  expect(live.held(Kustomization)).toEqual(before);

  await plane.restart();
  await plane.apply(kustomization("apps/after-restart"));
  await live.converges(plane, Kustomization);
  await newcomer.converges(plane, Kustomization);
  await expect.poll(live.states).toEqual(new Set(["synced", "not-installed"]));
  expect(live.source.problem()).toBeUndefined();
  expect(deleted).toEqual([]);
});

test("a frozen API server shows as stale, dated from before it froze", async () => {
  const live = follow(plane.kubeconfig);
  await live.source.synced;
  plane.freeze();
  const frozenAt = Date.now();
  onTestFinished(() => plane.thaw());
  await live.reaches(Kustomization, "stale");
  expect(live.source.problem()).toContain("no answer within");
  expect(Date.parse(live.statusOf(Kustomization).since!)).toBeLessThanOrEqual(frozenAt);

  plane.thaw();
  await plane.patchStatus(kustomization("apps/first"), buildFailed("after the thaw"));
  await live.converges(plane, Kustomization);
});

test("connections that silently lead nowhere are replaced", async () => {
  const live = await followThroughProxy();
  const states = new Set<string>();
  live.source.store.subscribe(() => states.add(live.statusOf(Kustomization).state));
  live.proxy.swallow();
  await plane.patchStatus(kustomization("apps/first"), buildFailed("unheard"));
  await live.converges(plane, Kustomization);
  expect(states).toContain("stale");
});

test("while probes hang and watches deliver, those are left alone; after that they start again", async () => {
  const live = await followThroughProxy();
  const watches = () =>
    live.proxy.asked.filter(({ path, isWatch }) => isWatch && path.endsWith("/kustomizations")).length;
  await expect.poll(() => live.proxy.watchesOf("kustomizations").length).toBe(1);
  const bookmark = `${JSON.stringify({ type: "BOOKMARK", object: {} })}\n`;
  const busy = setInterval(() => live.proxy.watchesOf("kustomizations")[0]?.write(bookmark), 100);
  onTestFinished(() => clearInterval(busy));
  const watchesAtEachProbe: number[] = [];
  live.proxy.fault = ({ path }, response) =>
    path === "/livez" && (watchesAtEachProbe.push(watches()) <= 2 || Boolean(response.end("ok")));
  await expect.poll(() => watchesAtEachProbe.length).toBeGreaterThan(2);
  const [before = NaN, ...later] = watchesAtEachProbe;
  expect(later.slice(0, 2)).toEqual([before, before]);
  await expect.poll(watches).toBeGreaterThan(before);
});

test("a 429 is waited out for as long as Retry-After says", async () => {
  const live = await followThroughProxy();
  const throttled: number[] = [];
  live.proxy.fault = ({ path, at }, response) => {
    if (!path.endsWith("/kustomizations")) return false;
    return throttled.push(at) === 1 && refuse(response, 429, "Too many requests", { "retry-after": "3" });
  };
  live.proxy.watchesOf("kustomizations")[0]!.end();
  await plane.patchStatus(kustomization("apps/first"), buildFailed("while throttled"));
  await expect
    .poll(() => live.statusOf(Kustomization))
    .toMatchObject({ state: "stale", reason: expect.stringContaining("throttling") });
  expect(live.statusOf(Namespace).state).toBe("synced");
  await live.converges(plane, Kustomization);
  expect(throttled[1]! - throttled[0]!).toBeGreaterThanOrEqual(3000);
});

test("a watch that outlived the history lists again, and sees what was deleted meanwhile", async () => {
  await plane.apply(kustomization("apps/doomed"));
  const live = await followThroughProxy();
  const origins = new Map<string, string>();
  live.source.store.subscribe(
    (change) =>
      change.type !== "quiet" && origins.set(`${change.type} ${change.object.metadata.name}`, change.origin),
  );
  live.proxy.fault = ({ path }, response) =>
    path.endsWith("/kustomizations") && refuse(response, 503, "away");
  live.proxy.watchesOf("kustomizations")[0]!.destroy();
  await plane.delete(kustomization("apps/doomed"));
  await plane.apply(kustomization("apps/unseen"));
  await plane.compact();
  live.proxy.fault = undefined;
  await live.converges(plane, Kustomization);
  expect(Object.fromEntries(origins)).toEqual({ "delete doomed": "relist", "create unseen": "relist" });
});

test("a list that expires between pages starts over, and at last comes in one piece", async () => {
  const proxy = await startProxy();
  let compactions = 0;
  proxy.fault = async ({ path, query }) => {
    if (!path.endsWith("/leases") || !query.has("continue")) return false;
    await plane.delete(lease(`l-0-${compactions++}`));
    await plane.compact();
  };
  const live = follow(proxy.kubeconfigFor("admin"));
  await live.reaches(Lease, "synced");
  await live.converges(plane, Lease);
  const lists = proxy.asked.filter(({ path, isWatch }) => path.endsWith("/leases") && !isWatch);
  const shapes = lists.map(({ query }) => (query.has("continue") ? "next" : (query.get("limit") ?? "all")));
  expect(shapes).toEqual(["500", "next", "500", "next", "all"]);
});

test("a definition that is installed, removed, installed again and moved to a new version", async () => {
  const tenant = (name: string) => ({
    apiVersion: "tenantoperator.stakater.com/v1beta3",
    kind: "Tenant",
    metadata: { name },
  });
  const live = follow(plane.kubeconfig);
  await live.reaches(Tenant, "not-installed");
  await plane.apply(TENANCY_CRDS[0]!, tenant("blue"));
  await live.converges(plane, Tenant);
  expect(live.names(Tenant)).toEqual(["blue"]);

  await plane.delete(TENANCY_CRDS[0]!);
  await live.reaches(Tenant, "not-installed");
  expect(live.names(Tenant)).toEqual([]);

  await plane.apply(TENANCY_CRDS[0]!, tenant("green"));
  await live.converges(plane, Tenant);
  expect(live.names(Tenant)).toEqual(["green"]);

  const versions = { namespaced: false, otherVersions: ["v1beta3"] };
  const upgraded = minimalCrd("tenantoperator.stakater.com/v1", "Tenant", versions);
  Object.assign((upgraded.spec as { versions: object[] }).versions[1]!, { served: false });
  await plane.apply(upgraded);
  await live.converges(plane, { ...Tenant, version: "v1" });
});

test("a kind found at an older version moves to the known one, when discovery or an upgrade brings that", async () => {
  const api = "tenantoperator.stakater.com";
  const definition = (kind: string, version: string, ...otherVersions: string[]) =>
    minimalCrd(`${api}/${version}`, kind, { namespaced: kind !== "Quota", otherVersions });
  const { proxy, ...live } = await followThroughProxy();
  const versions = () => [IntegrationConfig, Quota].flatMap(live.held).map(({ apiVersion }) => apiVersion);
  // The API server publishes a definition's versions one after the other. This holds the moment between two.
  proxy.fault = ({ path }, response) => path === `/apis/${api}/v1beta1` && refuse(response, 404, "not found");
  await plane.apply(definition("IntegrationConfig", "v1alpha1", "v1beta1"), definition("Quota", "v1alpha1"));
  await plane.apply(
    { apiVersion: `${api}/v1alpha1`, kind: "IntegrationConfig", metadata: { namespace: "apps", name: "a" } },
    { apiVersion: `${api}/v1alpha1`, kind: "Quota", metadata: { name: "a" } },
  );
  await expect.poll(versions).toEqual([`${api}/v1alpha1`, `${api}/v1alpha1`]);

  proxy.fault = undefined;
  await live.converges(plane, IntegrationConfig);
  await plane.apply(definition("Quota", "v1alpha1", "v1beta1"));
  await live.converges(plane, Quota);
  expect(versions()).toEqual([`${api}/v1beta1`, `${api}/v1beta1`]);
});

test("a revoked right empties the kind and names the rule to add; granted again, it returns", async () => {
  const revoke = await plane.grant("reader", EVERYTHING);
  const live = await followThroughProxy("reader");
  await live.converges(plane, Kustomization);
  await revoke();
  await expect
    .poll(() => {
      live.proxy.watchesOf("kustomizations")[0]?.end();
      return live.statusOf(Kustomization);
    })
    .toMatchObject({
      state: "forbidden",
      deniedTo: "sluice",
      reason: expect.stringContaining(
        '{ apiGroups: ["kustomize.toolkit.fluxcd.io"], resources: ["kustomizations"], verbs: ["list", "watch"] }',
      ),
    });
  expect(live.held(Kustomization)).toEqual([]);
  await plane.grant("reader", EVERYTHING);
  await live.converges(plane, Kustomization);
});

test("a token file that is rotated after the old token has stopped working", async () => {
  const tokenFile = join(plane.folder, "token");
  writeFileSync(tokenFile, `${plane.tokenOf("reader")}\n`);
  await plane.grant("reader", EVERYTHING);
  const live = await followThroughProxy({ tokenFile });
  live.proxy.fault = ({ headers }, response) =>
    headers.authorization === `Bearer ${plane.tokenOf("reader")}` && refuse(response, 401, "Unauthorized");
  live.proxy.cut();
  await live.reaches(Kustomization, "stale");
  await expect.poll(() => live.source.problem()).toContain("rejected Sluice's credentials");

  writeFileSync(tokenFile, plane.token);
  await plane.patchStatus(kustomization("apps/first"), buildFailed("with the new token"));
  await live.converges(plane, Kustomization);
});

test("an unreadable line in a watch, and a server whose history went back, both lead to a new list", async () => {
  const live = await followThroughProxy();
  const lists = () =>
    live.proxy.asked.filter(
      ({ path, query }) => path.endsWith("/kustomizations") && query.get("limit") === "500",
    );
  live.proxy.watchesOf("kustomizations")[0]!.write("{not json\n");
  await expect.poll(() => [lists().length, live.proxy.watchesOf("kustomizations").length]).toEqual([2, 1]);

  const lost = kustomization("apps/lost-in-the-restore");
  const object = { ...lost, metadata: { ...lost.metadata, resourceVersion: "99999999" } };
  live.proxy.watchesOf("kustomizations")[0]!.write(`${JSON.stringify({ type: "ADDED", object })}\n`);
  await expect.poll(() => live.names(Kustomization)).toContain("lost-in-the-restore");
  live.proxy.cut();
  await live.converges(plane, Kustomization);
});

test("random writes, disconnects and compactions end in exactly what a fresh list gives", async () => {
  const live = await followThroughProxy();
  const name = fc.integer({ min: 0, max: 11 }).map((n) => `random-${n}`);
  let refusals = 0;
  live.proxy.fault = ({ path }, response) =>
    /kustomizations|events/.test(path) && refusals > 0 && refusals-- > 0 && refuse(response, 503, "away");
  const write = fc.oneof(
    name.map(
      (chosen) => () =>
        plane.apply(kustomization(`random/${chosen}`, { status: buildFailed(crypto.randomUUID()) })),
    ),
    name.map((chosen) => () => plane.delete(kustomization(`random/${chosen}`))),
    name.map(
      (chosen) => () =>
        plane.delete(event("random", chosen)).then(() => plane.apply(event("random", chosen))),
    ),
  );
  const fault = fc.constantFrom<() => unknown>(
    () => live.proxy.cut(),
    () => live.proxy.watchesOf("kustomizations")[0]?.end('{"type":"MODIFIED","object":{"meta'),
    () => (refusals = 2),
    () => plane.compact(),
    () => sleep(150),
  );
  const step = fc.oneof({ arbitrary: write, weight: 4 }, { arbitrary: fault, weight: 1 });
  for (const round of fc.sample(fc.array(step, { minLength: 30, maxLength: 30 }), 4)) {
    for (const take of round) await take();
    refusals = 0;
    await live.converges(plane, Kustomization);
    await live.converges(plane, Event);
  }
});
