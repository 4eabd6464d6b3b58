// Two real API servers: as contexts of one process, as members behind a hub, and from the command line.
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer as createPlainServer, request } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startAlertmanager } from "@/tests/support/alertmanager";
import { makeCertificate } from "@/tests/support/certificate";
import { type ControlPlane, startControlPlane } from "@/tests/support/control-plane";
import { ask, follow } from "@/tests/support/http";
import { buildFailed, gitRepository, KUSTOMIZATION, kustomization } from "@/tests/support/manifests";
import { freePort } from "@/tests/support/process";
import { binding } from "@/tests/support/rbac";
import { runSluice, type Sluice, startSluice } from "@/tests/support/sluice";

let staging: ControlPlane;
let prod: ControlPlane;
let kubeconfig: string;
const running: Sluice[] = [];

async function serve(...given: Parameters<typeof startSluice>) {
  const sluice = await startSluice(...given);
  running.push(sluice);
  return sluice;
}

beforeAll(async () => {
  [staging, prod] = await Promise.all([startControlPlane({ users: { ann: [] } }), startControlPlane()]);
  for (const plane of [staging, prod]) {
    await plane.apply(
      ...["shop", "bank"].map((namespace) => gitRepository(`${namespace}/repo`)),
      kustomization("shop/web", { status: buildFailed() }),
    );
  }
  await staging.apply(kustomization("bank/web"), binding("cluster-admin", "User/ann", "shop"));
  await prod.apply(
    kustomization("bank/web", { status: buildFailed("no kustomization file") }),
    binding("cluster-admin", "Group/bankers", "bank"),
  );
  const planes = Object.entries({ staging, prod });
  kubeconfig = join(staging.folder, "both");
  writeFileSync(
    kubeconfig,
    JSON.stringify({
      "current-context": "prod",
      contexts: ["staging", "prod", "odd"].map((name) => ({ name, context: { cluster: name, user: name } })),
      clusters: planes.map(([name, { url, caFile }]) => ({
        name,
        cluster: { server: url, "certificate-authority": caFile },
      })),
      users: planes.map(([name, plane]) => ({ name, user: { token: plane.tokenOf("admin") } })),
    }),
  );
});
afterAll(async () => {
  await Promise.all(running.map((sluice) => sluice.stop()));
  await Promise.all([staging?.stop(), prod?.stop()]);
});

const rowsOf = ({ findings }) =>
  findings
    .filter(({ severity }) => severity !== "info")
    .map(({ subject, clusters }) => `${subject.namespace} in ${clusters.join()}`)
    .sort();
const statesOf = ({ clusters }) => clusters.map(({ name, state }) => `${name} ${state}`);
const EVERYTHING = ["bank in prod", "shop in staging,prod"];
const ANN = { "x-forwarded-email": "ann", "x-forwarded-groups": "bankers" };
const WEB = { ...KUSTOMIZATION, namespace: "bank", name: "web" };

describe("the command line", () => {
  const run = (...args: string[]) => runSluice([...args, "--kubeconfig", kubeconfig]);

  test("reports on several contexts, and a gate never passes one that it could not read", async () => {
    const [triage, all, one] = await Promise.all([
      run("triage", "--contexts", "staging,prod", "-o", "json"),
      run("clusters", "--all-contexts", "-o", "json"),
      run("layers", "--contexts", "staging,prod"),
    ]);
    expect(rowsOf(JSON.parse(triage.stdout))).toEqual(EVERYTHING);
    expect(statesOf(JSON.parse(all.stdout))).toEqual(["prod live", "staging live", "odd unreachable"]);
    expect(one.stderr).toContain("This is staging, the first of 2 clusters");
    const gate = (contexts: string) =>
      run("triage", "--contexts", contexts, "-n", "bank", "--fail-on", "warning");
    const [failing, unread] = await Promise.all([gate("staging,prod"), gate("staging,odd")]);
    expect([failing.code, unread.code]).toEqual([1, 2]);
    expect(failing.stdout).toMatch(/reconcile kustomization web .*--context=prod/);
    expect(unread.stdout).toContain("odd is unreachable");
  });

  test.concurrent.for([
    ["fix some-id --contexts staging,prod", "Say which cluster with --cluster: staging and prod."],
    ["triage --contexts staging,prd", 'no context "prd"'],
    ["triage --contexts staging,prod --cluster odd", 'no cluster named "odd"'],
    ["versions --contexts staging,odd --cluster odd", "No cluster could be read."],
    ["serve --contexts staging --context prod", "Give --contexts or --context, not both."],
    ["serve --member prod=http://sluice.example.com", "needs https unless it is on loopback"],
    ["serve --member prod=http://127.0.0.1:1", 'Two clusters are named "prod"'],
  ] as const)("sluice %s is refused", async ([line, said], { expect }) => {
    expect(await run(...line.split(" "))).toMatchObject({ code: 2, stderr: expect.stringContaining(said) });
  });
});

