import type { Manifest } from "./kube-client";

const GROUP = "rbac.authorization.k8s.io";
const apiVersion = `${GROUP}/v1`;

export const FLUX_GROUPS = ["kustomize", "helm", "source"].map((name) => `${name}.toolkit.fluxcd.io`);

export function clusterRole(name: string, ...rules: object[]): Manifest {
  return { apiVersion, kind: "ClusterRole", metadata: { name }, rules };
}

/** Gives a ClusterRole to `Kind/name`, in one namespace or in all. */
export function binding(role: string, subject: string, namespace?: string): Manifest {
  const [kind, name] = subject.split("/");
  return {
    apiVersion,
    kind: namespace ? "RoleBinding" : "ClusterRoleBinding",
    metadata: { name: `${role}-${name}`, namespace },
    roleRef: { apiGroup: GROUP, kind: "ClusterRole", name: role },
    subjects: [{ kind, name }],
  };
}
