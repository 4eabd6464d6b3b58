// A real kube-apiserver and etcd on loopback. No controller runs, so objects stay exactly as a test writes them.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { makeCertificate } from "./certificate";
import { fluxCrds } from "./crds";
import { KubeClient, type Manifest, typeDefinedBy } from "./kube-client";
import { freePort, Program } from "./process";
import { findTool } from "./tools";

export interface ControlPlaneOptions {
  /** Users with a static token, each with its groups. They start with no rights. `admin` is always there. */
  users?: Record<string, string[]>;
  /** More flags for kube-apiserver, such as those for OIDC. */
  flags?: string[];
  /** Whether to install Flux's definitions. Default: yes. */
  flux?: boolean;
  crds?: Manifest[];
  /** A folder for etcd's data that outlives this control plane. */
  data?: string;
  /** Whether it gives way to other processes when cores are short. */
  yields?: boolean;
}

interface Parts {
  folder: string;
  url: string;
  ca: string;
  caFile: string;
  tokens: Map<string, string>;
  etcd: Program;
  etcdUrl: string;
  startApiServer: () => Program;
}

export class ControlPlane extends KubeClient {
  /** For `admin`. */
  readonly kubeconfig: string;
  /** Removed by `stop`; tests may keep their own files here. */
  readonly folder: string;
  readonly caFile: string;
  private apiServer?: Program;

  constructor(private readonly parts: Parts) {
    super(parts.url, parts.ca, parts.tokens.get("admin")!);
    this.folder = parts.folder;
    this.caFile = parts.caFile;
    this.kubeconfig = this.kubeconfigFor("admin");
  }

  tokenOf(user: string) {
    const token = this.parts.tokens.get(user);
    if (!token) throw new Error(`There is no user ${user}. Name it in startControlPlane({ users }).`);
    return token;
  }

  /** Writes a kubeconfig for a user's name, or for a `user` entry such as `{ token }`. Returns its path. */
  kubeconfigFor(user: string | object, cluster: object = {}) {
    const file = join(this.folder, `kubeconfig-${randomUUID()}`);
    const config = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": "test",
      contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
      clusters: [
        { name: "test", cluster: { server: this.url, "certificate-authority": this.caFile, ...cluster } },
      ],
      users: [{ name: "test", user: typeof user === "string" ? { token: this.tokenOf(user) } : user }],
    };
    writeFileSync(file, JSON.stringify(config));
    return file;
  }

  /** Starts the API server, killing it first if it runs. The data and the address stay. */
  async restart() {
    await this.kill();
    this.apiServer = this.parts.startApiServer();
    await this.apiServer.until(async () => (await this.request<string>("GET", "/readyz")) === "ok");
  }

  /** A custom kind's cache is filled when the kind is first asked for. Until then its watches are refused with 429. */
  async fillCaches() {
    const crds = await this.list({ apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" });
    const paths = await Promise.all(crds.map((crd) => this.collectionPath(typeDefinedBy(crd))));
    await Promise.all(paths.map((path) => this.request("GET", `${path}?labelSelector=none`)));
  }

  /** With SIGKILL, since it takes a minute over SIGTERM while watches are open. */
  async kill() {
    await this.apiServer?.stop();
    this.agent.destroy();
  }

  /** Connections stay open and nothing answers, as in a network partition. */
  freeze() {
    this.apiServer!.child.kill("SIGSTOP");
  }

  thaw() {
    this.apiServer!.child.kill("SIGCONT");
  }

  /** Discards etcd's history. Clients notice only under `--watch-cache=false`, or after a restart. */
  async compact() {
    const call = async (path: string, body: object) => {
      const response = await fetch(this.parts.etcdUrl + path, { method: "POST", body: JSON.stringify(body) });
      if (!response.ok) throw new Error(`etcd refused ${path}: ${await response.text()}`);
      return response.json();
    };
    const { header } = await call("/v3/kv/put", { key: btoa("compacted"), value: btoa("now") });
    await call("/v3/kv/compaction", { revision: header.revision, physical: true });
  }

  async stop() {
    await Promise.all([this.kill(), this.parts.etcd.stop()]);
    rmSync(this.folder, { recursive: true, force: true });
  }
}

const launch = (file: string, args: string[], yields?: boolean) =>
  yields ? new Program("nice", ["-n", "15", file, ...args]) : new Program(file, args);

async function startEtcd(data: string, yields?: boolean) {
  const file = await findTool("etcd");
  const [etcdUrl, peerUrl] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const isOld = /Version: 3\.[0-5]\./.test(execFileSync(file, ["--version"]).toString());
  const etcd = launch(
    file,
    [
      `--data-dir=${data}`,
      `--listen-client-urls=${etcdUrl}`,
      `--advertise-client-urls=${etcdUrl}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
      "--unsafe-no-fsync",
      // Without it a quiet kind gets no bookmarks.
      `--${isOld ? "experimental-" : ""}watch-progress-notify-interval=1s`,
    ],
    yields,
  );
  await etcd.until(async () => (await fetch(`${etcdUrl}/health`)).ok);
  return { etcd, etcdUrl };
}

export async function startControlPlane({
  users,
  flags = [],
  flux = true,
  crds = [],
  data,
  yields,
}: ControlPlaneOptions = {}) {
  const apiServerFile = await findTool("kube-apiserver");
  const folder = mkdtempSync(join(tmpdir(), "sluice-control-plane-"));
  const { certFile, keyFile, cert } = await makeCertificate(undefined, folder);
  const accounts = Object.entries({ admin: ["system:masters"], ...users });
  const tokens = new Map(accounts.map(([user]) => [user, randomUUID()]));
  const rows = accounts.map(([user, groups]) =>
    [tokens.get(user), user, user, ...(groups.length > 0 ? [`"${groups.join(",")}"`] : [])].join(","),
  );
  writeFileSync(join(folder, "tokens.csv"), rows.join("\n"));

  const { etcd, etcdUrl } = await startEtcd(data ?? join(folder, "etcd"), yields);
  const port = await freePort();
  const startApiServer = () =>
    launch(
      apiServerFile,
      [
        `--etcd-servers=${etcdUrl}`,
        `--secure-port=${port}`,
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        `--tls-cert-file=${certFile}`,
        `--tls-private-key-file=${keyFile}`,
        "--authorization-mode=RBAC",
        `--token-auth-file=${join(folder, "tokens.csv")}`,
        "--service-account-issuer=https://kubernetes.default.svc",
        `--service-account-key-file=${keyFile}`,
        `--service-account-signing-key-file=${keyFile}`,
        "--service-cluster-ip-range=10.96.0.0/16",
        "--disable-admission-plugins=ServiceAccount",
        // Streaming lists need a newer etcd than conda-forge has.
        "--feature-gates=WatchList=false",
        ...flags,
      ],
      yields,
    );
  const url = `https://127.0.0.1:${port}`;
  const plane = new ControlPlane({
    folder,
    url,
    ca: cert,
    caFile: certFile,
    tokens,
    etcd,
    etcdUrl,
    startApiServer,
  });
  try {
    await plane.restart();
    await plane.apply(flux ? await fluxCrds() : [], crds);
    await plane.fillCaches();
  } catch (error) {
    await plane.stop();
    throw error;
  }
  return plane;
}
