import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { type ControlPlane, startControlPlane } from "@/tests/support/control-plane";
import { ask } from "@/tests/support/http";
import { buildFailed, gitRepository, kustomization } from "@/tests/support/manifests";
import { mcpOverHttp, mcpOverStdio } from "@/tests/support/mcp";
import { validatorFor } from "@/tests/support/openapi";
import { binding } from "@/tests/support/rbac";
import { type Sluice, startSluice } from "@/tests/support/sluice";

const WAITING = { timeout: 60_000, interval: 200 };

let plane: ControlPlane;
let sluice: Sluice;

beforeAll(async () => {
  plane = await startControlPlane({ users: { developer: [] } });
  await plane.apply(
    ...["shop", "bank"].map((namespace) => gitRepository(`${namespace}/repo`)),
    ...["shop", "bank"].map((namespace) => kustomization(`${namespace}/web`, { status: buildFailed() })),
    ...["shop", "bank"].map((namespace) => ({
      apiVersion: "v1",
      kind: "LimitRange",
      metadata: { namespace, name: "limits" },
    })),
    ...["shop", "bank"].map((namespace) => kustomization(`${namespace}/api`)),
    binding("cluster-admin", "User/developer", "shop"),
  );
  sluice = await startSluice(["--kubeconfig", plane.kubeconfig, "--auth", "token", "--base-path", "/ops"]);
  const recorded = (path: string) => sluice.api(path, { authorization: `Bearer ${plane.tokenOf("admin")}` });
  await vi.waitUntil(async () => (await recorded("incidents").catch(() => ({}))).total === 2, WAITING);
  for (const name of ["shop/api", "bank/api"])
    await plane.patch(kustomization(name), { spec: { suspend: true } });
  await vi.waitUntil(async () => (await recorded("changes")).total >= 2, WAITING);
});
afterAll(async () => {
  await sluice?.stop();
  await plane.stop();
});

const troubled = ({ findings }) =>
  findings.flatMap(({ code, subject }) => (code === "build-failed" ? subject.namespace : [])).sort();

test.each([
  ["HTTP, with a handshake", (token: string) => mcpOverHttp(sluice.url, token)],
  ["HTTP, with the newest protocol", (token: string) => mcpOverHttp(sluice.url, token, "auto")],
  ["sluice mcp --server", (token: string) => mcpOverStdio(["--server", sluice.url], { SLUICE_TOKEN: token })],
])("over %s, each viewer gets only what they may list", async (_, connect) => {
  const [admin, developer] = await Promise.all(
    ["admin", "developer"].map((user) => connect(plane.tokenOf(user))),
  );
  const at = (await admin.call("incidents")).to;
  await expect.poll(async () => (await admin.call("findings", { at })).isError).toBeFalsy();

  for (const [name, given] of [
    ["findings", {}],
    ["findings", { at }],
    ["findings", { allClusters: true }],
    ["incidents", {}],
    ["changes", {}],
    ["commit", { revision: "main" }],
  ]) {
    const [all, own] = await Promise.all([admin.call(name, given), developer.call(name, given)]);
    expect(JSON.stringify(all), name).toContain("bank");
    expect(JSON.stringify(own), name).toContain("shop");
    expect(JSON.stringify(own), name).not.toContain("bank");
  }
  const presence = async ({ call }, ref: string) => {
    const reply = await call("object", { ref });
    return reply.presence ?? reply.error.code;
  };
  expect(await presence(admin, "Kustomization/bank/web")).toBe("present");
  expect(await presence(developer, "Kustomization/bank/web")).toBe("hidden");
  // A kind that Sluice does not watch is read as the viewer.
  expect(await presence(developer, "LimitRange/shop/limits")).toBe("present");
  expect(await presence(developer, "LimitRange/bank/limits")).toMatch(/^(hidden|forbidden)$/);
});

test("over HTTP it is behind the guard, keeps no session, and is as the OpenAPI document says", async () => {
  const authorization = `Bearer ${plane.tokenOf("developer")}`;
  const headers = { authorization, accept: "application/json, text/event-stream" };
  const json = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "findings", arguments: {} } };
  const replies = await Promise.all(
    [
      { json, headers },
      { json },
      { json, headers: { ...headers, origin: "https://wiki.example.com" } },
      { json: [json, json], headers },
      { json: { not: "JSON-RPC" }, headers },
      { headers },
    ].map((asking) => ask(sluice.url, "/api/v1/mcp", asking)),
  );
  expect(replies.map(({ status }) => status)).toEqual([200, 401, 403, 400, 400, 405]);
  expect(replies[0].headers["mcp-session-id"]).toBeUndefined();

  const document = await sluice.api("openapi.json", { authorization });
  expect([document.servers, document.security]).toEqual([[{ url: "/ops" }], [{ token: [] }]]);
  const { inReply } = validatorFor(document);
  const bodies = replies.map(({ json, body }) => json || JSON.parse(/^data: (.*)$/m.exec(body)![1]));
  expect(troubled(bodies[0].result.structuredContent)).toEqual(["shop"]);
  expect(
    replies.flatMap(({ status, headers }, index) =>
      inReply("/api/v1/mcp", status, headers["content-type"], bodies[index]),
    ),
  ).toEqual([]);
});

test("with a kubeconfig it outlasts an absent cluster, and each call gives the present", async () => {
  await plane.kill();
  const { call } = await mcpOverStdio(["--kubeconfig", plane.kubeconfig]);
  expect(await call("findings")).toMatchObject({ isError: true, error: { code: "no-cluster" } });
  await plane.restart();
  const now = async () => troubled({ findings: [], ...(await call("findings")) });
  await expect.poll(now).toEqual(["bank", "shop"]);
  await plane.apply(kustomization("bank/web"));
  await expect.poll(now).toEqual(["shop"]);
  await plane.kill();
  await expect.poll(async () => (await call("findings")).source.problem).toBeTruthy();
});
