// Every route is asked everything, as an administrator and as the viewer of one namespace. Whatever must stay
// hidden has "hidden" in its name or text, and every credential has "planted".
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { z } from "zod";
import { isViewName, type OperationName, OPERATIONS } from "@/lib/api/registry";
import { uniqueBy } from "@/lib/base/collections";
import { ROUTES } from "@/server/http/routes";
import { type ControlPlane, startControlPlane } from "@/tests/support/control-plane";
import { minimalCrd, TENANCY_CRDS } from "@/tests/support/crds";
import { ask, follow } from "@/tests/support/http";
import type { Manifest } from "@/tests/support/kube-client";
import { event } from "@/tests/support/manifests";
import { binding } from "@/tests/support/rbac";
import { runSluice, type Sluice, startSluice } from "@/tests/support/sluice";
import * as flux from "@/tests/support/manifests";

const HIDDEN = /.{0,80}hidden[-.]\w*(?:thing|team).{0,80}/i;
const PLANTED = /.{0,80}planted.{0,80}/i;
const CLONE_FAILED = "unable to clone 'https://bot:planted@git.example.com/a?token=planted'";

const katalog = (name: string) => `apiVersion: orkestra.orkspace.io/v1
kind: Katalog
metadata: { name: ${name} }
spec:
  crds:
    site:
      apiTypes: { group: demo.example.com, version: v1, kind: Site, plural: sites }
      operatorBox:
        observe:
          events:
            ${name}: { reason: Pulled }
`;

function object(apiVersion: string, kind: string, place: string, fields = {}, metadata = {}): Manifest {
  const [name, namespace] = place.split("/").reverse();
  return { apiVersion, kind, metadata: { namespace, name, ...metadata }, ...fields };
}

function estateIn(namespace: string, name: string): Manifest[] {
  const place = `${namespace}/${name}`;
  const copy = { annotations: { "kubectl.kubernetes.io/last-applied-configuration": '{"key":"planted"}' } };
  const labels = { app: name };
  const env = [{ name: "DATABASE", value: "planted" }];
  const spec = { containers: [{ name: "app", image: "app", args: ["--key=planted"], env }] };
  const entries = [
    `${place}_apps_Deployment`,
    `${place}__Secret`,
    `${place}__ConfigMap`,
    `_${namespace}__Namespace`,
  ];
  return [
    flux.gitRepository(`${namespace}/repo`, {
      spec: { url: "https://bot:planted@git.example.com/a" },
      status: flux.failing("GitOperationFailed", CLONE_FAILED),
    }),
    flux.kustomization(place, {
      metadata: copy,
      spec: { postBuild: { substitute: { KEY: "planted" } }, patches: [{ patch: "key: planted" }] },
      status: { inventory: { entries: entries.map((id) => ({ id: id.replace("/", "_"), v: "v1" })) } },
    }),
    flux.helmRelease(place, { parent: place, spec: { values: { key: "planted" } } }),
    object("v1", "Secret", place, { stringData: { key: "planted" } }, copy),
    object("v1", "ConfigMap", place, { data: { "values.yaml": "key: planted" } }, copy),
    // Each operator observes the Events of both namespaces.
    object("v1", "ConfigMap", `${namespace}/orkestra-katalog`, { data: { "katalog.yaml": katalog(name) } }),
    object("v1", "Pod", place, { spec }, { labels, ...copy }),
    object("apps/v1", "Deployment", place, {
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    }),
    object("demo.example.com/v1", "Site", place, { spec: { password: "planted" } }, copy),
  ];
}

function eventIn(namespace: string, name: string, id: string) {
  const regarding = { apiVersion: "v1", kind: "Pod", namespace, name };
  return event(namespace, `${name}.${id}`, { type: "Warning", note: CLONE_FAILED, regarding });
}

const ESTATE = [
  ...estateIn("shop", "web"),
  ...estateIn("hidden-team", "hidden-thing"),
  ...["hidden-team", "shop"].map((name) =>
    object("tenantoperator.stakater.com/v1beta3", "Tenant", name, {
      spec: { namespaces: { withoutTenantPrefix: [name] } },
    }),
  ),
  // The viewer's own object names this one. Why it fails, and what it waits for, is not theirs to know.
  flux.kustomization("platform/gate", {
    spec: { dependsOn: [{ namespace: "hidden-team", name: "hidden-thing" }] },
    status: flux.failing("BuildFailed", "hidden-thing.yaml is missing"),
  }),
  flux.gitRepository("shop/healthy"),
  flux.kustomization("shop/waiting", {
    spec: {
      dependsOn: [{ namespace: "platform", name: "gate" }],
      sourceRef: { kind: "GitRepository", name: "healthy" },
    },
    status: flux.failing("DependencyNotReady", "dependency 'platform/gate' is not ready"),
  }),
  // Edges that lead into the viewer's namespace.
  flux.kustomization("hidden-team/hidden-otherthing", {
    spec: {
      dependsOn: [{ namespace: "shop", name: "web" }],
      sourceRef: { kind: "GitRepository", namespace: "shop", name: "repo" },
    },
    status: { inventory: { entries: [{ id: "shop_web_apps_Deployment", v: "v1" }] } },
  }),
  binding("cluster-admin", "User/tenant", "shop"),
];

