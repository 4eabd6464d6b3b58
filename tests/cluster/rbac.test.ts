// Every scope is checked against what the API server really lets that person list.
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { apiVersionOf, kindNamed, KINDS, KNOWN_KINDS } from "@/lib/store/kinds";
import { covers, FULL_SCOPE, type Scope } from "@/lib/store/scope";
import { DECISION_LIFETIME } from "@/server/access/cache";
import { LONGEST_UNCHANGED } from "@/server/access/rbac/changes";
import { LONGEST_WAIT, rbacScopes } from "@/server/access/rbac/scopes";
import { tokenIdentifier, verifiedBy } from "@/server/access/token";
import type { Identity } from "@/server/kube/identity";
import { makeCertificate } from "@/tests/support/certificate";
import { type ControlPlane, startControlPlane } from "@/tests/support/control-plane";
import { minimalCrd } from "@/tests/support/crds";
import { follow } from "@/tests/support/follow";
import { KubeClient } from "@/tests/support/kube-client";
import { binding, clusterRole, FLUX_GROUPS } from "@/tests/support/rbac";

const USERS = {
  developer: ["apps", "ops"],
  teammate: ["apps", "ops"],
  maintainer: [],
  auditor: [],
  reader: [],
  watcher: [],
};
const NAMESPACES = ["a", "b", "c", "d"];
const WEBSITE = kindNamed("demo.example.com", "Website");

const ROLES = [
  clusterRole("flux", { apiGroups: FLUX_GROUPS, resources: ["*"], verbs: ["list", "patch"] }),
  clusterRole("pods", { apiGroups: [""], resources: ["pods"], verbs: ["list"] }),
  clusterRole("storage", { apiGroups: ["storage.k8s.io"], resources: ["*"], verbs: ["list"] }),
  clusterRole("watching", { apiGroups: ["*"], resources: ["*"], verbs: ["list", "watch"] }),
  clusterRole("asking", { apiGroups: ["authorization.k8s.io"], resources: ["*"], verbs: ["create"] }),
  clusterRole(
    "near-misses",
    { apiGroups: [""], resources: ["services"], verbs: ["get", "watch"] },
    { apiGroups: [""], resources: ["pods/log", "*/status"], verbs: ["*"] },
    { apiGroups: [""], resources: ["configmaps"], verbs: ["list"], resourceNames: ["one"] },
    { apiGroups: ["extensions"], resources: ["deployments"], verbs: ["list"] },
  ),
  binding("flux", "Group/apps", "a"),
  binding("pods", "Group/ops", "b"),
  binding("storage", "Group/ops"),
  binding("near-misses", "Group/apps", "c"),
  binding("missing-role", "Group/apps", "c"),
  binding("cluster-admin", "User/maintainer", "a"),
  binding("pods", "Group/system:authenticated", "d"),
  binding("watching", "User/reader"),
];

let plane: ControlPlane;

const named = (user: keyof typeof USERS): Identity => ({ via: "impersonation", user, groups: USERS[user] });
const holding = (user: keyof typeof USERS): Identity => ({
  via: "token",
  user,
  groups: USERS[user],
  token: plane.tokenOf(user),
});
const grantOf = (grant: ReturnType<Scope["list"]>) => (grant === "all" ? grant : [...grant].sort());

async function watching(kubeconfig = plane.kubeconfig) {
  const { source } = follow(kubeconfig);
  await source.synced;
  const calls = vi.spyOn(source.api!, "json");
  const reviews = () => calls.mock.calls.filter(([{ method }]) => method === "POST").length;
  return { source, scopeOf: rbacScopes(source, source.api!), reviews };
}

