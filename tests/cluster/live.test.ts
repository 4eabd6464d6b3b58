import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { DEFAULT_SETTINGS } from "@/lib/operators/settings";
import { kindNamed, KINDS } from "@/lib/store/kinds";
import { type Identity, OWN_ACCOUNT } from "@/server/kube/identity";
import { openCluster } from "@/server/sources/live";
import { makeCertificate } from "@/tests/support/certificate";
import { type ControlPlane, startControlPlane } from "@/tests/support/control-plane";
import { minimalCrd } from "@/tests/support/crds";
import { type Fault, FaultProxy, refuse } from "@/tests/support/fault-proxy";
import { follow } from "@/tests/support/follow";
import { buildFailed, event, kustomization } from "@/tests/support/manifests";
import { runSluice } from "@/tests/support/sluice";

const { Kustomization, ConfigMap, Tenant, Quota, Namespace } = KINDS;
const WEB = { kind: "Kustomization", namespace: "apps", name: "web" };
const configMap = (name: string, data: object) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace: "apps", name },
  data,
});

let plane: ControlPlane;
let certificateUser: object;

beforeAll(async () => {
  const { certFile, keyFile } = await makeCertificate("/O=system:masters/CN=operator");
  certificateUser = { "client-certificate": certFile, "client-key": keyFile };
  plane = await startControlPlane({
    users: { developer: ["team-a"], lister: [] },
    flags: [`--client-ca-file=${certFile}`],
    crds: [
      minimalCrd("tenantoperator.stakater.com/v1beta2", "Tenant", { namespaced: false }),
      minimalCrd("tenantoperator.stakater.com/v2", "Quota", {
        namespaced: false,
        otherVersions: ["v1beta1"],
      }),
      minimalCrd("shop.example.com/v1", "Cactus", { plural: "cacti" }),
    ],
  });
  await plane.apply(
    kustomization("apps/web", { status: buildFailed() }),
    configMap("values", { password: "hunter2" }),
    { apiVersion: "v1", kind: "Secret", metadata: { namespace: "apps", name: "key" } },
    { apiVersion: "tenantoperator.stakater.com/v1beta2", kind: "Tenant", metadata: { name: "blue" } },
    { apiVersion: "tenantoperator.stakater.com/v2", kind: "Quota", metadata: { name: "small" } },
    { apiVersion: "shop.example.com/v1", kind: "Cactus", metadata: { namespace: "apps", name: "spiky" } },
  );
});
afterAll(() => plane.stop());

async function followThroughProxy(fault?: Fault) {
  const proxy = await new FaultProxy(plane).start();
  onTestFinished(() => proxy.stop());
  proxy.fault = fault;
  const live = follow(proxy.kubeconfigFor("admin"));
  await live.source.synced;
  return { proxy, ...live };
}

const open = (user: string | object, cluster?: object) =>
  openCluster({ kubeconfig: plane.kubeconfigFor(user, cluster) }, DEFAULT_SETTINGS)!;

async function whoAmI(source: ReturnType<typeof open>, as: Identity = OWN_ACCOUNT) {
  const path = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
  const review = await source.api!.json({ as, method: "POST", path, body: { kind: "SelfSubjectReview" } });
  return (review as { status: { userInfo: { username: string; groups: string[] } } }).status.userInfo;
}

