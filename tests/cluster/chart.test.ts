import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { request as playwright } from "@playwright/test";
import { load } from "js-yaml";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { productOf, PRODUCTS } from "@/lib/kube/products";
import { KNOWN_KINDS } from "@/lib/store/kinds";
import { startAlertmanager } from "@/tests/support/alertmanager";
import { makeCertificate } from "@/tests/support/certificate";
import { type Container, installChart, mountChart, renderChart, SIDECAR } from "@/tests/support/chart";
import { type ControlPlane, startControlPlane } from "@/tests/support/control-plane";
import { minimalCrd, parseManifests, TENANCY_CRDS } from "@/tests/support/crds";
import { ask, follow } from "@/tests/support/http";
import { startIssuer } from "@/tests/support/issuer";
import { KubeClient } from "@/tests/support/kube-client";
import { buildFailed, EVENT, gitRepository, kustomization } from "@/tests/support/manifests";
import { freePort, Program } from "@/tests/support/process";
import { binding, clusterRole, FLUX_GROUPS } from "@/tests/support/rbac";
import { startSluice } from "@/tests/support/sluice";
import { findTool } from "@/tests/support/tools";
import manifest from "@/package.json";

type Rule = { apiGroups: string[]; resources: string[]; verbs: string[]; resourceNames?: string[] };

const PROXY_MODE = { url: "https://sluice.example.com", auth: { mode: "proxy" }, oauth2Proxy: SIDECAR };
const IMPERSONATION = { enabled: true, groups: ["readers", "writers"], users: ["developer"] };

const WITHOUT_PRODUCTS = { "rbac.products": null };

async function rightsGivenBy(values: object) {
  const roles = (await renderChart(values)).filter(({ kind }) => kind.endsWith("Role"));
  return roles.flatMap(({ metadata, rules }) =>
    (rules as Rule[]).flatMap(({ apiGroups, resources, verbs, resourceNames = [] }) =>
      resources.map((resource) =>
        [verbs, `${resource}.${apiGroups}`, ...resourceNames, metadata.namespace ?? "everywhere"].join(" "),
      ),
    ),
  );
}

describe("the chart's rights", () => {
  const ROLES = ["roles", "clusterroles"].map((plural) => ({ plural, group: "rbac.authorization.k8s.io" }));
  const WATCHING = [...KNOWN_KINDS, ...ROLES].map(
    ({ plural, group }) => `list,watch ${plural}.${group} everywhere`,
  );

  it("are without products to watch the known kinds and roles, and the security page lists each", async () => {
    expect((await rightsGivenBy(WITHOUT_PRODUCTS)).sort()).toEqual(WATCHING.toSorted());
    const page = readFileSync("docs/security.md", "utf8");
    expect(page.match(/\w+/g)).toEqual(expect.arrayContaining(KNOWN_KINDS.map(({ kind }) => kind)));
  });

  it("are by default also to watch each product's groups, unless it is turned off", async () => {
    const added = async (values: object) =>
      (await rightsGivenBy(values)).filter((right) => !WATCHING.includes(right));
    const all = await added({});
    expect(all.filter((right) => !/^list,watch [\w*]+\.[\w-]+\.[\w.,-]+ everywhere$/.test(right))).toEqual(
      [],
    );
    const granted = all.flatMap((right) => right.replace(/^\S+ [\w*]+\.| everywhere$/g, "").split(","));
    expect(new Set(granted.flatMap((group) => productOf(group) ?? []))).toEqual(new Set(PRODUCTS));
    const fewer = await added({ rbac: { products: { longhorn: false } } });
    expect(all.filter((right) => !fewer.includes(right))).toEqual(["list,watch *.longhorn.io everywhere"]);
  });

  it.each([
    [{ rbac: { extraGroups: ["strimzi.io"] } }, ["list,watch *.strimzi.io everywhere"]],
    [{ actions: { enabled: true } }, ["create events.events.k8s.io everywhere"]],
    [
      { operatorAccess: { namespaces: ["flux-system"] } },
      ["create subjectaccessreviews.authorization.k8s.io everywhere", "get pods/proxy. flux-system"],
    ],
    [
      { ...PROXY_MODE, impersonation: IMPERSONATION },
      [
        "create subjectaccessreviews.authorization.k8s.io everywhere",
        "impersonate users. developer everywhere",
        "impersonate groups. readers writers everywhere",
      ],
    ],
    [
      {
        rbac: {
          extraRules: [{ apiGroups: ["example.com"], resources: ["sites"], verbs: ["list", "watch"] }],
        },
      },
      ["list,watch sites.example.com everywhere"],
    ],
  ])("grow only by what is asked for (%#)", async (values, added) => {
    expect(
      (await rightsGivenBy({ ...values, ...WITHOUT_PRODUCTS })).filter((right) => !WATCHING.includes(right)),
    ).toEqual(added);
  });
});