test("in one process, each cluster has its own past, alerts and metrics, and verifies tokens itself", async () => {
  const alertmanager = await startAlertmanager();
  onTestFinished(() => alertmanager.stop());
  const sluice = await startSluice([
    ...["--kubeconfig", kubeconfig, "--contexts", "staging,prod", "--auth", "token"],
    ...["--alertmanager", alertmanager.urlWithPassword, "--external-url", "https://sluice.example.com"],
  ]);
  onTestFinished(async () => void (await sluice.stop()));
  const as = (token: string) => ({ authorization: `Bearer ${token}` });
  const pastOf = async (cluster: string, plane: ControlPlane) =>
    (await sluice.api(`incidents?cluster=${cluster}`, as(plane.tokenOf("admin")))).incidents
      .map(({ subject }) => subject.namespace)
      .sort();
  await expect.poll(() => pastOf("prod", prod)).toEqual(["bank", "shop"]);
  await expect.poll(() => pastOf("staging", staging)).toEqual(["shop"]);

  const ofProd = as(prod.tokenOf("admin"));
  expect(statesOf(await sluice.api("clusters", ofProd))).toEqual(["staging forbidden", "prod live"]);
  const statusOf = async (path: string, headers = ofProd) =>
    (await ask(sluice.url, path, { headers })).status;
  expect([
    await statusOf("/api/v1/findings"),
    await statusOf("/fleet"),
    await statusOf("/api/v1/findings?cluster=prd"),
  ]).toEqual([403, 200, 404]);
  expect([await statusOf("/api/v1/clusters", as("wrong")), await statusOf("/", as("wrong"))]).toEqual([
    401, 401,
  ]);

  expect((await ask(sluice.url, "/metrics")).body).toContain(
    'sluice_findings{code="build-failed",severity="warning",cluster="prod"} 2',
  );
  await expect
    .poll(async () => (await alertmanager.firing("staging")).map(({ generatorURL }) => generatorURL))
    .toEqual([
      "https://sluice.example.com/?cluster=staging&finding=build-failed%3AKustomization%2Fshop%2Fweb",
    ]);
});

