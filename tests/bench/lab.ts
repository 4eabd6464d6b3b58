// A control plane that holds the estate, with the accounts and the audit log that the measurements need.
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ControlPlane, startControlPlane } from "@/tests/support/control-plane";
import { type SluiceOptions, startSluice } from "@/tests/support/sluice";
import { ROOT } from "@/tests/support/tools";
import { CAUSES } from "./causes";
import { CRDS, FLUX_PER_TEAM, sharedObjects, teamName, teamObjects, times } from "./estate";
import { inParallel, say } from "./figures";

export const SCOPES = 20;
export const LAYERS_SIZE = 2000;
const RBAC = "rbac.authorization.k8s.io";

function binding(group: string, namespace?: string) {
  return {
    apiVersion: `${RBAC}/v1`,
    kind: namespace ? "RoleBinding" : "ClusterRoleBinding",
    metadata: { namespace, name: `bench-${group}` },
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "cluster-admin" },
    subjects: [{ kind: "Group", name: group }],
  };
}

/** `scope-0` sees everything, the other scopes share out the teams, and `layers` sees 2,000 Flux objects. */
export function bindings(teams: number, scopes = SCOPES) {
  return [
    binding("scope-0"),
    ...times(scopes - 1, (index) => binding(`scope-${index + 1}`, "shared")),
    ...times(teams, (team) => binding(`scope-${1 + (team % (scopes - 1))}`, teamName(team))),
    ...times(Math.min(teams, LAYERS_SIZE / FLUX_PER_TEAM), (team) => binding("layers", teamName(team))),
  ];
}

/** Loading takes minutes, so the result is kept, under a name that changes with the estate. */
async function loadedData(teams: number) {
  const sample = JSON.stringify([sharedObjects(), times(4 * CAUSES.length, teamObjects), bindings(teams)]);
  const name = `estate-${teams}-${createHash("sha256").update(sample).digest("hex").slice(0, 12)}`;
  const folder = join(ROOT, ".cache/bench", name);
  if (existsSync(folder)) return folder;
  say(`Loading ${teams} teams into the API server; later runs reuse ${folder}`);
  rmSync(`${folder}.partial`, { recursive: true, force: true });
  const plane = await startControlPlane({ crds: CRDS, data: `${folder}.partial` });
  try {
    await plane.apply(sharedObjects());
    await inParallel(times(teams, teamObjects), (objects) => plane.apply(objects).then(() => undefined));
    await plane.apply(bindings(teams));
  } finally {
    await plane.stop();
  }
  renameSync(`${folder}.partial`, folder);
  return folder;
}

export interface Audited {
  stage: string;
  verb: string;
  auditID: string;
  objectRef?: { resource: string };
}

export interface Lab {
  plane: ControlPlane;
  teams: number;
  startSluice(options?: SluiceOptions): ReturnType<typeof startSluice>;
  /** Every request that Sluice has sent, as the API server recorded it. */
  audit(): Audited[];
  stop(): Promise<void>;
}

export const viewerHeaders = (group: string, user = group) => ({
  "x-forwarded-email": `${user}@example.com`,
  "x-forwarded-groups": group,
});
/** For figures of a running Sluice: by then the API server has recovered from the first lists. */
export const RUNNING_AFTER = 30_000;

export const EVERYTHING = viewerHeaders("scope-0");

export async function startLab(teams: number, yields = false): Promise<Lab> {
  const folder = mkdtempSync(join(tmpdir(), "sluice-bench-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const [data, policy, log] = ["etcd", "policy.json", "audit.log"].map((name) => join(folder, name));
  cpSync(await loadedData(teams), data!, { recursive: true });
  const rules = [
    { level: "Metadata", users: ["sluice"], omitStages: ["RequestReceived"] },
    { level: "None" },
  ];
  writeFileSync(policy!, JSON.stringify({ apiVersion: "audit.k8s.io/v1", kind: "Policy", rules }));
  const plane = await startControlPlane({
    data,
    yields,
    flux: false,
    users: { sluice: ["system:masters"] },
    flags: [`--audit-policy-file=${policy}`, `--audit-log-path=${log}`, "--audit-log-maxsize=4000"],
  });
  const args = ["--kubeconfig", plane.kubeconfigFor("sluice"), "--auth", "proxy"];
  return {
    plane,
    teams,
    startSluice: (options) => startSluice(args, options),
    audit: () =>
      readFileSync(log!, "utf8")
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    stop: () => plane.stop(),
  };
}
