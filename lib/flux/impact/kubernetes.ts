import { append, groupBy } from "@/lib/base/collections";
import { fieldsAt, listAt, textAt } from "@/lib/base/fields";
import { inventoryOf } from "@/lib/flux/inventory";
import { LAYER_KINDS } from "@/lib/flux/kinds";
import { isRemote } from "@/lib/flux/progress";
import { derived } from "@/lib/store/derived";
import { type Kind, kindNamed, kindOf, KINDS, knownKindOf, possibleCrdNames } from "@/lib/store/kinds";
import type { KubeObject, OwnerReference, Ref } from "@/lib/store/object";
import { refName, refOf, refTo } from "@/lib/store/ref";
import { helmGuardOf, pruneGuardOf } from "./guards";
import type { Survey } from "./survey";
import { type DeletionVerdict, type Mechanism, titleOf, verdictOn } from "./verdict";

// What Kubernetes itself deletes along with an object. None of it heeds a guard.

const inventoried = derived((survey: Survey) => {
  const layers = LAYER_KINDS.flatMap((kind) => survey.cluster.list(kind)).filter((layer) => !isRemote(layer));
  const refs = layers.flatMap((layer) => inventoryOf(layer));
  return {
    byNamespace: groupBy(refs, ({ namespace }) => namespace),
    byKind: groupBy(refs, (ref) => survey.kindOf(ref).id),
  };
});

/** Inventories also name objects that cannot be read, such as Secrets. Here their guards do not matter. */
function sweep(
  survey: Survey,
  seen: readonly KubeObject[],
  named: Ref[],
  by: Mechanism,
  reason: string,
): DeletionVerdict[] {
  const isGuarded = (object: KubeObject): boolean =>
    Boolean(pruneGuardOf(survey.cluster, object) ?? helmGuardOf(object, "uninstall"));
  return [
    ...seen.map((object) =>
      verdictOn(
        object,
        "deleted",
        by,
        isGuarded(object) ? `${reason} Its guard does not stop that.` : reason,
      ),
    ),
    ...named
      .filter((ref) => survey.find(ref).problem)
      .map((ref): DeletionVerdict => ({ ref, fate: "deleted", by, reason })),
  ];
}

export function inNamespace(survey: Survey, name: string): DeletionVerdict[] {
  const named = inventoried(survey).byNamespace.get(name) ?? [];
  return sweep(survey, survey.everythingIn(name), named, "namespace", `Goes with Namespace ${name}.`);
}

export function definedBy(survey: Survey, { name }: Ref, crd: KubeObject | undefined): DeletionVerdict[] {
  const group = textAt(crd, "spec", "group") ?? name.slice(name.indexOf(".") + 1);
  const kindName = textAt(crd, "spec", "names", "kind");
  const kinds: readonly Kind[] = survey.onDemand?.served ?? survey.cluster.kinds();
  // Without the CRD's spec, only its plural says which kind of the group it defines.
  const isNamed = (kind: Kind): boolean => possibleCrdNames(kind).includes(name);
  const kind = kindName ? kindNamed(group, kindName) : kinds.find(isNamed);
  if (!kind) return [];
  const named = inventoried(survey).byKind.get(kind.id) ?? [];
  return sweep(survey, survey.search({ kind }), named, "crd", `Goes with its CRD, ${name}.`);
}

const dependentsIndexes = derived<Survey, Map<string | undefined, Map<string, KubeObject[]>>>(
  () => new Map(),
);

/** What names an object as an owner. A cluster-scoped owner can have dependents anywhere. */
export function dependentsOf(survey: Survey, owner: Ref, uid: string | undefined): KubeObject[] {
  const indexes = dependentsIndexes(survey);
  let index = indexes.get(owner.namespace);
  if (!index) {
    index = new Map();
    for (const object of survey.everythingIn(owner.namespace)) {
      for (const { apiVersion, kind, name } of object.metadata.ownerReferences ?? []) {
        append(index, `${kindOf({ apiVersion, kind }).id}/${name}`, object);
      }
    }
    indexes.set(owner.namespace, index);
  }
  return (index.get(`${survey.kindOf(owner).id}/${owner.name}`) ?? []).filter(({ metadata }) =>
    metadata.ownerReferences?.some((named) => named.name === owner.name && isSameLife(named, uid)),
  );
}

