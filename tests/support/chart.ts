// The chart, through real Helm. No kubelet runs, so a test starts a container's program with that container's flags.
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { ControlPlane } from "./control-plane";
import { parseManifests } from "./crds";
import { isolatedEnv } from "./sluice";
import { findTool, ROOT } from "./tools";

const CHART = join(ROOT, "deploy/chart");

export interface Container {
  name: string;
  args: string[];
  securityContext: object;
  env: { name: string; value: string; valueFrom?: { secretKeyRef?: { name: string; key: string } } }[];
  volumeMounts?: { name: string; mountPath: string }[];
  [field: string]: unknown;
}

interface PodSpec {
  serviceAccountName: string;
  automountServiceAccountToken?: boolean;
  containers: Container[];
  volumes: { name: string; secret?: { secretName: string }; configMap?: { name: string } }[];
}

async function helm(args: string[], values: object) {
  const set = Object.entries(values).map(([name, value]) => `--set-json=${name}=${JSON.stringify(value)}`);
  const { stdout } = await promisify(execFile)(await findTool("helm"), [...args, CHART, ...set], {
    env: isolatedEnv(),
  });
  return stdout;
}

export async function renderChart(values: object = {}) {
  return parseManifests(await helm(["template", "sluice"], values));
}

/** The chart's addresses are those of a Pod. Here each program gets a free port on loopback. */
const withoutAddresses = (container?: Container) =>
  container?.args.filter(
    (flag) => !/^serve$|^--((metrics-)?(host|port)|http-address|upstream)=/.test(flag),
  ) ?? [];

/** Installs or upgrades a release in a namespace of its name. */
export async function installChart(plane: ControlPlane, release: string, values: object) {
  const where = [`--kubeconfig=${plane.kubeconfig}`, `--namespace=${release}`, "--create-namespace"];
  await helm(["upgrade", "--install", ...where, release], values);
  const [deployment] = await plane.list({ apiVersion: "apps/v1", kind: "Deployment" }, release);
  const pod = (deployment.spec as { template: { spec: PodSpec } }).template.spec;
  const { status } = await plane.request<{ status: { token: string } }>(
    "POST",
    `/api/v1/namespaces/${release}/serviceaccounts/${pod.serviceAccountName}/token`,
    { spec: {} },
  );
  const [dashboard, proxy] = pod.containers;
  return {
    pod,
    token: status.token,
    sluiceArgs: [
      ...withoutAddresses(dashboard),
      "--kubeconfig",
      plane.kubeconfigFor({ token: status.token }),
    ],
    proxyArgs: withoutAddresses(proxy),
  };
}

type Files = Record<string, string>;

/**
 * Installs a release, and does the kubelet's part under `root`: each container's files, variables and flags.
 * `given` holds the Secrets and ConfigMaps that the values name.
 */
export async function mountChart(
  plane: ControlPlane,
  release: string,
  values: object,
  given: Record<string, Files>,
  root: string,
) {
  const { pod, token } = await installChart(plane, release, values);
  const { volumes, automountServiceAccountToken = true } = pod;
  const own = await plane.list({ apiVersion: "v1", kind: "ConfigMap" }, release);
  const held = { ...Object.fromEntries(own.map(({ metadata, data }) => [metadata.name, data])), ...given };
  const moved = (text: string) =>
    text
      .replace(/\/etc\/sluice|\/var\/(?:run|lib)/g, (path) => join(root, release, path))
      .replace("https://kubernetes.default.svc", plane.url);
  const mount = (path: string, files: Files = {}) => {
    mkdirSync(moved(path), { recursive: true });
    for (const [name, text] of Object.entries(files)) writeFileSync(join(moved(path), name), moved(text));
  };
  if (automountServiceAccountToken)
    mount("/var/run/secrets/kubernetes.io/serviceaccount", { token, "ca.crt": plane.ca });
  return pod.containers.map((container) => {
    const { env, volumeMounts = [] } = container;
    for (const { name, mountPath } of volumeMounts) {
      const { secret, configMap } = volumes.find((volume) => volume.name === name);
      if (name !== "tmp") mount(mountPath, held[secret?.secretName ?? configMap?.name]);
    }
    const variables = env.map(({ name, value, valueFrom: { secretKeyRef: from } = {} }) => [
      name,
      from ? held[from.name][from.key] : moved(value),
    ]);
    return { args: withoutAddresses(container).map(moved), env: Object.fromEntries(variables), token };
  });
}

export const SIDECAR = {
  enabled: true,
  image: { repository: "registry.example.com/oauth2-proxy" },
  issuerUrl: "https://issuer.example.com",
  clientId: "sluice",
  existingSecret: "sign-in",
};
