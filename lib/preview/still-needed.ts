import { groupBy } from "@/lib/base/collections";
import { flagAt, listAt, textAt, valueAt } from "@/lib/base/fields";
import { listInWords } from "@/lib/base/words";
import type { Outcome } from "@/lib/flux/impact/cascade";
import { inventoryIdOf } from "@/lib/flux/inventory";
import { productsOf } from "@/lib/kube/references";
import type { KubeObject, Ref } from "@/lib/store/object";
import { named } from "@/lib/store/ref";
import { podSpecOf } from "@/lib/tenants/admit/tenant-rules";
import type { Finding } from "@/lib/triage/finding";
import { findingOf } from "./finding";
import type { Proposal } from "./proposal";

/** What a workload's Pods cannot start without. */
function inputsOf(manifest: KubeObject): Ref[] {
  const { spec } = podSpecOf(manifest);
  const containers = [...listAt(spec, "containers"), ...listAt(spec, "initContainers")];
  const volumes = listAt(spec, "volumes").flatMap((volume) => [
    volume,
    ...listAt(volume, "projected", "sources"),
  ]);
  const variables = containers.flatMap((one) => [
    ...listAt(one, "envFrom"),
    ...listAt(one, "env").map((entry) => valueAt(entry, "valueFrom")),
  ]);
  const namedIn = (kind: string, ...fields: string[]): [string, string | undefined][] =>
    [...volumes, ...variables]
      .flatMap((holder) => fields.map((field) => valueAt(holder, field)))
      .filter((entry) => !flagAt(entry, "optional"))
      .map((entry) => [
        kind,
        textAt(entry, "name") ?? textAt(entry, "secretName") ?? textAt(entry, "claimName"),
      ]);
  const names: [string, string | undefined][] = [
    ...namedIn("ConfigMap", "configMap", "configMapRef", "configMapKeyRef"),
    ...namedIn("Secret", "secret", "secretRef", "secretKeyRef"),
    ...namedIn("PersistentVolumeClaim", "persistentVolumeClaim"),
    ["ServiceAccount", textAt(spec, "serviceAccountName")],
  ];
  return names.flatMap(([kind, name]) =>
    name ? { apiVersion: "v1", kind, namespace: manifest.metadata.namespace, name } : [],
  );
}

/** What the change deletes while a workload among its manifests still names it. */
export function stillNeeded({ appliers }: Proposal, gone: readonly Outcome[]): Finding[] {
  const outcomes = new Map(gone.map((outcome) => [inventoryIdOf(outcome.ref), outcome]));
  const staying = [...appliers.values()]
    .flat()
    .map(({ desired }) => desired)
    .filter(({ id }) => !outcomes.has(id));
  for (const ref of staying.flatMap(({ manifest }) => productsOf(manifest)))
    outcomes.delete(inventoryIdOf(ref));
  const uses = staying.flatMap(({ ref: user, manifest }) =>
    [...new Set(inputsOf(manifest).flatMap((ref) => outcomes.get(inventoryIdOf(ref)) ?? []))].map(
      (outcome) => ({ user, outcome }),
    ),
  );
  return [...groupBy(uses, ({ outcome }) => outcome)].map(([{ ref, reason, fate }, same]) => {
    const users = same.map(({ user }) => user);
    return findingOf("deletes-needed", ref, {
      summary: `${named(ref)} is deleted, and is still named by ${listInWords(users.map(named), 2)}. New Pods will not start.`,
      confidence: fate === "deleted" ? "established" : "likely",
      evidence: [{ ref, text: reason }],
      blocked: users,
      fix: [{ text: `Keep ${named(ref)} in Git, or remove the references to it.` }],
    });
  });
}
