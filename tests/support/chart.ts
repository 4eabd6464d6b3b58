// The chart, through real Helm. No kubelet runs, so a test starts a container's program with that container's flags.
import { execFile } from "node:child_process";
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
  [field: string]: unknown;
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

/** Installs or upgrades a release in a namespace of its name. */
export async function installChart(plane: ControlPlane, release: string, values: object) {
  const where = [`--kubeconfig=${plane.kubeconfig}`, `--namespace=${release}`, "--create-namespace"];
  await helm(["upgrade", "--install", ...where, release], values);
  const [deployment] = await plane.list({ apiVersion: "apps/v1", kind: "Deployment" }, release);
  const pod = (
    deployment.spec as { template: { spec: { serviceAccountName: string; containers: Container[] } } }
  ).template.spec;
  const { status } = await plane.request<{ status: { token: string } }>(
    "POST",
    `/api/v1/namespaces/${release}/serviceaccounts/${pod.serviceAccountName}/token`,
    { spec: {} },
  );
  const [dashboard, proxy] = pod.containers;
  // The chart's addresses are those of a Pod. Here each program gets a free port on loopback.
  const withoutAddresses = (container?: Container) =>
    container?.args.filter(
      (flag) => !/^serve$|^--((metrics-)?(host|port)|http-address|upstream)=/.test(flag),
    ) ?? [];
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

export const SIDECAR = {
  enabled: true,
  image: { repository: "registry.example.com/oauth2-proxy" },
  issuerUrl: "https://issuer.example.com",
  clientId: "sluice",
  existingSecret: "sign-in",
};