async function expectAgreement(scope: Scope, user: string) {
  const client = new KubeClient(plane.url, plane.ca, plane.tokenOf(user));
  const places = KNOWN_KINDS.flatMap((kind) =>
    [undefined, ...(kind.namespaced ? NAMESPACES : [])].map((namespace) => ({ kind, namespace })),
  );
  const wrong = [];
  for (const { kind, namespace } of places) {
    const prefix = `/${kind.group ? "apis" : "api"}/${apiVersionOf(kind)}`;
    const reply = await client.open(
      "GET",
      `${prefix}${namespace ? `/namespaces/${namespace}` : ""}/${kind.plural}`,
    );
    const allowed = reply.resume().statusCode !== 403;
    if (covers(scope.list(kind), namespace) !== allowed)
      wrong.push(`${kind.kind} in ${namespace}: ${allowed}`);
  }
  expect(wrong).toEqual([]);
}

const realNow = performance.now.bind(performance);
let skipped = 0;

function letPass(span: number) {
  skipped += span + 1;
  vi.spyOn(performance, "now").mockImplementation(() => realNow() + skipped);
}

const letDecisionsExpire = () => letPass(DECISION_LIFETIME);

afterEach(() => {
  vi.restoreAllMocks();
  skipped = 0;
});

describe("under RBAC alone", () => {
  let certificate: Awaited<ReturnType<typeof makeCertificate>>;

  beforeAll(async () => {
    certificate = await makeCertificate("/CN=root/O=system:masters");
    plane = await startControlPlane({
      users: USERS,
      flux: false,
      flags: [`--client-ca-file=${certificate.certFile}`],
      crds: [minimalCrd("demo.example.com/v1", "Website", { plural: "sites" })],
    });
    await plane.apply(ROLES);
  });
  afterAll(async () => {
    await plane.stop();
    rmSync(join(certificate.certFile, ".."), { recursive: true });
  });

  it.each([
    ["by impersonation", named],
    ["by token", holding],
  ])("a scope learned %s is exact, at one review for the cluster and each bound namespace", async (_, as) => {
    const { scopeOf, reviews } = await watching();
    const [scope] = await Promise.all([scopeOf(as("developer")), scopeOf(as("developer"))]);
    await scopeOf(as("developer"));
    expect(reviews()).toBe(1 + NAMESPACES.length);
    expect(grantOf(scope.list(KINDS.Pod))).toEqual(["b", "d"]);
    expect(grantOf(scope.patch(KINDS.HelmRelease))).toEqual(["a"]);
    await expectAgreement(scope, "developer");
  });

  it("gives equal rights one key, and an administrator the whole cluster", async () => {
    const { scopeOf } = await watching();
    const [developer, teammate, maintainer] = await Promise.all(
      [named("developer"), holding("teammate"), named("maintainer")].map(scopeOf),
    );
    expect(developer.key).toBe(teammate.key);
    expect(developer.key).not.toBe(maintainer.key);
    expect(grantOf(maintainer.list(KINDS.Namespace))).toEqual([]);
    await expectAgreement(maintainer, "maintainer");
    expect(await scopeOf({ ...holding("teammate"), via: "token", token: plane.token } as Identity)).toBe(
      FULL_SCOPE,
    );
  });

  it("checks an operator's kind by its own plural", async () => {
    const revoke = await plane.grant(
      "auditor",
      [{ apiGroups: [WEBSITE.group], resources: ["sites"], verbs: ["list"] }],
      "c",
    );
    const { source, scopeOf } = await watching();
    vi.spyOn(source.store, "dropKind").mockReturnValue();
    source.store.setStatus(WEBSITE, { state: "synced" });
    expect(grantOf((await scopeOf(named("auditor"))).list(WEBSITE))).toEqual(["c"]);
    expect(grantOf((await scopeOf(named("developer"))).list(WEBSITE))).toEqual([]);
    await revoke();
  });

  it("without the right to impersonate, asks about each kind and offers no patch", async () => {
    const { scopeOf } = await watching(plane.kubeconfigFor("reader"));
    await expect(scopeOf(named("developer"))).rejects.toMatchObject({
      status: 503,
      message: expect.stringContaining("resources: [subjectaccessreviews]"),
    });
    await plane.apply(binding("asking", "User/reader"));
    await expect.poll(() => scopeOf(named("developer")).catch(() => undefined)).toBeDefined();
    const scope = await scopeOf(named("developer"));
    await expectAgreement(scope, "developer");
    expect(grantOf(scope.patch(KINDS.Kustomization))).toEqual([]);
  });

  it("follows a binding at once, and a changed role when the decision expires", async () => {
    const { scopeOf } = await watching();
    const jobs = async () => grantOf((await scopeOf(named("auditor"))).list(KINDS.Job));
    await plane.apply(clusterRole("jobs", { apiGroups: ["batch"], resources: ["jobs"], verbs: ["list"] }));
    expect(await jobs()).toEqual([]);
    await plane.apply(binding("jobs", "User/auditor", "a"));
    await expect.poll(jobs).toEqual(["a"]);
    await plane.apply(clusterRole("jobs"));
    const auditor = new KubeClient(plane.url, plane.ca, plane.tokenOf("auditor"));
    await expect
      .poll(() => auditor.list({ apiVersion: "batch/v1", kind: "Job" }, "a").catch(() => "refused"))
      .toBe("refused");
    letDecisionsExpire();
    expect(await jobs()).toEqual([]);
  });

  /** Each call lets the viewer's decision expire, and gives the next one with what it cost. */
  async function renewing(viewer: Identity, kubeconfig?: string) {
    const { scopeOf, reviews } = await watching(kubeconfig);
    return async (wait = DECISION_LIFETIME) => {
      const before = reviews();
      letPass(wait);
      return { scope: await scopeOf(viewer), reviews: reviews() - before };
    };
  }

  it("asks about a viewer's namespaces again only when a role there has changed, or long after", async () => {
    const role = (...resources: string[]) => ({
      ...clusterRole("local", { apiGroups: ["batch"], resources, verbs: ["list"] }),
      kind: "Role",
      metadata: { namespace: "b", name: "local" },
    });
    const bound = binding("local", "User/maintainer", "b");
    await plane.apply(role("jobs"), { ...bound, roleRef: { ...bound.roleRef!, kind: "Role" } });
    const renew = await renewing(named("maintainer"));
    const everywhere = 1 + ["a", "b", "d"].length;
    await expect.poll(async () => (await renew()).reviews).toBe(1);
    expect(grantOf((await renew()).scope.list(KINDS.Job))).toEqual(["a", "b"]);
    expect((await renew(LONGEST_UNCHANGED)).reviews).toBe(everywhere);
    expect((await renew()).reviews).toBe(1);

    await plane.apply(role("cronjobs"));
    const maintainer = new KubeClient(plane.url, plane.ca, plane.tokenOf("maintainer"));
    await expect
      .poll(() => maintainer.list({ apiVersion: "batch/v1", kind: "Job" }, "b").catch(() => "refused"))
      .toBe("refused");
    // Few enough renewals that it cannot be the age of the answer that ends it.
    const seen = [];
    for (let renewal = 0; renewal < 10; renewal++) {
      await sleep(100);
      seen.push(grantOf((await renew()).scope.list(KINDS.Job)));
    }
    expect(seen.at(-1)).toEqual(["a"]);
    await plane.delete(bound);
  });

  it("asks about every namespace each time if Sluice may not watch roles", async () => {
    await plane.grant("watcher", [
      {
        apiGroups: ["rbac.authorization.k8s.io"],
        resources: ["rolebindings", "clusterrolebindings"],
        verbs: ["list", "watch"],
      },
    ]);
    const renew = await renewing(holding("developer"), plane.kubeconfigFor("watcher"));
    for (let renewal = 0; renewal < 4; renewal++) expect((await renew()).reviews).toBe(1 + NAMESPACES.length);
  });

  it("learns a token's holder from the API server, even when Sluice has a client certificate", async () => {
    const user = { "client-certificate": certificate.certFile, "client-key": certificate.keyFile };
    const { source } = await watching(plane.kubeconfigFor(user));
    const identify = (authorization: string) =>
      tokenIdentifier(verifiedBy(source.api!), "Authorization")(new Headers({ authorization }));
    expect(await identify(`Bearer ${plane.tokenOf("developer")}`)).toMatchObject({
      user: "developer",
      groups: ["apps", "ops", "system:authenticated"],
    });
    for (const given of [
      "Bearer wrong",
      "Bearer ",
      "",
      `Basic ${plane.token}`,
      `Bearer ${plane.token}, Bearer b`,
    ]) {
      await expect(identify(given)).rejects.toMatchObject({ status: 401 });
    }
  });

  it("takes a token that is no longer accepted for a sign-in that has ended", async () => {
    const { scopeOf } = await watching();
    await expect(scopeOf({ ...holding("teammate"), token: "expired" } as Identity)).rejects.toMatchObject({
      status: 401,
    });
    await expect(scopeOf({ via: "own-account" })).rejects.toMatchObject({ status: 401 });
  });

  it("denies rather than wait long for a frozen API server", async () => {
    const { scopeOf } = await watching();
    plane.freeze();
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    const outcome = scopeOf(named("developer")).catch((error: unknown) => error);
    await vi.advanceTimersByTimeAsync(LONGEST_WAIT);
    vi.useRealTimers();
    plane.thaw();
    expect(await outcome).toMatchObject({ status: 503, message: expect.stringContaining("slow to answer") });
  });

  it("denies once the API server cannot be asked", async () => {
    const { scopeOf } = await watching();
    await scopeOf(named("developer"));
    await plane.kill();
    letDecisionsExpire();
    await expect(scopeOf(named("developer"))).rejects.toMatchObject({ status: 503, code: "access-unknown" });
  });
});