let plane: ControlPlane;
let sluice: Sluice;
let recordedAt: string;

const as = (user: string) => ({ authorization: `Bearer ${plane.tokenOf(user)}` });

beforeAll(async () => {
  const crds = [...TENANCY_CRDS, minimalCrd("demo.example.com/v1", "Site")];
  plane = await startControlPlane({ users: { tenant: [] }, crds });
  await plane.apply(ESTATE);
  const args = ["--kubeconfig", plane.kubeconfig, "--auth=token", "--request-burst=100000"];
  sluice = await startSluice(args, { env: { SLUICE_LOG_LEVEL: "trace" } });
  // Written now, so that the history which a replica keeps has them too.
  await plane.apply(eventIn("shop", "web", "1"), eventIn("hidden-team", "hidden-thing", "1"));
  await sluice.program.until(
    async () => (await sluice.api("decisions", as("admin"))).decisions.length >= 4,
    45_000,
  );
  await sluice.program.until(async () => (await sluice.api("incidents", as("admin"))).total > 0, 45_000);
  recordedAt = (await sluice.api("incidents", as("admin"))).incidents[0].describedAt;
});

afterAll(async () => {
  await sluice?.stop();
  await plane.stop();
});

/** Parameters for every route at once: each takes those that it knows. A new route may need another here. */
async function questionsAbout(namespace: string, name: string) {
  const { findings } = await sluice.api(`findings?namespace=${namespace}`, as("admin"));
  const { decisions } = await sluice.api("decisions", as("admin"));
  const { incidents } = await sluice.api("incidents", as("admin"));
  const operators = [...new Set<string>(decisions.map(({ operator }: { operator: string }) => operator))];
  const feeds = await Promise.all(
    operators.map((operator) =>
      sluice.api(`operators/feed?${new URLSearchParams({ operator })}`, as("admin")),
    ),
  );
  const common = { name: namespace, tenant: namespace, revision: flux.OLD };
  const pod = object("v1", "Pod", `${namespace}/${name}`, {
    spec: { containers: [{ name: "app", image: "app" }] },
  });
  const kinds = ["Kustomization", "HelmRelease", "Deployment", "Pod", "ConfigMap", "Secret", "Site"];
  const refs = [
    ...kinds.map((kind) => ({ kind, namespace, name })),
    { kind: "GitRepository", namespace, name: "repo" },
  ];
  return [
    {},
    { q: "i" },
    { at: recordedAt, ref: `Kustomization/${namespace}/${name}` },
    ...incidents.map(({ id }: { id: string }) => ({ id })),
    { path: "api/v1/pods" },
    ...["pods", "configmaps", "secrets"].map((plural) => ({
      path: `api/v1/namespaces/${namespace}/${plural}`,
    })),
    { path: `apis/helm.toolkit.fluxcd.io/v2/namespaces/${namespace}/helmreleases/${name}` },
    { namespace },
    { waiters: JSON.stringify([{ layer: refs[0], said: "", awaited: refs.slice(0, 5) }]) },
    { namespace, manifests: JSON.stringify(pod), user: "tenant" },
    { manifests: JSON.stringify(pod), for: refs[0] },
    ...operators.flatMap((operator, index) =>
      [...JSON.stringify(feeds[index]).matchAll(/"observation":"(.+?)"/g)].map(([, id]) => ({
        operator,
        id,
        key: `${namespace}/${name}`,
        event: JSON.stringify({ ...eventIn(namespace, name, "new"), note: "" }),
      })),
    ),
    ...findings.map(({ id }: { id: string }) => ({ id, finding: id })),
    ...refs.map((ref) => ({ ...common, ref: Object.values(ref).join("/"), refs: [ref], reach: "whole" })),
  ] as Record<string, unknown>[];
}

const READS = ROUTES.filter(({ method, path }) => (method === "GET" ? path !== "stream" : isViewName(path)));

function queryOf(question: Record<string, unknown>) {
  return new URLSearchParams(
    Object.entries(question).filter((entry): entry is [string, string] => typeof entry[1] === "string"),
  );
}

