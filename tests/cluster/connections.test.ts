// Wherever kubectl connects, Sluice does, as the same user. Each kubeconfig is given to both.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer as createHttpsServer } from "node:https";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { type Duplex, pipeline } from "node:stream";
import { connect as connectTls, createServer as createTlsServer } from "node:tls";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { DUMP_COMMAND } from "@/lib/input/advice";
import { readSnapshot } from "@/lib/snapshot/read";
import { KINDS } from "@/lib/store/kinds";
import { ApiClient } from "@/server/kube/client";
import { OWN_ACCOUNT } from "@/server/kube/identity";
import { findConnection } from "@/server/kube/kubeconfig";
import { makeCertificate } from "@/tests/support/certificate";
import { type ControlPlane, startControlPlane } from "@/tests/support/control-plane";
import { FaultProxy, refuse } from "@/tests/support/fault-proxy";
import { startIssuer } from "@/tests/support/issuer";
import { buildFailed, gitRepository, kustomization } from "@/tests/support/manifests";
import { isolatedEnv, runSluice } from "@/tests/support/sluice";
import { findTool } from "@/tests/support/tools";

type Certificate = Awaited<ReturnType<typeof makeCertificate>>;

let plane: ControlPlane;
let issuer: Awaited<ReturnType<typeof startIssuer>>;
let root: Certificate;

beforeAll(async () => {
  root = await makeCertificate("/CN=root");
  issuer = await startIssuer({ operator: ["ops"] }, ["https://127.0.0.1/callback"], root);
  plane = await startControlPlane({
    users: { nobody: [] },
    flags: [
      `--client-ca-file=${root.certFile}`,
      `--oidc-issuer-url=${issuer.url}`,
      `--oidc-ca-file=${root.certFile}`,
      "--oidc-client-id=sluice",
      "--oidc-username-claim=email",
    ],
  });
  await plane.apply(gitRepository("shop/repo"), kustomization("shop/web", { status: buildFailed() }));
});
afterAll(async () => {
  await plane.stop();
  issuer.stop();
});

async function kubectl(kubeconfig: string, args: string[], env = {}) {
  const flags = ["--kubeconfig", kubeconfig, "--cache-dir", join(plane.folder, "cache")];
  const running = promisify(execFile)(await findTool("kubectl"), [...flags, ...args], {
    env: isolatedEnv(env),
  });
  running.child.stdin!.end();
  return (await running).stdout;
}

const kubectlUser = async (kubeconfig: string, env = {}) =>
  JSON.parse(await kubectl(kubeconfig, ["auth", "whoami", "-o", "json"], env)).status.userInfo;

function clientFor(kubeconfig: string) {
  const client = new ApiClient(findConnection({ kubeconfig })!);
  onTestFinished(() => client.close());
  return async () => {
    const path = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
    const review = await client.json({
      as: OWN_ACCOUNT,
      method: "POST",
      path,
      body: { kind: "SelfSubjectReview" },
    });
    return (review as { status: { userInfo: { username: string } } }).status.userInfo;
  };
}

async function bothConnect(kubeconfig: string, env: Record<string, string> = {}) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const user = await clientFor(kubeconfig)();
  expect(user).toEqual(await kubectlUser(kubeconfig, env));
  return user;
}

async function bothFail(kubeconfig: string, cause: RegExp) {
  await expect(kubectlUser(kubeconfig)).rejects.toThrow(cause);
  await expect((async () => clientFor(kubeconfig)())()).rejects.toThrow(cause);
}

