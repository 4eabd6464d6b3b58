import { append } from "@/lib/base/collections";
import { listAt, textAt } from "@/lib/base/fields";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";

export const BINDING_KINDS = [KINDS.RoleBinding, KINDS.ClusterRoleBinding];

export interface Person {
  user: string;
  groups: readonly string[];
}

/** The API server adds this group to whoever signs in or is impersonated, but not to the subject of a review. */
export function groupsOf({ groups }: Person): string[] {
  return [...new Set([...groups, "system:authenticated"])];
}

function subjectId(subject: unknown, binding: KubeObject): string {
  const kind = textAt(subject, "kind");
  const name = textAt(subject, "name");
  if (kind !== "ServiceAccount") return `${kind} ${name}`;
  return `User system:serviceaccount:${textAt(subject, "namespace") || binding.metadata.namespace}:${name}`;
}

const bySubject = derived((bindings: readonly KubeObject[]) => {
  const index = new Map<string, KubeObject[]>();
  for (const binding of bindings) {
    for (const subject of listAt(binding, "subjects")) append(index, subjectId(subject, binding), binding);
  }
  return index;
});

/** The bindings that name someone. They only tell Sluice where and when to ask; the API server decides. */
export function bindingsOf(cluster: Cluster, person: Person): KubeObject[] {
  const subjects = [`User ${person.user}`, ...groupsOf(person).map((group) => `Group ${group}`)];
  return BINDING_KINDS.flatMap((kind) => {
    const index = bySubject(cluster.list(kind));
    return subjects.flatMap((subject) => index.get(subject) ?? []);
  });
}

/** One for each binding that names someone. It changes when the binding does. */
export const bindingVersionsOf = (cluster: Cluster, person: Person): string[] =>
  bindingsOf(cluster, person).map(({ metadata }) => `${metadata.uid} ${metadata.resourceVersion}`);

/** Also those that only their contents reveal, in case Sluice may not list Namespaces. */
export function namespacesOf(cluster: Cluster): string[] {
  const names = new Set(cluster.list(KINDS.Namespace).map(({ metadata }) => metadata.name));
  for (const { buckets } of cluster.tables.values()) for (const name of buckets.all().keys()) names.add(name);
  names.delete("");
  return [...names];
}
