import { BadInput } from "@/lib/base/errors";
import { listAt, textAt, textMapAt, valueAt } from "@/lib/base/fields";
import type { Survey } from "@/lib/flux/impact/survey";
import { inventoryOf } from "@/lib/flux/inventory";
import { owningKustomization } from "@/lib/flux/links";
import { kindDefinedBy } from "@/lib/kube/related-kinds";
import { isKind, kindOf, KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { named, sameRef } from "@/lib/store/ref";
import { resourceOf } from "@/lib/tenants/admit/resource";

// What kustomize-controller does to a manifest that decides which object it is. `flux build` has done most of it.

/** Undefined when nothing says whether a kind has namespaces. */
export type IsNamespaced = (object: KubeObject) => boolean | undefined;

export function scopesIn({ cluster, onDemand }: Survey, manifests: readonly KubeObject[]): IsNamespaced {
  const defined = manifests.filter((one) => isKind(one, KINDS.CustomResourceDefinition)).map(kindDefinedBy);
  const scopes = new Map(
    [...(onDemand?.served ?? []), ...defined].map(({ id, namespaced }) => [id, namespaced]),
  );
  const lookUp: IsNamespaced = (object) => {
    const resource = resourceOf(cluster, object);
    if (!resource.guessed) return resource.namespaced;
    const applied = cluster
      .list(KINDS.Kustomization)
      .flatMap((layer) => inventoryOf(layer, object.kind))
      .find(({ apiVersion = "", kind }) => kindOf({ apiVersion, kind }).id === kindOf(object).id);
    return applied && applied.namespace !== undefined;
  };
  return (object) => {
    const { id } = kindOf(object);
    if (!scopes.has(id)) scopes.set(id, lookUp(object));
    return scopes.get(id);
  };
}

export function isBuiltByFlux(object: KubeObject, layer: Ref): boolean {
  const owner = owningKustomization(object);
  return owner !== undefined && sameRef(owner, layer);
}

/** Without these, the output of `kustomize build` names other objects than Flux applies, and all would look deleted. */
export function refuseUnbuilt(ref: Ref, layer: KubeObject | undefined): void {
  const field =
    ["namePrefix", "nameSuffix"].find((name) => textAt(layer, "spec", name)) ??
    (listAt(layer, "spec", "components").length > 0 ? "components" : undefined);
  if (field) {
    throw new BadInput(
      `${named(ref)} has spec.${field}, which only Flux applies. Give the output of: flux -n ${ref.namespace} build kustomization ${ref.name} --path DIR`,
    );
  }
}

export function placed(
  object: KubeObject,
  ref: Ref,
  layer: KubeObject | undefined,
  isNamespaced: IsNamespaced,
): KubeObject {
  const { metadata } = object;
  const spec = isBuiltByFlux(object, ref) ? undefined : valueAt(layer, "spec");
  const target = textAt(spec, "targetNamespace") || undefined;
  const { group } = KINDS.Kustomization;
  return {
    ...object,
    metadata: {
      name: (isKind(object, KINDS.Namespace) && target) || metadata.name,
      // Kustomize gives a namespace to every kind that it does not know, and the API server drops it again.
      namespace: isNamespaced(object) === false ? undefined : (target ?? metadata.namespace),
      labels: {
        ...metadata.labels,
        ...textMapAt(spec, "commonMetadata", "labels"),
        [`${group}/name`]: ref.name,
        [`${group}/namespace`]: ref.namespace ?? "",
      },
      annotations: { ...metadata.annotations, ...textMapAt(spec, "commonMetadata", "annotations") },
    },
  };
}