/** Questions that differ only in parameters that a route does not take are one question to it. */
function distinctFor(path: string, questions: Record<string, unknown>[]) {
  const { params } = OPERATIONS[path as OperationName];
  if (!(params instanceof z.ZodObject)) return questions;
  return uniqueBy(questions, (question) =>
    JSON.stringify(["at", ...Object.keys(params.shape)].map((name) => question[name])),
  );
}

async function answersTo(user: string, questions: Record<string, unknown>[]) {
  const answers = [];
  for (const { method, path, pathParam } of READS) {
    const asking = distinctFor(path, questions).map(async (question) => {
      const json = method === "POST" ? question : undefined;
      const rest = pathParam ? `/${question[pathParam]}` : "";
      const { status, body } = await ask(sluice.url, `/api/v1/${path}${rest}?${queryOf(question)}`, {
        headers: as(user),
        json,
      });
      return { path, status, body };
    });
    answers.push(...(await Promise.all(asking)));
  }
  return answers;
}

function leaksIn(answers: { path: string; body: string }[], pattern: RegExp) {
  return answers.flatMap(({ path, body }) => (pattern.test(body) ? [`${path}: ${pattern.exec(body)}`] : []));
}

it("an administrator gets an answer from every route, with the hidden names and no credential", async () => {
  const answers = await answersTo("admin", await questionsAbout("hidden-team", "hidden-thing"));
  const answered = new Set(answers.filter(({ status }) => status === 200).map(({ path }) => path));
  // No kubelet runs, so no Pod has a log.
  expect(
    READS.map(({ path }) => path).filter((path) => !answered.has(path) && path !== "object/logs"),
  ).toEqual([]);
  const showing = new Set(answers.filter(({ body }) => HIDDEN.test(body)).map(({ path }) => path));
  expect([...showing]).toEqual(
    expect.arrayContaining([
      "findings",
      "layers",
      "tenants",
      "decisions",
      "search",
      "snapshot",
      "incidents",
      "incident",
    ]),
  );
  expect(leaksIn(answers, PLANTED)).toEqual([]);
});

it("a viewer of one namespace gets neither", async () => {
  const questions = (await questionsAbout("shop", "web")).filter(
    (question) => !HIDDEN.test(JSON.stringify(question)),
  );
  const answers = await answersTo("tenant", questions);
  expect([...leaksIn(answers, HIDDEN), ...leaksIn(answers, PLANTED)]).toEqual([]);
  expect(answers.filter(({ status }) => status === 500)).toEqual([]);
});

it("asking for a hidden object tells no more than asking for one that does not exist", async () => {
  const questions = await questionsAbout("hidden-team", "hidden-thing");
  const renamed = (text: string) => text.replaceAll("hidden", "absent");
  // Watches are renewed all the time, and on a busy machine that shows.
  const RENEWING = /"state":"stale","reason":"The watch has ended[^"]*","since":"[^"]*"/g;
  const timeless = ({ path, status, body }: { path: string; status: number; body: string }) =>
    `${path} ${status} ${renamed(body)
      .replace(RENEWING, '"state":"synced"')
      .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z|\d{13}|"seconds":\d+/g, "")}`;
  const aboutHidden = await answersTo("tenant", questions);
  const aboutAbsent = await answersTo("tenant", JSON.parse(renamed(JSON.stringify(questions))));
  expect(leaksIn(aboutAbsent, HIDDEN)).toEqual([]);
  expect(aboutHidden.map(timeless)).toEqual(aboutAbsent.map(timeless));
});

it("a viewer blocked by something hidden is told so, and not that all is well", async () => {
  const { findings } = await sluice.api("findings", as("tenant"));
  const blocked = findings.find((finding: object) => JSON.stringify(finding).includes('"waiting"'));
  expect(blocked.severity).not.toBe("info");
  expect(blocked.summary).toMatch(/may not (see|list)/);
});