it.each([
  ["https://accounts.google.com", "", "openid email profile"],
  ["https://login.microsoftonline.com/tenant/v2.0", "", "openid email profile offline_access"],
  ["https://keycloak.example.com/realms/main", "", "openid email profile offline_access"],
  ["https://keycloak.example.com/realms/main", "openid groups", "openid groups"],
  ["https://dex.example.com", "", "openid email profile groups offline_access"],
])("asks %s, given the scope %j, only for scopes that it has", async (issuerUrl, scope, expected) => {
  const rendered = await renderChart({ ...PROXY_MODE, oauth2Proxy: { ...SIDECAR, issuerUrl, scope } });
  expect(JSON.stringify(rendered)).toContain(`"--scope=${expected}"`);
});

it("passes a group with commas to Sluice as one", async () => {
  const rendered = await renderChart({
    ...PROXY_MODE,
    impersonation: { ...IMPERSONATION, groups: ["a, b", "c"] },
  });
  expect(JSON.stringify(rendered)).toContain(JSON.stringify('--allowed-groups="a, b",c'));
});

describe("the chart's history and alerts", () => {
  async function layout(values: object) {
    const rendered = await renderChart(values);
    const specOf = (wanted: string) => rendered.find(({ kind }) => kind === wanted)?.spec;
    const { strategy, template } = specOf("Deployment") as {
      strategy: object;
      template: { spec: { containers: Container[]; volumes: object[]; securityContext: object } };
    };
    const [{ args, env, volumeMounts }] = template.spec.containers;
    const [service, claim, policy] = ["Service", "PersistentVolumeClaim", "NetworkPolicy"].map(specOf);
    return { strategy, ...template.spec, args, env, volumeMounts, service, claim, policy };
  }
  const IN_A_FILE = {
    env: [{ name: "SLUICE_HISTORY", value: "/var/lib/sluice/history.db" }],
    volumeMounts: [{ name: "tmp" }, { name: "sluice-history", mountPath: "/var/lib/sluice" }],
  };

  it.each([
    ["by default", {}],
    ["with only the released values, as --reuse-values leaves them", { history: null, alerts: null }],
  ])("keep the past in an emptyDir %s, and a viewer with one replica", async (_, values) => {
    expect(await layout(values)).toMatchObject({
      ...IN_A_FILE,
      volumes: [{ name: "tmp" }, { name: "sluice-history", emptyDir: { sizeLimit: "2304Mi" } }],
      service: { sessionAffinity: "ClientIP" },
      claim: undefined,
    });
  });

  it.each([
    [{ enabled: true, storageClassName: "fast" }, "sluice", { storageClassName: "fast" }],
    [{ existingClaim: "mine" }, "mine", undefined],
  ])("keep it on a volume that one Pod at a time can write (%#)", async (volume, claimName, claim) => {
    expect(await layout({ replicaCount: 1, history: { volume } })).toMatchObject({
      ...IN_A_FILE,
      strategy: { type: "Recreate" },
      securityContext: { fsGroup: 65532 },
      volumes: [{ name: "tmp" }, { name: "sluice-history", persistentVolumeClaim: { claimName } }],
      claim,
    });
  });

  it("keep none when it is off", async () => {
    expect(await layout({ history: { enabled: false } })).toMatchObject({
      env: [{ name: "SLUICE_HISTORY", value: "off" }],
      volumes: [{ name: "tmp" }],
    });
  });

  it("take credentials from Secrets, and let their traffic out", async () => {
    const [api, alertmanager, postgres] = [443, 9093, 5432].map((port) => ({ ports: [{ port }] }));
    const shared = await layout({
      history: { postgres: { existingSecret: "db", key: "uri" } },
      alerts: { existingSecret: "am", tokenSecret: "am-token" },
      networkPolicy: { egress: [api], alertmanagerEgress: [alertmanager], postgresEgress: [postgres] },
    });
    expect(shared).toMatchObject({
      args: expect.arrayContaining(["--alertmanager-token-file=/etc/sluice/alertmanager/token"]),
      env: [
        { name: "SLUICE_HISTORY", valueFrom: { secretKeyRef: { name: "db", key: "uri" } } },
        { name: "SLUICE_ALERTMANAGER", valueFrom: { secretKeyRef: { name: "am", key: "urls" } } },
      ],
      volumes: [{ name: "tmp" }, { name: "sluice-alertmanager", secret: { secretName: "am-token" } }],
      volumeMounts: [{ name: "tmp" }, { name: "sluice-alertmanager", mountPath: "/etc/sluice/alertmanager" }],
      policy: { egress: [api, alertmanager, postgres] },
    });
    expect(shared.service).not.toHaveProperty("sessionAffinity");
  });
});