describe("with a cloud's authorizer beside RBAC", () => {
  // It lets developer list Pods and Jobs in "c", where no binding grants anything.
  const authorize: RequestListener = async (request, response) => {
    const review = (await json(request)) as {
      spec: { user: string; resourceAttributes?: Record<string, string> };
    };
    const { namespace, verb, resource } = review.spec.resourceAttributes ?? {};
    const allowed = /^developer list (pods|jobs) c$/.test(
      [review.spec.user, verb, resource, namespace].join(" "),
    );
    response
      .setHeader("content-type", "application/json")
      .end(JSON.stringify({ ...review, status: { allowed } }));
  };
  const webhook = createServer(authorize);
  const folder = mkdtempSync(join(tmpdir(), "sluice-authorizer-"));

  beforeAll(async () => {
    await once(webhook.listen(0, "127.0.0.1"), "listening");
    const config = {
      "current-context": "webhook",
      contexts: [{ name: "webhook", context: { cluster: "webhook" } }],
      clusters: [
        {
          name: "webhook",
          cluster: { server: `http://127.0.0.1:${(webhook.address() as AddressInfo).port}` },
        },
      ],
    };
    writeFileSync(join(folder, "webhook"), JSON.stringify(config));
    const flags = ["--authorization-mode=Webhook", `--authorization-webhook-config-file=${folder}/webhook`];
    plane = await startControlPlane({ users: USERS, flux: false, flags });
    await plane.apply(
      ROLES.filter(({ metadata }) => metadata.namespace !== "c"),
      {
        apiVersion: "v1",
        kind: "Namespace",
        metadata: { name: "c" },
      },
    );
  });
  afterAll(async () => {
    await plane.stop();
    webhook.close();
    rmSync(folder, { recursive: true });
  });

  it.each([
    ["by impersonation", named],
    ["by token", holding],
  ])("a scope learned %s is still exact", async (_, as) => {
    const scope = await (await watching()).scopeOf(as("developer"));
    expect(grantOf(scope.list(KINDS.Job))).toEqual(["c"]);
    await expectAgreement(scope, "developer");
  });
});