describe("behind a hub", () => {
  const SECRETS = {
    hub: "the secret of the hub",
    staging: "the secret of staging",
    prod: "the secret of production",
  };
  const viewer = { ...ANN, "x-sluice-proxy-secret": SECRETS.hub, cookie: "session=hers" };
  let hub: Sluice;
  let members: Sluice[];
  let hubFlags: string[];
  let trusting: Record<string, string>;
  const heard: Record<string, unknown>[] = [];
  let closeFront: () => void;

  beforeAll(async () => {
    members = await Promise.all(
      (["staging", "prod"] as const).map((name) =>
        serve([
          "--kubeconfig",
          { staging, prod }[name].kubeconfig,
          "--auth=proxy",
          "--history=off",
          "--proxy-secret",
          SECRETS[name],
        ]),
      ),
    );
    // An ingress in front of one of them.
    const { cert, key, certFile } = await makeCertificate(undefined, prod.folder);
    const front = createServer({ cert, key }, (incoming, outgoing) => {
      const { url, method, headers } = incoming;
      heard.push(headers);
      const onward = request(members[1]!.url + url!, { method, headers }, (reply) =>
        reply
          .on("error", () => outgoing.destroy())
          .pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
      );
      incoming.pipe(onward).on("error", () => outgoing.destroy());
    }).listen(await freePort(), "127.0.0.1");
    closeFront = () => front.close().closeAllConnections();
    await new Promise((resolve) => front.once("listening", resolve));
    const secrets = join(prod.folder, "secrets");
    mkdirSync(secrets);
    for (const name of ["staging", "prod"] as const) writeFileSync(join(secrets, name), `${SECRETS[name]}\n`);
    const { port } = front.address() as { port: number };
    hubFlags = [
      ...["--auth=proxy", "--proxy-secret", SECRETS.hub, "--member-secrets", secrets],
      ...["--member", `staging=${members[0]!.url}`, "--member", `prod=https://127.0.0.1:${port}`],
    ];
    trusting = { NODE_EXTRA_CA_CERTS: certFile };
    hub = await serve(hubFlags, { env: trusting });
  });
  afterAll(() => closeFront());

  const act = (sluice: Sluice, path: string, more = {}) =>
    ask(sluice.url, `/api/v1/${path}`, {
      headers: viewer,
      json: { action: "suspend", ref: WEB, reason: "a test", ...more },
    });

  test("each member's RBAC decides, and a member is told who asks and nothing else", async () => {
    expect(rowsOf(await hub.api("fleet/findings", viewer))).toEqual(["bank in prod", "shop in staging"]);
    const stranger = { ...viewer, "x-forwarded-email": "bob", "x-forwarded-groups": "" };
    expect(statesOf(await hub.api("clusters", stranger))).toEqual(["staging forbidden", "prod forbidden"]);
    expect((await ask(hub.url, "/api/v1/clusters", { headers: ANN })).status).toBe(401);
    expect(JSON.stringify(heard)).not.toMatch(/hers|of the hub|of staging/);
  });

  test("a member answers under the hub's name for it, in commands and on the stream", async () => {
    const { findings } = await hub.api("findings?cluster=prod&severity=warning", viewer);
    expect(findings[0].fix.at(-1).command).toBe("flux -n bank reconcile kustomization web --context=prod");
    expect((await hub.api("summary", viewer)).source.name).toBe("staging");
    const stream = await follow(hub.url, "/api/v1/stream?cluster=prod&view=objects", { headers: viewer });
    onTestFinished(stream.close);
    await expect.poll(() => stream.text).toContain("event: reply");
    await prod.apply(kustomization("bank/fresh"));
    await expect.poll(() => stream.text).toContain("bank/fresh");
  });

  test("an action reaches the cluster that it names, also in its body, and none through a read-only hub", async () => {
    const suspended = () =>
      Promise.all([staging, prod].map(async (plane) => (await plane.get(WEB)).spec.suspend ?? false));
    const page = createPlainServer((_, response) =>
      response.setHeader("content-type", "text/html").end("<script>"),
    ).listen(await freePort(), "127.0.0.1");
    onTestFinished(() => void page.close());
    await new Promise((resolve) => page.once("listening", resolve));
    const more = {
      page: `http://127.0.0.1:${(page.address() as { port: number }).port}`,
      again: hub.url,
      unknown: members[0]!.url,
    };
    writeFileSync(join(prod.folder, "secrets/again"), SECRETS.hub);
    const readOnly = await startSluice(
      [...hubFlags, "--read-only", ...Object.entries(more).map(([name, url]) => `--member=${name}=${url}`)],
      { env: trusting },
    );
    onTestFinished(async () => void (await readOnly.stop()));
    expect((await act(readOnly, "actions?cluster=prod")).json.error.code).toBe("read-only");
    expect((await readOnly.api("session?cluster=prod", viewer)).readOnly).toBe(true);
    const refusals = await Promise.all(
      Object.keys(more).map((name) =>
        ask(readOnly.url, `/api/v1/summary?cluster=${name}`, { headers: viewer }),
      ),
    );
    expect(refusals.map(({ status, json }) => `${status} ${json.error.code}`)).toEqual([
      "502 unexpected-reply",
      "508 hub-of-hubs",
      "403 forbidden",
    ]);

    expect([
      (await act(hub, "actions")).status,
      (await act(hub, "actions?cluster=staging", { cluster: "prod" })).status,
    ]).toEqual([403, 400]);
    expect(await suspended()).toEqual([false, false]);
    expect((await act(hub, "actions", { cluster: "prod" })).status).toBe(200);
    expect(await suspended()).toEqual([false, true]);
  });

  test("a hub with no cluster takes a token that a member verifies, and the command line asks through it", async () => {
    const member = await serve([
      "--kubeconfig",
      kubeconfig,
      "--contexts=prod,staging",
      "--auth=token",
      "--history=off",
    ]);
    const tokenHub = await serve([
      "--auth=token",
      `--member=one=${member.url}/?cluster=staging`,
      `--member=two=${member.url}`,
    ]);
    const run = (token: string, ...args: string[]) =>
      runSluice([...args, "--server", tokenHub.url], { env: { SLUICE_TOKEN: token } });
    const [ann, wrong] = await Promise.all([
      run(staging.tokenOf("ann"), "triage", "-o", "json"),
      run("wrong", "clusters"),
    ]);
    const reply = JSON.parse(ann.stdout);
    expect([rowsOf(reply), statesOf(reply)]).toEqual([["shop in one"], ["one live", "two forbidden"]]);
    expect([wrong.code, wrong.stderr]).toEqual([2, expect.stringContaining("SLUICE_TOKEN")]);
  });

  test("a member that hangs or is gone costs only itself", async () => {
    const stream = await follow(hub.url, "/api/v1/stream?cluster=staging&view=summary", { headers: viewer });
    const { child } = members[0]!.program;
    child.kill("SIGSTOP");
    const hanging = await hub.api("fleet/findings", viewer).finally(() => child.kill("SIGKILL"));
    expect(statesOf(hanging)).toEqual(["staging unreachable", "prod live"]);
    expect(await stream.ended).toBe(true);
    expect((await ask(hub.url, "/api/v1/findings", { headers: viewer })).json.error).toMatchObject({
      code: "unreachable",
      message: expect.stringContaining("The Sluice of staging cannot be reached"),
    });
    expect((await ask(hub.url, "/readyz")).status).toBe(200);
  });
});