const INGRESS_CONTROLLER = [{ namespaceSelector: { matchLabels: { role: "ingress" } } }];
const HUB_ACCESS = { enabled: true, host: "hub.example.com", from: INGRESS_CONTROLLER };
const MEMBERS = [{ name: "prod", url: "https://hub.example.com" }];
const HUB = { fleet: { ownCluster: false, members: MEMBERS } };

describe("the chart in a fleet", () => {
  const find = async (values: object) => {
    const rendered = await renderChart(values);
    const specOf = (wanted: string, name = "sluice") =>
      rendered.find(({ kind, metadata }) => kind === wanted && metadata.name === name)?.spec;
    return { kinds: rendered.map(({ kind }) => kind), specOf, pod: specOf("Deployment").template.spec };
  };

  it("renders the same without these values, as --reuse-values leaves them", async () => {
    expect(await renderChart({ fleet: null, hubAccess: null })).toEqual(await renderChart());
  });

  it("gives a hub with only members no rights, token or history, and lets it reach them", async () => {
    const [dns, members] = [53, 443].map((port) => ({ ports: [{ port }] }));
    const { kinds, pod, specOf } = await find({
      ...HUB,
      operatorAccess: { namespaces: ["flux-system"] },
      networkPolicy: { egress: [dns], fleetEgress: [members] },
    });
    expect(kinds.filter((kind) => kind.includes("Role"))).toEqual([]);
    expect(pod).toMatchObject({ automountServiceAccountToken: false, volumes: [{ name: "tmp" }] });
    expect(specOf("NetworkPolicy").egress).toEqual([dns, members]);
  });

  it("watches the named contexts in place of its own cluster, and alerts on each", async () => {
    const kubeconfig = { existingSecret: "clusters", key: "value", contexts: ["eu", "us"] };
    const { pod, specOf } = await find({
      clusterName: "tools",
      fleet: { ownCluster: false, kubeconfig },
      prometheusRule: { enabled: true },
    });
    const [{ args, env }] = pod.containers;
    expect(args.filter((flag) => /context|cluster/.test(flag))).toEqual(["--contexts=eu,us"]);
    expect(env).toContainEqual({ name: "KUBECONFIG", value: "/etc/sluice/kubeconfig/value" });
    expect(specOf("PrometheusRule").groups[0].rules[1].expr).toContain(
      "max by (cluster) (sluice_cluster_reachable) == 0",
    );
  });

  it("lets a hub past the sidecar to the API alone, over TLS and from the named peers", async () => {
    const url = "https://portal.example.com/ops";
    const { pod, specOf } = await find({ url, oauth2Proxy: SIDECAR, hubAccess: HUB_ACCESS });
    expect(pod.containers[0].args).toEqual(
      expect.arrayContaining(["--host=0.0.0.0", "--allowed-hosts=portal.example.com,hub.example.com"]),
    );
    expect(specOf("Service", "sluice-hub").ports).toMatchObject([{ targetPort: 3000 }]);
    expect(specOf("Ingress", "sluice-hub")).toMatchObject({
      tls: [{ hosts: ["hub.example.com"] }],
      rules: [{ http: { paths: [{ path: "/ops/api/v1", backend: { service: { name: "sluice-hub" } } }] } }],
    });
    expect(specOf("NetworkPolicy").ingress).toEqual([
      { ports: [{ port: 4180 }] },
      { ports: [{ port: 3000 }], from: INGRESS_CONTROLLER },
    ]);
  });
});