async function listen(server: Server) {
  server.on("connection", (socket: Socket) => void socket.on("error", () => undefined).unref());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const planeAddress = () => ({ host: "127.0.0.1", port: Number(new URL(plane.url).port) });
const splice = (left: Duplex, right: Duplex) => pipeline(left, right, left, () => undefined);

/** A load balancer that ends TLS with a certificate of its own. */
async function frontWith(cert: string, key: string) {
  const ca = readFileSync(plane.caFile);
  return `https://${await listen(createTlsServer({ cert, key }, (client) => splice(client, connectTls({ ...planeAddress(), ca }))))}`;
}

describe("trust", () => {
  test("an intermediate CA as the only anchor, and no other CA in its place", async () => {
    const intermediate = await makeCertificate("/CN=intermediate", plane.folder, root);
    const leaf = await makeCertificate("/CN=front", plane.folder, intermediate);
    const server = await frontWith(leaf.cert + intermediate.cert, leaf.key);
    await bothConnect(
      plane.kubeconfigFor("admin", { server, "certificate-authority": intermediate.certFile }),
    );
    await bothFail(plane.kubeconfigFor("admin", { server }), /certificate/);
  });

  test("the system's store, which counts only when the kubeconfig names no CA", async () => {
    const kubeconfig = plane.kubeconfigFor("admin", { "certificate-authority": undefined });
    await bothFail(kubeconfig, /certificate/);
    await bothConnect(kubeconfig, { SSL_CERT_FILE: plane.caFile });
    await bothFail(plane.kubeconfigFor("admin", { "certificate-authority": root.certFile }), /certificate/);
  });

  test("NODE_EXTRA_CA_CERTS counts too", async () => {
    vi.stubEnv("NODE_EXTRA_CA_CERTS", plane.caFile);
    onTestFinished(() => void vi.unstubAllEnvs());
    const whoAmI = clientFor(plane.kubeconfigFor("admin", { "certificate-authority": undefined }));
    expect((await whoAmI()).username).toBe("admin");
  });
});

describe("proxies", () => {
  test("a SOCKS5 proxy is given the server's name, not an address", async () => {
    const asked: string[] = [];
    const proxy = createServer(async (client) => {
      await once(client, "data");
      client.write(Buffer.from([5, 0]));
      const [request] = await once(client, "data");
      asked.push(request[3] === 3 ? request.subarray(5, -2).toString() : "an address");
      client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      splice(client, connect(planeAddress()));
    });
    const server = plane.url.replace("127.0.0.1", "localhost");
    await bothConnect(
      plane.kubeconfigFor("admin", { server, "proxy-url": `socks5://${await listen(proxy)}` }),
    );
    expect([...new Set(asked)]).toEqual(["localhost"]);
  });

  test("an https proxy is trusted through the kubeconfig's CA", async () => {
    const proxy = createHttpsServer(root).on("connect", (_, client) => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      splice(client, connect(planeAddress()));
    });
    const both = join(plane.folder, "both.crt");
    writeFileSync(both, root.cert + readFileSync(plane.caFile));
    await bothConnect(
      plane.kubeconfigFor("admin", {
        "certificate-authority": both,
        "proxy-url": `https://${await listen(proxy)}`,
      }),
    );
  });

  test("a request that is throttled ten times still succeeds", async () => {
    const proxy = await new FaultProxy(plane).start();
    onTestFinished(() => proxy.stop());
    let asked = 0;
    proxy.fault = ({ path }, response) => {
      if (!path.includes("selfsubjectreviews") || ++asked % 11 === 0) return false;
      refuse(response, asked % 2 ? 429 : 503, "slow down", { "retry-after": "0" });
      return true;
    };
    // kubectl sends no token over plain HTTP.
    const port = Number(
      new URL(findConnection({ kubeconfig: proxy.kubeconfigFor("admin") })!.cluster.server).port,
    );
    const front = await listen(createTlsServer(root, (client) => splice(client, connect(port, "127.0.0.1"))));
    await bothConnect(
      plane.kubeconfigFor("admin", { server: `https://${front}`, "certificate-authority": root.certFile }),
    );
    expect(asked).toBe(22);
  });
});

describe("impersonation", () => {
  test("as-uid and as-user-extra", async () => {
    const extra = { "example.com/why(now)": ["on call", "drill"], scopes: ["view"] };
    const user = {
      token: plane.token,
      as: "bot",
      "as-uid": "42",
      "as-groups": ["a,b"],
      "as-user-extra": extra,
    };
    expect(await bothConnect(plane.kubeconfigFor(user))).toMatchObject({ username: "bot", uid: "42", extra });
  });

  test("groups without a user are refused, not ignored", () =>
    bothFail(
      plane.kubeconfigFor({ token: plane.token, "as-groups": ["a"] }),
      /without impersonating|no "as"/,
    ));
});