export function isSameLife(owner: OwnerReference, uid: string | undefined): boolean {
  return uid === undefined || owner.uid === undefined || owner.uid === uid;
}

/** An owner reference has no namespace: the owner is in the dependent's, or in none. */
export function ownerRefOf(
  survey: Survey,
  dependent: KubeObject,
  { apiVersion, kind, name }: OwnerReference,
): Ref {
  const type = kindOf({ apiVersion, kind });
  const namespaced =
    (knownKindOf({ apiVersion, kind }) ?? survey.onDemand?.served.find(({ id }) => id === type.id))
      ?.namespaced ?? !survey.cluster.get(type, undefined, name);
  return { apiVersion, kind, name, ...(namespaced && { namespace: dependent.metadata.namespace }) };
}

/** The endpoints controller removes these itself: they have no owner reference. */
export function endpointsOf(survey: Survey, service: KubeObject): DeletionVerdict[] {
  const ref = refOf(service);
  const { object } = fieldsAt(service, "spec", "selector") ? survey.find({ ...ref, kind: "Endpoints" }) : {};
  return object ? [verdictOn(object, "deleted", "owner", `Goes with ${titleOf(ref)}.`)] : [];
}

const volumesByClaim = derived((volumes: readonly KubeObject[]) =>
  groupBy(volumes, (volume) => {
    const claim = fieldsAt(volume, "spec", "claimRef");
    const isBound = textAt(volume, "status", "phase") !== "Released";
    return isBound ? `${textAt(claim, "namespace")}/${textAt(claim, "name")}` : undefined;
  }),
);

export function volumeVerdicts(survey: Survey, ref: Ref, claim: KubeObject | undefined): DeletionVerdict[] {
  const name = textAt(claim, "spec", "volumeName");
  const volumeRef = name ? refTo(KINDS.PersistentVolume, undefined, name) : undefined;
  const volume = volumeRef
    ? survey.find(volumeRef).object
    : volumesByClaim(survey.cluster.list(KINDS.PersistentVolume)).get(refName(ref))?.[0];
  const policy = textAt(volume, "spec", "persistentVolumeReclaimPolicy");
  const held = `It holds the data of claim ${refName(ref)}`;
  if (volume && policy === "Delete") {
    return [verdictOn(volume, "deleted", "volume", `${held}, and its reclaim policy is Delete.`)];
  }
  if (volume && policy === "Retain") {
    return [verdictOn(volume, "kept", "volume", `${held}, which stays: its reclaim policy is Retain.`)];
  }
  const unsure = policy ? `its reclaim policy is ${policy}` : "its reclaim policy could not be read";
  const target = volume ? refOf(volume) : volumeRef;
  return target
    ? [{ ref: target, object: volume, fate: "unknown", by: "volume", reason: `${held}, and ${unsure}.` }]
    : [];
}

/** People expect these to go. They do only under `whenDeleted: Delete`, which gives them an owner reference. */
export function claimVerdicts(survey: Survey, set: KubeObject): DeletionVerdict[] {
  const { namespace, name } = set.metadata;
  const prefixes = listAt(set, "spec", "volumeClaimTemplates").map(
    (template) => `${textAt(template, "metadata", "name")}-${name}-`,
  );
  const isOurs = ({ metadata }: KubeObject): boolean =>
    prefixes.some(
      (prefix) => metadata.name.startsWith(prefix) && /^\d+$/.test(metadata.name.slice(prefix.length)),
    );
  return survey.cluster
    .listIn(KINDS.PersistentVolumeClaim, namespace)
    .filter(isOurs)
    .map((claim) => verdictOn(claim, "kept", "volume", `${titleOf(refOf(set))} leaves its claims behind.`));
}