const VOLUME = { replicaCount: 1, history: { volume: { enabled: true } } };
const RESTRICTED = { networkPolicy: { egress: [{ ports: [{ port: 443 }] }] } };

it.each([
  [{ ...VOLUME, replicaCount: 2 }, "Set replicaCount to 1"],
  [{ ...VOLUME, "history.maxSize": "1.5G", "history.volume.size": "2000Mi" }, "one and a half times"],
  [{ ...VOLUME, "history.postgres.existingSecret": "db" }, "not both"],
  [{ history: { maxSize: 100 } }, "not a size"],
  [{ history: { retention: 14 } }, "must be a duration"],
  [{ alerts: { alertmanagers: ["https://me:word@am.example.com"] } }, "belongs in alerts.existingSecret"],
  [{ ...RESTRICTED, alerts: { existingSecret: "am" } }, "alertmanagerEgress"],
  [{ ...RESTRICTED, history: { postgres: { existingSecret: "db" } } }, "postgresEgress"],
  [{ auth: { mode: "none" } }, "must be token or proxy"],
  [{ auth: { mode: "proxy" } }, "could claim any identity"],
  [{ auth: { mode: "proxy", proxySecret: { existingSecret: "shared" } } }, "networkPolicy.from"],
  [{ ingress: { enabled: true } }, "Set url"],
  [{ ...PROXY_MODE, actions: { enabled: true } }, "actions need impersonation"],
  [{ ...PROXY_MODE, impersonation: { ...IMPERSONATION, groups: [] } }, "List the groups"],
  [{ ...PROXY_MODE, impersonation: { ...IMPERSONATION, users: [] } }, "impersonation.anyUser"],
  [{ ...PROXY_MODE, impersonation: { ...IMPERSONATION, groups: ["system:masters"] } }, "never impersonates"],
  [{ rbac: { extraRules: [{ apiGroups: [""], resources: ["*"], verbs: ["list"] }] } }, "reaches Secrets"],
  [{ rbac: { extraGroups: [""] } }, "reaches Secrets"],
  [{ rbac: { extraGroups: ["keda.sh", "*"] } }, "reaches Secrets"],
  [{ rbac: { products: { certmanager: false } } }, "has no certmanager"],
  [{ fleet: { ownCluster: false } }, "needs fleet.members"],
  [{ fleet: { kubeconfig: { contexts: ["eu"] } } }, "needs fleet.kubeconfig.existingSecret"],
  [{ fleet: { kubeconfig: { existingSecret: "clusters" } } }, "Set clusterName"],
  [{ fleet: { members: [{ name: "prod", url: "http://hub.example.com" }] } }, "needs an https URL"],
  [{ clusterName: "prod", fleet: { members: MEMBERS } }, "Two clusters are named prod"],
  [{ ...HUB, ...PROXY_MODE }, "Set fleet.memberSecrets"],
  [{ ...HUB, ...RESTRICTED }, "fleetEgress"],
  [{ ...HUB, alerts: { existingSecret: "am" } }, "nothing to alert on"],
  [{ ...PROXY_MODE, hubAccess: HUB_ACCESS }, "Whoever reaches hubAccess.host"],
  [{ url: "https://hub.example.com", hubAccess: HUB_ACCESS }, "a host name of its own"],
  [{ hubAccess: { ...HUB_ACCESS, from: [] } }, "hubAccess.from"],
])("the chart refuses unsafe values (%#)", async (values, cause) => {
  await expect(renderChart(values)).rejects.toThrow(cause);
});

describe("the chart's schema", () => {
  it("accepts every released value, in the forms that people write them", async () => {
    const defaults = load(readFileSync("deploy/chart/values.yaml", "utf8"));
    const released = JSON.parse(readFileSync("tests/released/surface.json", "utf8"))
      .flatMap((entry: string) => /^value (.+)/.exec(entry)?.[1] ?? [])
      .map((path: string) => [path, path.split(".").reduce((value, key) => value[key], defaults)]);
    const rendered = await renderChart({
      ...Object.fromEntries(released),
      replicaCount: "3",
      "image.tag": 2,
      frameAncestors: "self",
      podSecurityContext: { runAsUser: null, runAsGroup: null, fsGroup: 1000 },
      resources: { limits: { cpu: 1 } },
      ingress: { annotations: null },
      global: { region: "eu" },
    });
    expect(rendered.find(({ kind }) => kind === "Deployment")).toMatchObject({ spec: { replicas: 3 } });
  });

  it("refuses a misspelt value, and a switch in quotes, which Helm would take for on", async () => {
    const values = { replicas: 1, history: { retension: "1d" }, actions: { enabled: "false" } };
    const refusal = await renderChart(values).catch(String);
    const [, reasons] = refusal.split("specifications of the schema");
    for (const name of [/replicas/, /retension/, /actions.enabled/]) expect(reasons).toMatch(name);
  });
});

