import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { describeOperation, isReplyOf } from "@/lib/api/describe";
import { openApiFor, parametersOf } from "@/lib/api/openapi";
import { OPERATION_NAMES, type OperationName, OPERATIONS } from "@/lib/api/registry";
import { REPLY_SCHEMAS, replySchemas } from "@/scripts/reply-schemas";
import { ask, follow } from "@/tests/support/http";
import { validatorFor } from "@/tests/support/openapi";
import { type Sluice, startSluice } from "@/tests/support/sluice";

test("the reply schemas are up to date, or else run `npm run generate`", () => {
  expect(readFileSync(REPLY_SCHEMAS, "utf8").split("\n")).toEqual(replySchemas().split("\n"));
});

const DEPLOYMENT = {
  version: "1.0.0",
  basePath: "",
  auth: "none",
  tokenHeader: "Authorization",
  userHeader: "X-User",
} as const;

test("the OpenAPI document names the base path and how to sign in", () => {
  expect(openApiFor(DEPLOYMENT)).toMatchObject({ openapi: "3.1.0", servers: [{ url: "/" }], security: [] });
  const shared = { ...DEPLOYMENT, basePath: "/ops", auth: "token" } as const;
  expect(openApiFor(shared)).toMatchObject({
    servers: [{ url: "/ops" }],
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  });
  const { token } = openApiFor({ ...shared, tokenHeader: "X-Token" }).components.securitySchemes;
  expect(token).toMatchObject({ type: "apiKey", in: "header", name: "X-Token" });
});

test("every parameter has a description", () => {
  const bare = OPERATION_NAMES.flatMap((name) =>
    parametersOf(describeOperation(name).params).flatMap((one) =>
      one.description ? [] : `${name} ${one.name}`,
    ),
  );
  expect(bare).toEqual([]);
});

describe("the demo", () => {
  let sluice: Sluice;
  let questions: Partial<Record<OperationName, object>>;
  let common: object;
  let problems: ReturnType<typeof validatorFor>;

  beforeAll(async () => {
    sluice = await startSluice(["--demo"], { demoDay: true });
    problems = validatorFor(await sluice.api("openapi.json"));
    const [finding] = (await sluice.api("findings")).findings;
    const operator = (await sluice.api("operators")).operators[0].id;
    const feed = await sluice.api(`operators/feed?${new URLSearchParams({ operator })}`);
    const [pod] = (await sluice.api("k8s/api/v1/pods")).items;
    const [event] = (await sluice.api("k8s/apis/events.k8s.io/v1/events")).items;
    const firstIncident = () =>
      vi.waitUntil(async () => (await sluice.api("incidents").catch(() => undefined))?.incidents[0], {
        timeout: 60_000,
        interval: 200,
      });
    const layer = { kind: "Kustomization", namespace: "platform-data", name: "platform-data" };
    common = { ref: Object.values(layer).join("/"), operator };
    questions = {
      search: { q: "shop" },
      finding: { id: finding.id },
      incident: { id: (await firstIncident()).id },
      "object/logs": { ref: `Pod/${pod.metadata.namespace}/${pod.metadata.name}` },
      "layers/commit": { revision: "main" },
      "cluster/commit": { revision: "main" },
      "fleet/commit": { revision: "main" },
      "cluster/causes": {
        waiters: JSON.stringify([
          {
            layer: { kind: "Kustomization", name: "far" },
            said: "",
            awaited: [{ kind: "Deployment", namespace: "data-search", name: "search" }],
          },
        ]),
      },
      "layers/rollout": { revision: (await sluice.api("layers/revisions")).items[0].id },
      tenant: { name: "shop" },
      admit: { namespace: "shop-orders", manifests: JSON.stringify(pod) },
      preview: { for: layer, manifests: JSON.stringify(pod) },
      "operators/trace": { id: feed.rows.items[0].observation },
      "operators/compose": { event: JSON.stringify(event) },
      "operators/why": { key: "shop-catalog/catalog" },
      "actions/plan": { finding: finding.id },
      actions: { action: "resume", ref: layer },
      "actions/run": { steps: [{ action: "suspend", ref: layer }] },
    };
  });
  afterAll(() => sluice.stop());

  test.each(OPERATION_NAMES)("replies to %s as the OpenAPI document says", async (name) => {
    const { method, events, pathParam } = OPERATIONS[name];
    const params = { ...common, ...questions[name] };
    const [address, json] =
      method === "POST"
        ? [`/api/v1/${name}`, params]
        : [`/api/v1/${name}${pathParam ? "/api/v1/pods" : ""}?${new URLSearchParams(params)}`];
    const path = `/api/v1/${name}${pathParam ? `/{${pathParam}}` : ""}`;
    if (json) expect(problems.inBody(path, json)).toEqual([]);
    if (events) {
      const stream = await follow(sluice.url, address, { json });
      const data = () => [...stream.text.matchAll(/^data: (.*)\n/gm)].map(([, text]) => JSON.parse(text));
      await expect.poll(() => data().length).toBeGreaterThan(1);
      stream.close();
      expect(data().flatMap((one) => problems.inReply(path, 200, "text/event-stream", one))).toEqual([]);
      expect(data().every((one) => isReplyOf(name, one))).toBe(true);
    } else {
      const reply = await ask(sluice.url, address, { json });
      expect(reply.json.error).toBeUndefined();
      expect(problems.inReply(path, reply.status, reply.headers["content-type"], reply.json)).toEqual([]);
      expect(isReplyOf(name, reply.json)).toBe(true);
    }
  });

  test("describes its errors too, and its schemas reject a wrong reply", async () => {
    const { status, json } = await ask(sluice.url, "/api/v1/impact?ref=web");
    expect([status, problems.inReply("/api/v1/impact", status, "application/json", json)]).toEqual([400, []]);
    const nodes = [{ ref: { kind: "Kustomization" }, state: "ready", wave: "first" }];
    expect(problems.inReply("/api/v1/layers", 200, "application/json", { nodes })).toEqual(
      expect.arrayContaining([
        "/nodes/0/ref must have required property 'name'",
        "/nodes/0/wave must be number",
        " must have required property 'coverage'",
      ]),
    );
    expect(isReplyOf("layers", { nodes })).toBe(false);
  });

  test("answers a Kubernetes get or list from the objects that Sluice holds", async () => {
    const read = (path: string) => ask(sluice.url, `/api/v1/k8s/${path}`);
    const all = (await read("api/v1/namespaces")).json;
    const first = (await read("api/v1/namespaces?limit=2")).json;
    const rest = (await read(`api/v1/namespaces?continue=${first.metadata.continue}`)).json;
    expect([first.kind, first.metadata.remainingItemCount]).toEqual(["NamespaceList", all.items.length - 2]);
    expect([...first.items, ...rest.items]).toEqual(all.items);
    const { items } = (await read("api/v1/namespaces?labelSelector=stakater.com/tenant%3Dshop")).json;
    expect(new Set(items.map(({ metadata }) => metadata.name.split("-")[0]))).toEqual(new Set(["shop"]));
    expect((await read("api/v1/namespaces/shop-orders")).json.metadata.name).toBe("shop-orders");
    const refused = ["api/v1/secrets", "api/v1/widgets", "api/v1/pods?fieldSelector=a%3Db"].map(read);
    expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([403, 404, 400]);
  });
});
