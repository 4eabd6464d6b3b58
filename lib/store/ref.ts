import { BadInput } from "@/lib/base/errors";
import { compareText } from "@/lib/base/words";
import { derived } from "./derived";
import { apiVersionOf, groupOfRef, isBuiltInGroup, type Kind, type KnownKind, knownKindOf } from "./kinds";
import type { KubeObject, Ref } from "./object";

export function refOf({ apiVersion, kind, metadata: { namespace, name } }: KubeObject): Ref {
  return namespace ? { apiVersion, kind, namespace, name } : { apiVersion, kind, name };
}

// One text for each kind, and not one for each of a hundred thousand references.
const preferredVersionOf = derived<KnownKind, string>(apiVersionOf);

/** A reference to an object that may not exist. */
export function refTo(kind: KnownKind, namespace: string | undefined, name: string): Ref {
  const apiVersion = preferredVersionOf(kind);
  return kind.namespaced && namespace
    ? { apiVersion, kind: kind.kind, namespace, name }
    : { apiVersion, kind: kind.kind, name };
}

/** `Kind/namespace/name`, or `Kind/name`: how Flux spells a reference. Two vendors' kinds may share it. */
export function shortId({ kind, namespace, name }: Ref): string {
  return namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;
}

/** An object's identity. A kind that neither Kubernetes nor Sluice defines has its group: `Kind.group/namespace/name`. */
export function refId(ref: Ref): string {
  const group = knownKindOf(ref) ? "" : (groupOfRef(ref) ?? "");
  return group && !isBuiltInGroup(group) ? `${ref.kind}.${group}/${refName(ref)}` : shortId(ref);
}

/** `namespace/name`, for sentences that already say the kind. */
export function refName({ namespace, name }: Ref): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** A reference that leaves its group open matches any. */
export function sameRef(left: Ref, right: Ref): boolean {
  if (
    left.name !== right.name ||
    left.kind !== right.kind ||
    (left.namespace ?? "") !== (right.namespace ?? "")
  )
    return false;
  const [one, other] = [groupOfRef(left), groupOfRef(right)];
  return one === undefined || other === undefined || one === other;
}

/** `Kind`, or as kubectl takes it, `Kind.group` and `Kind.version.group`. */
export function parseKind(text: string): Pick<Ref, "group" | "kind"> {
  const [kind = "", ...labels] = text.split(".");
  const group = labels.join(".").replace(/^v\d+(?:(?:alpha|beta)\d+)?(?:\.|$)/, "");
  return labels.length === 0 || knownKindOf({ kind, group }) ? { kind } : { kind, group };
}

export function tryParseRef(id: string): Ref | undefined {
  const [kind, second, third, ...rest] = id.split("/");
  if (!kind || !second || third === "" || rest.length > 0) return undefined;
  return third === undefined
    ? { ...parseKind(kind), name: second }
    : { ...parseKind(kind), namespace: second, name: third };
}

export function refuseAmbiguous(ref: Ref, fitting: readonly Kind[]): void {
  if (fitting.length < 2) return;
  const choices = fitting.map(({ id }) => `${id}/${refName(ref)}`).sort(compareText);
  throw new BadInput(`${shortId(ref)} is ambiguous. Name its group: ${choices.join(" or ")}.`);
}

export function parseRef(id: string): Ref {
  const ref = tryParseRef(id);
  if (!ref) throw new BadInput(`"${id}" is not a reference. Write Kind/namespace/name, or Kind/name.`);
  return ref;
}

export function compareRefs(left: Ref, right: Ref): number {
  return (
    compareText(left.kind, right.kind) ||
    compareText(left.namespace ?? "", right.namespace ?? "") ||
    compareText(left.name, right.name) ||
    compareText(groupOfRef(left) ?? "", groupOfRef(right) ?? "")
  );
}

/** `Kustomization shop/cart`, as sentences name an object. */
export function named(ref: Ref): string {
  return `${ref.kind} ${refName(ref)}`;
}