it("the chart is that of this version", () => {
  expect(parseManifests(readFileSync("deploy/chart/Chart.yaml", "utf8"))).toMatchObject([
    { appVersion: manifest.version },
  ]);
});

describe("installed by Helm, with nothing but its ServiceAccount's token", () => {
  const web = kustomization("shop/web", { status: buildFailed() });
  const suspend = { action: "suspend", ref: { kind: "Kustomization", namespace: "shop", name: "web" } };
  let plane: ControlPlane;

  beforeAll(async () => {
    const monitoring = ["PodMonitor", "PrometheusRule"].map((kind) =>
      minimalCrd("monitoring.coreos.com/v1", kind),
    );
    plane = await startControlPlane({
      users: { teammate: ["readers"] },
      crds: [...TENANCY_CRDS, ...monitoring],
    });
    await plane.apply(
      gitRepository("shop/repo"),
      web,
      kustomization("bank/ledger", { status: buildFailed() }),
      clusterRole("read", { apiGroups: FLUX_GROUPS, resources: ["*"], verbs: ["get", "list"] }),
      clusterRole("write", { apiGroups: FLUX_GROUPS, resources: ["*"], verbs: ["patch"] }),
      binding("read", "Group/readers", "shop"),
      binding("write", "Group/writers", "shop"),
    );
  });
  afterAll(() => plane.stop());

  async function run(values: object) {
    const release = await installChart(plane, "sluice", values);
    const sluice = await startSluice(release.sluiceArgs);
    onTestFinished(async () => void (await sluice.stop()));
    return { ...release, sluice };
  }

  it("works with its defaults, read-only, and may read no Secret", async () => {
    const { sluice, token } = await run({});
    const as = (user: string) => ({ authorization: `Bearer ${plane.tokenOf(user)}` });
    const { coverage } = await sluice.api("findings", as("admin"));
    expect(
      coverage.filter(({ state }: { state: string }) => !["synced", "not-installed"].includes(state)),
    ).toEqual([]);
    const { findings } = await sluice.api("findings", as("teammate"));
    expect(findings).toContainEqual(
      expect.objectContaining({ subject: expect.objectContaining(suspend.ref) }),
    );
    expect(JSON.stringify(findings)).not.toContain("ledger");
    expect((await ask(sluice.url, "/api/v1/findings")).status).toBe(401);
    expect((await ask(sluice.url, "/api/v1/actions", { headers: as("admin"), json: suspend })).status).toBe(
      403,
    );
    const account = new KubeClient(plane.url, plane.ca, token);
    await expect(account.list({ apiVersion: "v1", kind: "Secret" }, "sluice")).rejects.toMatchObject({
      status: 403,
    });

    const exposed = (await ask(sluice.url, "/metrics")).body;
    const alerted = readFileSync("deploy/chart/alerts.yaml", "utf8").match(/sluice_\w+/g)!;
    expect(alerted.filter((name) => !new RegExp(`^${name}[{ ]`, "m").test(exposed))).toEqual([]);
  });

  it("has a HelmRelease example that fits Flux's definitions and the chart", async () => {
    const example = parseManifests(readFileSync("deploy/helmrelease.yaml", "utf8"));
    await plane.apply(...example);
    const [stored] = await plane.list(example[1], "flux-system");
    expect(stored.spec).toMatchObject(example[1].spec);
    expect(JSON.stringify(await renderChart(stored.spec.values))).toContain("--cluster-name=production");
  });

  it("works with Roles alone", async () => {
    const values = { watchNamespaces: ["shop"] };
    expect((await renderChart(values)).filter(({ kind }) => kind.startsWith("Cluster"))).toEqual([]);
    const sluice = await startSluice((await installChart(plane, "team", values)).sluiceArgs);
    onTestFinished(async () => void (await sluice.stop()));
    const { findings } = await sluice.api("findings", { authorization: `Bearer ${plane.tokenOf("admin")}` });
    expect(findings.map(({ id }) => id)).toEqual(["build-failed:Kustomization/shop/web"]);
  });

  it("upgrades to a volume, and alerts under its name with the Namespace's team", async () => {
    const alertmanager = await startAlertmanager();
    onTestFinished(() => alertmanager.stop());
    await plane.patch(
      { apiVersion: "v1", kind: "Namespace", name: "shop" },
      { metadata: { labels: { "example.com/team": "checkout" } } },
    );
    const release = await installChart(plane, "sluice", {
      ...VOLUME,
      url: "https://sluice.example.com",
      clusterName: "prod-eu",
      alerts: { existingSecret: "am", namespaceLabels: ["team=example.com/team"] },
    });
    const env = { SLUICE_ALERTMANAGER: alertmanager.urlWithPassword };
    const sluice = await startSluice(release.sluiceArgs, { env });
    onTestFinished(async () => void (await sluice.stop()));
    const ofShop = async () =>
      (await alertmanager.firing("prod-eu")).filter(({ labels }) => labels.namespace === "shop");
    await expect.poll(ofShop).toMatchObject([
      {
        labels: { code: "build-failed", name: "web", team: "checkout" },
        generatorURL: "https://sluice.example.com/?finding=build-failed%3AKustomization%2Fshop%2Fweb",
      },
    ]);
    await plane.apply(kustomization("shop/web"));
    await expect.poll(ofShop).toEqual([]);
    await plane.apply(web);
  });

  describe("in a fleet", () => {
    const root = mkdtempSync(join(tmpdir(), "sluice-pods-"));
    afterAll(() => rmSync(root, { recursive: true }));

    async function start(
      { args, env }: { args: string[]; env: Record<string, string> },
      more: string[] = [],
    ) {
      const sluice = await startSluice([...args, ...more], { env });
      onTestFinished(async () => void (await sluice.stop()));
      return sluice;
    }

    it("watches its own cluster first, then the Secret's contexts", async () => {
      const config = readFileSync(plane.kubeconfig, "utf8");
      const values = { clusterName: "tools", fleet: { kubeconfig: { existingSecret: "clusters" } } };
      const [dashboard] = await mountChart(plane, "joined", values, { clusters: { config } }, root);
      const sluice = await start(dashboard);
      const { clusters } = await sluice.api("clusters", {
        authorization: `Bearer ${plane.tokenOf("admin")}`,
      });
      expect(clusters).toMatchObject([
        { name: "tools", state: "live" },
        { name: load(config)["current-context"], state: "live" },
      ]);
    });

    it.each(["token", "proxy"])(
      "is a member beside oauth2-proxy, of a hub with no cluster, in %s mode",
      async (mode) => {
        const tls = await makeCertificate("/CN=127.0.0.1", root);
        const [frontPort, proxyPort] = [await freePort(), await freePort()];
        const url = `http://127.0.0.1:${proxyPort}/ops`;
        const issuer = await startIssuer({ teammate: ["readers"] }, [`${url}/oauth2/callback`], tls);
        onTestFinished(() => issuer.stop());
        const secret = "only the hub and the sidecar know";
        const given = {
          "sign-in": { "client-secret": issuer.clientSecret, "cookie-secret": "c".repeat(32) },
          shared: { "proxy-secret": secret },
          members: { prod: secret },
          authority: { "ca.crt": tls.cert },
        };
        const isProxy = mode === "proxy";
        const oauth2Proxy = { ...SIDECAR, issuerUrl: issuer.url, scope: "openid email groups" };
        const auth = { mode, proxySecret: { existingSecret: isProxy ? "shared" : "" } };
        const [inMember, sidecar] = await mountChart(
          plane,
          "member",
          { url, auth, oauth2Proxy, hubAccess: HUB_ACCESS },
          given,
          root,
        );
        const fleet = {
          ownCluster: false,
          members: [{ name: "prod", url: `https://127.0.0.1:${frontPort}/ops` }],
          memberSecrets: { existingSecret: isProxy ? "members" : "" },
          caBundle: { existingConfigMap: "authority" },
        };
        const [inHub] = await mountChart(
          plane,
          "hub",
          { url: "https://sluice.example.com", auth: { mode }, oauth2Proxy, fleet },
          given,
          root,
        );
        const [member, hub] = await Promise.all([
          start(inMember, ["--kubeconfig", plane.kubeconfigFor({ token: inMember.token })]),
          start(inHub),
        ]);
        const { origin } = new URL(member.url);
        const ingress = createServer(tls, (incoming, outgoing) => {
          const headers = { ...incoming.headers, host: HUB_ACCESS.host };
          const passed = request(origin + incoming.url, { headers }, (reply) =>
            reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
          );
          incoming.pipe(passed);
        });
        await once(ingress.listen(frontPort, "127.0.0.1"), "listening");
        onTestFinished(() => ingress.close().closeAllConnections());

        const viewer: Record<string, string> = isProxy
          ? { "x-forwarded-email": "teammate", "x-forwarded-groups": "readers" }
          : { authorization: `Bearer ${plane.tokenOf("teammate")}` };
        const { findings } = await hub.api("fleet/findings?severity=critical,warning", viewer);
        expect(findings).toMatchObject([{ subject: suspend.ref, clusters: ["prod"] }]);
        if (!isProxy) return;

        expect((await ask(member.url, "/api/v1/session", { headers: viewer })).status).toBe(401);
        const flags = [
          `--http-address=127.0.0.1:${proxyPort}`,
          `--upstream=${origin}/`,
          `--provider-ca-file=${tls.certFile}`,
        ];
        const proxy = new Program(await findTool("oauth2-proxy"), [...sidecar.args, ...flags], sidecar.env);
        onTestFinished(async () => void (await proxy.stop()));
        await proxy.until(async () => (await fetch(`http://127.0.0.1:${proxyPort}/ping`)).ok);
        const browser = await playwright.newContext({ ignoreHTTPSErrors: true });
        onTestFinished(() => browser.dispose());
        const login = await browser.get(`${url}/oauth2/start?rd=/ops/api/v1/session`);
        const session = await browser.get(login.url(), { params: { user: "teammate" } });
        expect(await session.json()).toMatchObject({ user: "teammate@example.com", groups: ["readers"] });
      },
    );
  });

  it("acts as the viewer with everything turned on, and takes a revoked right from an open stream", async () => {
    const { sluice, pod } = await run({
      ...PROXY_MODE,
      actions: { enabled: true },
      impersonation: IMPERSONATION,
      operatorAccess: { namespaces: ["bank"] },
      ingress: { enabled: true, className: "nginx", tlsSecretName: "tls" },
      networkPolicy: { metricsFrom: [{ podSelector: {} }], egress: [{ ports: [{ port: 443 }] }] },
      podMonitor: { enabled: true, labels: { release: "prometheus" } },
      prometheusRule: { enabled: true },
    });
    for (const { securityContext } of pod.containers)
      expect(securityContext).toHaveProperty("readOnlyRootFilesystem", true);
    // The API server itself holds the Pod to the strictest Pod Security Standard.
    const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
    await plane.patch({ apiVersion: "v1", kind: "Namespace", name: "sluice" }, { metadata: { labels } });
    await plane.apply({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { namespace: "sluice", name: "one" },
      spec: pod,
    });

    const developer = (groups: string) => ({
      "x-forwarded-email": "developer",
      "x-forwarded-groups": groups,
    });
    const act = (groups: string) =>
      ask(sluice.url, "/api/v1/actions", { headers: developer(groups), json: suspend });
    expect((await act("readers,system:masters")).status).toBe(403);
    expect((await plane.get(web))!.spec).not.toHaveProperty("suspend");
    expect((await act("readers,writers,unlisted")).status).toBe(200);
    expect((await plane.get(web))!.spec).toHaveProperty("suspend", true);
    await expect.poll(async () => JSON.stringify(await plane.list(EVENT, "shop"))).toContain("developer");
    expect(sluice.program.output).toContain("developer");

    const stream = await follow(sluice.url, "/api/v1/stream?view=layers", { headers: developer("readers") });
    const lastReply = () => stream.text.split("event: reply").at(-1);
    await expect.poll(lastReply).toContain('"web"');
    await plane.delete(binding("read", "Group/readers", "shop"));
    await expect.poll(lastReply).not.toContain('"web"');
    stream.close();
  });
});