describe("auth-provider: oidc", () => {
  const kubeconfigWith = (refreshToken: string) => {
    const expired = ["{}", '{"exp":1}', "x"].map((part) => Buffer.from(part).toString("base64url")).join(".");
    const config = {
      "idp-issuer-url": issuer.url,
      "idp-certificate-authority": root.certFile,
      "client-id": "sluice",
      "client-secret": issuer.clientSecret,
      "id-token": expired,
      "refresh-token": refreshToken,
    };
    return plane.kubeconfigFor({ "auth-provider": { name: "oidc", config } });
  };

  test("the two take turns to refresh, with tokens that work only once", async () => {
    const kubeconfig = kubeconfigWith(await issuer.refreshTokenFor("operator"));
    const expire = () =>
      kubectl(kubeconfig, ["config", "set-credentials", "test", "--auth-provider-arg=id-token-"]);
    // The API server reads the issuer's keys a moment after it starts.
    await expect
      .poll(async () => (await clientFor(kubeconfig)()).username, { timeout: 20_000 })
      .toBe("operator@example.com");
    await expire();
    expect((await kubectlUser(kubeconfig)).username).toBe("operator@example.com");
    await expire();
    await bothConnect(kubeconfig);
  });

  test("a refused refresh quotes the issuer", () =>
    bothFail(kubeconfigWith("spent"), /grant request is invalid/));
});

describe("exec plugins", () => {
  const API_VERSION = "client.authentication.k8s.io/v1";
  const runs = () => join(plane.folder, "runs");
  const recorded = () =>
    readFileSync(runs(), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  /** It reads its input to the end, says something, and records what it was told. */
  function pluginGiving(status: object, more = {}) {
    rmSync(runs(), { force: true });
    const output = JSON.stringify({ apiVersion: API_VERSION, kind: "ExecCredential", status });
    const script =
      'cat; echo "Enter the code ABCD" >&2; echo "$KUBERNETES_EXEC_INFO" >> "$RUNS"; printf %s "$OUTPUT"';
    const env = [
      { name: "RUNS", value: runs() },
      { name: "OUTPUT", value: output },
    ];
    return {
      exec: {
        apiVersion: API_VERSION,
        command: "sh",
        args: ["-c", script],
        env,
        interactiveMode: "IfAvailable",
        ...more,
      },
    };
  }

  test("both tell it the same about the cluster", async () => {
    const extensions = [{ name: "client.authentication.k8s.io/exec", extension: { audience: "prod" } }];
    const cluster = { "tls-server-name": "localhost", "disable-compression": true, extensions };
    await bothConnect(
      plane.kubeconfigFor(pluginGiving({ token: plane.token }, { provideClusterInfo: true }), cluster),
    );
    const [ours, theirs] = recorded();
    expect(ours).toEqual(theirs);
    expect(ours.spec.cluster).toMatchObject({ config: { audience: "prod" } });
  });

  test("a client certificate", async () => {
    const { cert, key } = await makeCertificate("/CN=holder", plane.folder, root);
    const user = pluginGiving({ clientCertificateData: cert, clientKeyData: key });
    expect((await bothConnect(plane.kubeconfigFor(user))).username).toBe("holder");
  });

  test.each([
    ["never without an expiry", undefined, 1],
    ["once its token has expired", new Date(Date.now() + 3_600_000).toISOString(), 2],
  ])("it runs again %s", async (_, expirationTimestamp, times) => {
    const whoAmI = clientFor(plane.kubeconfigFor(pluginGiving({ token: plane.token, expirationTimestamp })));
    await whoAmI();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 7_200_000 });
    onTestFinished(() => void vi.useRealTimers());
    await whoAmI();
    expect(recorded()).toHaveLength(times);
  });

  test("a report shows what it says, and runs it once", async () => {
    const kubeconfig = plane.kubeconfigFor(pluginGiving({ token: plane.token }));
    const { code, stderr } = await runSluice(["triage", "--kubeconfig", kubeconfig]);
    expect({ code, stderr, runs: recorded().length }).toEqual({
      code: 0,
      stderr: "Enter the code ABCD\n",
      runs: 1,
    });
  });

  test("it does not run when the user has a token", async () => {
    await bothConnect(plane.kubeconfigFor({ ...pluginGiving({ token: "wrong" }), token: plane.token }));
    expect(existsSync(runs())).toBe(false);
  });

  test.each([
    [
      { command: "sluice-absent-plugin", installHint: "Get it from the wiki" },
      /not found[^]*Get it from the wiki/,
    ],
    [{ interactiveMode: "Always" }, /standard input is not a terminal/],
    [{ args: ["-c", "exit 3"] }, /exit code 3/],
  ])("with %j both say why they cannot go on", (more, cause) =>
    bothFail(plane.kubeconfigFor(pluginGiving({}, more)), cause),
  );
});