describe("credentials", () => {
  test("a user's token is not outranked by our client certificate or our impersonation", async () => {
    const source = open(certificateUser);
    const developer = {
      via: "token",
      user: "developer",
      groups: [],
      token: plane.tokenOf("developer"),
    } as const;
    expect((await whoAmI(source)).username).toBe("operator");
    expect((await whoAmI(source, developer)).username).toBe("developer");
    expect((await whoAmI(open({ ...certificateUser, as: "someone" }), developer)).username).toBe("developer");
    await expect(whoAmI(source, { ...developer, token: "wrong" })).rejects.toMatchObject({ status: 401 });
  });

  test("impersonation keeps each group apart, and names beyond ASCII", async () => {
    const groups = ["cn=ops,dc=example", "équipe-運用"];
    expect(await whoAmI(open("admin"), { via: "impersonation", user: "équipe", groups })).toMatchObject({
      username: "équipe",
      groups: [...groups, "system:authenticated"],
    });
    expect(await whoAmI(open({ token: plane.token, as: "bot", "as-groups": ["a", "b"] }))).toMatchObject({
      username: "bot",
      groups: ["a", "b", "system:authenticated"],
    });
  });

  test.each(["", " padded", "line\nbreak"])("the user %j never becomes someone else", async (user) => {
    const asking = whoAmI(open("admin"), { via: "impersonation", user, groups: [] });
    await expect(asking).rejects.toMatchObject({ code: "forbidden" });
  });

  test("an exec plugin serves many requests, and runs again when its unexpired token is rejected", async () => {
    const [plugin, runs] = [join(plane.folder, "plugin.cjs"), join(plane.folder, "runs")];
    writeFileSync(runs, "");
    writeFileSync(
      plugin,
      `const fs = require("fs"), { apiVersion } = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
       const token = fs.readFileSync(process.env.RUNS).length ? "${plane.tokenOf("developer")}" : "revoked";
       fs.appendFileSync(process.env.RUNS, "x");
       console.log(JSON.stringify({ apiVersion, status: { token, expirationTimestamp: "2999-01-01T00:00:00Z" } }));`,
    );
    const exec = { apiVersion: "client.authentication.k8s.io/v1", command: process.execPath, args: [plugin] };
    const source = open({ exec: { ...exec, env: [{ name: "RUNS", value: runs }] } });
    const answers = await Promise.all(Array.from({ length: 10 }, () => whoAmI(source)));
    expect(answers.map(({ username }) => username)).toEqual(Array(10).fill("developer"));
    expect(readFileSync(runs, "utf8")).toBe("xx");
  });

  test("a token that was replaced in the kubeconfig is picked up", async () => {
    const kubeconfig = plane.kubeconfigFor({ token: "expired" });
    const source = openCluster({ kubeconfig }, DEFAULT_SETTINGS)!;
    writeFileSync(kubeconfig, readFileSync(plane.kubeconfigFor("developer")));
    expect((await whoAmI(source)).username).toBe("developer");
  });

  test("a plugin that fails is quoted", async () => {
    const args = ["-e", "console.error('your session has expired'); process.exit(1)"];
    await expect(whoAmI(open({ exec: { command: process.execPath, args } }))).rejects.toThrow(
      'could not get credentials for "test": your session has expired',
    );
  });

  test("proxy-url is used, through one kept connection", async () => {
    let tunnels = 0;
    const proxy = createServer().on("connect", (_, client) => {
      tunnels++;
      const upstream = connect(Number(new URL(plane.url).port), "127.0.0.1");
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(client, upstream, client, () => undefined);
      onTestFinished(() => void client.destroy());
    });
    await new Promise<void>((resolve) => proxy.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void proxy.close());
    const source = open("developer", {
      "proxy-url": `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    });
    for (let call = 0; call < 3; call++) expect((await whoAmI(source)).username).toBe("developer");
    expect(tunnels).toBe(1);
  });

  test("a certificate that is not trusted says what to check", async () => {
    await expect(whoAmI(open("admin", { "certificate-authority": undefined }))).rejects.toThrow(
      /self-signed certificate.*Check certificate-authority/,
    );
  });
});

describe("the watch cache", () => {
  test("reads the version it knows, else the one that is served; of ConfigMaps only metadata; no Secret", async () => {
    const live = await followThroughProxy();
    expect(live.held(Tenant)[0]!.apiVersion).toBe("tenantoperator.stakater.com/v1beta2");
    expect(live.held(Quota)[0]!.apiVersion).toBe("tenantoperator.stakater.com/v1beta1");
    expect(live.names(ConfigMap)).toContain("values");
    await expect.poll(() => live.proxy.watchesOf("configmaps").length).toBe(1);
    const asked = (plural: string) => live.proxy.asked.filter(({ path }) => path.endsWith(`/${plural}`));
    expect(asked("configmaps").map(({ headers }) => /as=(\w+)/.exec(headers.accept!)?.[1])).toEqual([
      "PartialObjectMetadataList",
      "PartialObjectMetadata",
    ]);
    expect(asked("secrets")).toEqual([]);
  });

  test("a watch resumes from its last bookmark, without a new list", async () => {
    const live = await followThroughProxy();
    await expect.poll(() => live.proxy.watchesOf("kustomizations").length).toBe(1);
    const [{ metadata }] = await plane.apply(configMap("later", {}));
    const bookmark = {
      type: "BOOKMARK",
      object: { metadata: { resourceVersion: metadata.resourceVersion } },
    };
    live.proxy.watchesOf("kustomizations")[0]!.end(`${JSON.stringify(bookmark)}\n`);
    const queries = () =>
      live.proxy.asked.filter(({ path }) => path.endsWith("/kustomizations")).map(({ query }) => query);
    await expect.poll(() => queries().length).toBe(3);
    expect(Object.fromEntries(queries()[2]!)).toMatchObject({
      allowWatchBookmarks: "true",
      resourceVersion: metadata.resourceVersion,
    });
  });

  test("follows a Katalog to the kinds it names, from the first answer until it is deleted", async () => {
    const Cactus = kindNamed("shop.example.com", "Cactus");
    const katalog = (name: string) => `apiVersion: orkestra.orkspace.io/v1
kind: Katalog
metadata: { name: ${name} }
spec: { crds: { cactus: { apiTypes: { group: shop.example.com, version: v1, kind: Cactus, plural: cacti } } } }`;
    const [holder] = await plane.apply(configMap("orkestra-katalog", { "katalog.yaml": katalog("first") }));
    const live = follow(plane.kubeconfig);
    await live.source.synced;
    expect(live.names(Cactus)).toEqual(["spiky"]);

    const texts = new Set<unknown>();
    const held = () =>
      live.source.store.peek(ConfigMap, "apps", "orkestra-katalog")?.data as Record<string, string>;
    const unsubscribe = live.source.store.subscribe(() => texts.add(held()?.["katalog.yaml"]));
    await plane.patch(holder, { data: { "katalog.yaml": katalog("second") } });
    await expect.poll(() => texts).toContain(katalog("second"));
    expect(texts).not.toContain(undefined);
    unsubscribe();

    await plane.delete(holder);
    await live.reaches(Cactus, "not-included");
    expect(live.names(ConfigMap)).not.toContain("orkestra-katalog");
  });

  test("a malformed object is reported, and the rest is kept", async () => {
    const live = await followThroughProxy();
    await expect.poll(() => live.proxy.watchesOf("kustomizations").length).toBe(1);
    live.proxy.watchesOf("kustomizations")[0]!.write('{"type":"ADDED","object":{"metadata":{"name":7}}}\n');
    await expect
      .poll(() => live.statusOf(Kustomization))
      .toEqual({
        state: "synced",
        reason: "1 object could not be read: this Kustomization has no metadata.name.",
      });
    await plane.patchStatus(kustomization("apps/web"), buildFailed("still followed"));
    await live.converges(plane, Kustomization);
  });

  test("one kind that the server cannot serve holds up no other, and is not taken for empty", async () => {
    const live = await followThroughProxy(
      ({ path }, response) =>
        path.endsWith("/tenants") && refuse(response, 500, "conversion webhook for Tenant failed"),
    );
    expect(live.statusOf(Tenant)).toEqual({
      state: "syncing",
      reason: expect.stringContaining("conversion webhook"),
    });
    expect(live.source.store.cluster().isComplete(Tenant)).toBe(false);
    expect(live.names(Kustomization)).toEqual(["web"]);
  });

  test("a right to list but not to watch gives the objects, marked stale", async () => {
    await plane.grant("lister", [{ apiGroups: [Kustomization.group], resources: ["*"], verbs: ["list"] }]);
    const live = follow(plane.kubeconfigFor("lister"));
    await live.reaches(Kustomization, "stale");
    expect(live.statusOf(Kustomization).reason).toContain("may list this kind but not watch it");
    expect(live.names(Kustomization)).toEqual(["web"]);
    await expect.poll(() => live.statusOf(Namespace).state).toBe("forbidden");
  });

  test("a report ends by itself, and a rejected token is exit 2", async () => {
    const report = await runSluice(["triage", "-o", "json", "--kubeconfig", plane.kubeconfig]);
    expect(report.code).toBe(0);
    expect(JSON.parse(report.stdout).coverage).toContainEqual(
      expect.objectContaining({ kind: "Kustomization", state: "synced" }),
    );
    const refused = await runSluice(["triage", "--kubeconfig", plane.kubeconfigFor({ token: "expired" })]);
    expect(refused).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining("rejected Sluice's credentials"),
    });
  });
});

describe("the gateway", () => {
  test("reads and writes at the served version, as the given identity", async () => {
    const source = open("admin");
    const gateway = source.gateway!(OWN_ACCOUNT);
    expect(await gateway.get({ kind: "Cactus", namespace: "apps", name: "spiky" })).toMatchObject({
      kind: "Cactus",
    });
    expect(await gateway.get({ ...WEB, name: "absent" })).toBeUndefined();
    const patched = await gateway.patch(
      { ...WEB, apiVersion: `${Kustomization.group}/v1beta1` },
      { spec: { suspend: true } },
    );
    expect(patched).toMatchObject({ spec: { suspend: true } });
    expect(patched.metadata.managedFields!.map(({ manager }) => manager)).toContain("sluice");
    await gateway.createEvent(event("apps", "audit"));
    expect(await plane.get(event("apps", "audit"))).toBeDefined();
    expect(JSON.stringify(await gateway.listMetadata(ConfigMap, "apps"))).toMatch(/"values"/);

    const asDeveloper = source.gateway!({ via: "impersonation", user: "developer", groups: [] });
    await expect(asDeveloper.patch(WEB, {})).rejects.toMatchObject({
      status: 403,
      message: expect.stringContaining('User "developer" cannot patch'),
    });
  });

  test("no operation reaches a Secret", async () => {
    const source = open("admin");
    const gateway = source.gateway!(OWN_ACCOUNT);
    const key = { kind: "Secret", namespace: "apps", name: "key" };
    for (const attempt of [
      () => gateway.get(key),
      () => gateway.get({ ...key, apiVersion: "v2" }),
      () => gateway.patch(key, {}),
      () => gateway.listMetadata(kindNamed("", "Secret")),
      () => source.api!.json({ as: OWN_ACCOUNT, path: "/api/v1/namespaces/apps/secrets/key" }),
    ]) {
      await expect(attempt()).rejects.toThrow("never reads Secrets");
    }
    await expect(
      gateway.get({ kind: "ConfigMap", namespace: "apps", name: "../secrets/key" }),
    ).rejects.toThrow("not a valid name");
    const served = (await gateway.servedKinds()).map(({ id }) => id);
    expect(served).toContain("Cactus.shop.example.com");
    expect(served).not.toContain("Secret");
  });
});

test("a server first reads a large kind from the API server's cache, and catches up; a report never does", async () => {
  const lease = (name: string) => ({
    apiVersion: "coordination.k8s.io/v1",
    kind: "Lease",
    metadata: { namespace: "apps", name },
  });
  await Promise.all(
    [0, 1, 2, 3].map((lane) => plane.apply([...Array(155).keys()].map((n) => lease(`l-${lane}-${n}`)))),
  );
  const proxy = await new FaultProxy(plane).start();
  onTestFinished(() => proxy.stop());
  proxy.fault = async ({ path, query }) => {
    if (!path.endsWith("/leases") || !query.has("continue")) return false;
    proxy.fault = undefined;
    await Promise.all([plane.delete(lease("l-0-0")), plane.apply(lease("late"))]);
  };
  const live = follow(proxy.kubeconfigFor("admin"), DEFAULT_SETTINGS, undefined, true);
  await expect.poll(() => live.names(KINDS.Lease)).toContain("late");
  await expect.poll(() => live.names(KINDS.Lease).filter((name) => name.startsWith("l-")).length).toBe(619);
  const lists = proxy.asked.filter(({ path, isWatch }) => path.endsWith("/leases") && !isWatch);
  expect(lists.map(({ query }) => [query.get("limit"), query.get("resourceVersionMatch")])).toEqual([
    ["100", null],
    ["500", "NotOlderThan"],
    ["500", null],
  ]);

  const before = proxy.asked.length;
  expect((await runSluice(["triage", "--kubeconfig", proxy.kubeconfigFor("admin")])).code).toBe(0);
  expect(proxy.asked.slice(before).filter(({ query }) => query.has("resourceVersionMatch"))).toEqual([]);
});