it("a stream of any view, the command's snapshot, the metrics and the log are as clean", async () => {
  const views = ROUTES.filter(({ method, path }) => method === "GET" && isViewName(path)).map(
    ({ path }) => path,
  );
  const query = "ref=Kustomization/shop/web";
  const streams = await Promise.all(
    views.map((path) =>
      follow(sluice.url, `/api/v1/stream?view=${encodeURIComponent(`${path}?${query}`)}`, {
        headers: as("tenant"),
      }),
    ),
  );
  await plane.apply(eventIn("hidden-team", "hidden-thing", "2"), eventIn("shop", "web", "2"));
  await plane.patchStatus(
    flux.kustomization("hidden-team/hidden-thing"),
    flux.failing("BuildFailed", CLONE_FAILED),
  );
  await plane.patchStatus(
    flux.kustomization("shop/web"),
    flux.failing("BuildFailed", `last: ${CLONE_FAILED}`),
  );
  await expect.poll(() => streams.filter(({ text }) => text.includes("last: ")).length).toBeGreaterThan(0);
  await expect.poll(() => streams.every(({ text }) => text.includes("event: "))).toBe(true);
  const snapshot = await runSluice(["snapshot", "--kubeconfig", plane.kubeconfig]);
  streams.forEach(({ close }) => close());

  const outputs = [
    ...streams.map(({ text }, index) => ({ path: views[index], body: text })),
    { path: "metrics", body: (await ask(sluice.url, "/metrics")).body },
  ];
  expect(leaksIn(outputs, HIDDEN)).toEqual([]);
  expect(snapshot.stdout).toMatch(HIDDEN);
  outputs.push({ path: "snapshot", body: snapshot.stdout }, { path: "log", body: sluice.program.output });
  expect(leaksIn(outputs, PLANTED)).toEqual([]);
  expect(leaksIn(outputs.slice(-1), new RegExp(`${plane.tokenOf("tenant")}|${plane.token}`))).toEqual([]);
  // The log is for whoever runs Sluice. It names each incident's subject, and nothing that a viewer asked about.
  const body = sluice.program.output.replace(/^.*"msg":"incident \w+".*$/gm, "");
  expect(leaksIn([{ path: "log", body }], HIDDEN)).toEqual([]);
});

describe("a Kubernetes get or list", () => {
  const SHOP = "api/v1/namespaces/shop";
  const read = (path: string, user = "tenant", method = "GET") =>
    ask(sluice.url, `/api/v1/k8s/${path}`, { headers: as(user), method });

  it("is whole but for what YAML withholds, also for a kind that Sluice does not watch", async () => {
    const { json } = await read(`${SHOP}/pods/web`);
    expect(json.spec).toMatchObject({
      dnsPolicy: "ClusterFirst",
      containers: [{ args: ["--key=[redacted]"], env: [{ name: "DATABASE", value: "[redacted]" }] }],
    });
    expect(json.metadata).not.toHaveProperty("managedFields");
    expect((await read(`${SHOP}/configmaps/web`)).json.data).toEqual({ "values.yaml": "[redacted]" });
    const role = await read("apis/rbac.authorization.k8s.io/v1/clusterroles/system%3Anode", "admin");
    expect(role.json.metadata.name).toBe("system:node");
    expect((await read(SHOP, "admin")).json.kind).toBe("Namespace");
  });

  it("selects, and pages", async () => {
    const names = ({ items }: { items: Manifest[] }) => items.map(({ metadata }) => metadata.name);
    const list = async (query: string) => (await read(`api/v1/pods?${query}`, "admin")).json;
    expect(names(await list("labelSelector=app%3Dweb"))).toEqual(["web"]);
    expect(names(await list("fieldSelector=metadata.namespace%3Dshop"))).toEqual(["web"]);
    const first = await list("limit=1");
    expect([names(first), first.metadata.remainingItemCount]).toEqual([["hidden-thing"], 1]);
    expect(names(await list(`limit=1&continue=${first.metadata.continue}`))).toEqual(["web"]);
  });

  it.each([
    ["api/v1/pods", 403],
    ["api/v1/nodes", 403],
    ["api/v1/namespaces/hidden-team/pods/hidden-thing", 403],
    [`${SHOP}/pods/absent`, 404],
  ])("has only the viewer's rights: %s", async (path, status) => {
    expect((await read(path)).status).toBe(status);
  });

  it.each([
    ["api/v1/secrets", 403],
    [`${SHOP}/secrets/web`, 403],
    [`${SHOP}/%73ecrets/web`, 403],
    [`${SHOP}%2Fsecrets%2Fweb`, 403],
    [`${SHOP}/%2573ecrets/web`, 404],
    [`${SHOP}/Secrets/web`, 404],
    [`${SHOP}/pods/..%2Fsecrets%2Fweb`, 403],
    [`${SHOP}/pods/../secrets/web`, 400],
    [`${SHOP}/pods/web/log`, 403],
    [`${SHOP}/pods/web%2Flog`, 403],
    [`${SHOP}/pods/web%252Flog`, 400],
    [`${SHOP}/pods/web%3Fwatch=true`, 404],
    [`${SHOP}/pods/web/status`, 403],
    [`${SHOP}/status`, 403],
    ["apis/apps/v1/namespaces/shop/deployments/web/scale", 403],
    ["api/v1/watch/pods", 403],
    [`${SHOP}/pods?watch=true`, 400],
    ["version", 400],
  ])("refuses even an administrator %s", async (path, status) => {
    const reply = await read(path, "admin");
    expect([reply.status, Object.keys(reply.json)]).toEqual([status, ["error"]]);
  });

  it.each(["POST", "PUT", "PATCH", "DELETE"])("is never a %s", async (method) => {
    expect((await read(`${SHOP}/pods/web`, "admin", method)).status).toBe(405);
  });
});