describe("reports", () => {
  test("--fail-on does not pass an account that may read nothing", async () => {
    const args = ["triage", "--fail-on", "critical", "--kubeconfig", plane.kubeconfigFor("nobody")];
    const { code, stderr } = await runSluice(args);
    expect(code).toBe(2);
    expect(stderr).toMatch(/^sluice: --fail-on cannot pass: Kustomizations could not be read.*ClusterRole/m);
  });

  test("a fault that strikes many kinds is one sentence, not a line of JSON for each", async () => {
    const proxy = await new FaultProxy(plane).start();
    onTestFinished(() => proxy.stop());
    const refused = new Set<string>();
    proxy.fault = ({ path, query }, response) => {
      if (!query.has("limit") || refused.has(path)) return false;
      refused.add(path);
      refuse(response, 500, "etcd is busy");
      return true;
    };
    const { code, stderr } = await runSluice(["triage", "--kubeconfig", proxy.kubeconfigFor("admin")]);
    expect(refused.size).toBeGreaterThan(12);
    expect(code).toBe(0);
    expect(stderr).toMatch(
      /^sluice: A kind cannot be followed \(\S+\): etcd is busy\nsluice: Repeats are left out.*\n$/,
    );
  });

  test.each([
    ["a moment", 1, /^$/],
    ["long", 11, /^sluice: A kind cannot be followed \(Kustomization\S+\): storage is \(re\)initializing\n/],
  ])("a kind whose cache takes %s to fill", async (_, seconds, said) => {
    const proxy = await new FaultProxy(plane).start();
    onTestFinished(() => proxy.stop());
    let refusals = 0;
    proxy.fault = ({ path }, response) => {
      if (!path.endsWith("/kustomizations") || ++refusals > 6) return false;
      // The client itself sits out two in every three.
      const wait = refusals === 3 ? seconds : 0;
      refuse(response, 429, "storage is (re)initializing", { "retry-after": String(wait) });
      return true;
    };
    const { code, stdout, stderr } = await runSluice([
      "triage",
      "--kubeconfig",
      proxy.kubeconfigFor("admin"),
    ]);
    expect([code, stdout]).toEqual([0, expect.stringContaining("Kustomization/shop/web")]);
    expect(stderr).toMatch(said);
  });

  test("the dump command that Sluice suggests runs, and its output opens", async () => {
    const input = await kubectl(plane.kubeconfig, DUMP_COMMAND.split(" ").slice(1));
    const { code, stdout } = await runSluice(["triage", "--snapshot", "-", "--fail-on", "warning"], {
      input,
    });
    expect([code, stdout]).toEqual([1, expect.stringContaining("Kustomization/shop/web")]);
  });

  test.each([["get ks -A"], ["get events,ns -A"], ["describe ks -A"], ["describe ns shop"]])(
    "what kubectl %s prints gets that command",
    async (args) => {
      const text = await kubectl(plane.kubeconfig, args.split(" "));
      expect(() => readSnapshot([{ name: "out", text }])).toThrow(DUMP_COMMAND);
    },
  );

  test.each(["json", "yaml"])("cluster-info dump as %s opens", async (format) => {
    const text = await kubectl(plane.kubeconfig, ["cluster-info", "dump", "-A", "-o", format]);
    const { store, notices } = readSnapshot([{ name: "dump", text }]);
    expect([store.cluster().list(KINDS.Service).length, notices]).toEqual([1, []]);
  });
});
