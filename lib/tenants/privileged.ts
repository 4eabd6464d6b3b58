import type { Cluster } from "@/lib/cluster/cluster";
import { textsAt } from "@/lib/cluster/fields";
import { KINDS } from "@/lib/cluster/kinds";
import { memo } from "@/lib/cluster/memo";
import type { KubeObject } from "@/lib/cluster/object";
import { type Pattern, readPattern } from "./pattern";

// What IntegrationConfigs tell the operator to leave alone.

const privilegesIn = memo((settings: readonly KubeObject[]) => {
  const listed = (field: string): string[] =>
    settings.flatMap((one) => textsAt(one, "spec", "accessControl", "privileged", field));
  return {
    namespaces: listed("namespaces").map(readPattern),
    users: [...listed("users"), ...listed("serviceAccounts")].map(readPattern),
    groups: listed("groups"),
  };
});

const anyFinds = (patterns: Pattern[], text: string): boolean =>
  patterns.some((pattern) => !pattern.error && pattern.finds(text));

export function isPrivilegedNamespace(cluster: Cluster, namespace: string): boolean {
  return anyFinds(privilegesIn(cluster.list(KINDS.IntegrationConfig)).namespaces, namespace);
}

export function isPrivilegedUser(
  cluster: Cluster,
  { user, groups }: { user?: string; groups: string[] },
): boolean {
  const privileges = privilegesIn(cluster.list(KINDS.IntegrationConfig));
  return (
    groups.some((group) => privileges.groups.includes(group)) ||
    (user !== undefined && anyFinds(privileges.users, user))
  );
}
