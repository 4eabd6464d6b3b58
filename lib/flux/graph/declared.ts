import { flagAt, listAt, textAt } from "@/lib/base/fields";
import { controllerOf, impersonatedAccount, isFlagOn } from "@/lib/flux/controllers";
import { pruneGuardOf } from "@/lib/flux/impact/guards";
import { isLayer, isOperatorLayer } from "@/lib/flux/kinds";
import type { FluxObject } from "@/lib/flux/model";
import { isRemote } from "@/lib/flux/progress";
import { providersOf } from "@/lib/flux/resource-sets";
import { intervalOf, waitsForAll } from "@/lib/flux/settings";
import { REF_FIELDS } from "@/lib/flux/sources";
import type { Cluster } from "@/lib/store/cluster";
import type { KubeObject, Ref } from "@/lib/store/object";
import { sameRef } from "@/lib/store/ref";
import type { GraphNode, Mark } from "./node";

/** A Flux object without what its controller writes. */
export type Declaration = Pick<
  FluxObject,
  "id" | "ref" | "object" | "parent" | "source" | "chart" | "dependsOn"
>;

/** A source's address and what it follows there. Sources that agree on it should hold the same revision. */
export function originOf(source: KubeObject): string | undefined {
  const bucket = textAt(source, "spec", "bucketName");
  const address = bucket ? `${textAt(source, "spec", "endpoint")}/${bucket}` : textAt(source, "spec", "url");
  const follows = REF_FIELDS.map((field) => textAt(source, "spec", "ref", field)).find(Boolean);
  const plain = address?.replace(/\/$/, "").replace(/\.git$/, "");
  return plain && follows ? `${plain} ${follows}` : plain;
}

function refsAt(holder: KubeObject, field: string): Ref[] {
  return listAt(holder, "spec", field).flatMap((entry) => {
    const [kind, name] = [textAt(entry, "kind"), textAt(entry, "name")];
    const namespace = textAt(entry, "namespace") ?? holder.metadata.namespace;
    return kind && name ? [{ apiVersion: textAt(entry, "apiVersion"), kind, namespace, name }] : [];
  });
}

export function sourcesOf(cluster: Cluster, { object, source }: Declaration): Ref[] {
  if (object.kind === "ResourceSet") return providersOf(cluster, object);
  if (object.kind === "ArtifactGenerator") return refsAt(object, "sources");
  return source ? [source] : [];
}

/** What `spec.healthChecks` names. `wait: true` overrides the list. */
export function healthChecksOf(object: KubeObject): Ref[] {
  return waitsForAll(object) ? [] : refsAt(object, "healthChecks");
}

/** Lockdown covers a layer's source, but neither `dependsOn` nor what sources read. */
function isRefused(cluster: Cluster, { object, ref, source }: Declaration): boolean {
  if (!source || source.namespace === ref.namespace) return false;
  return isFlagOn(controllerOf(cluster, object), "no-cross-namespace-refs");
}

/** A FluxInstance is often among the files that the Flux which it installs applies. It still comes first. */
export function appliesItself({ ref, parent }: Declaration): boolean {
  return parent !== undefined && (sameRef(parent, ref) || ref.kind === "FluxInstance");
}

type Settings = Omit<GraphNode, "id" | "wave" | "dependsOn" | "reads">;

/** What a node says of itself, without looking at any other. */
export function settingsOf(cluster: Cluster, flux: Declaration): Settings {
  const { object, parent } = flux;
  const interval = intervalOf(object);
  const isGuarded = pruneGuardOf(cluster, object)?.protects === "yes";
  if (!isLayer(object)) {
    return { marks: isGuarded ? ["guarded"] : [], interval, origin: originOf(object) };
  }
  const marks: [Mark, boolean][] = [
    ["hand-applied", !parent && !object.metadata.ownerReferences],
    ["self-applied", appliesItself(flux)],
    ["wait", waitsForAll(object)],
    ["guarded", isGuarded],
    ["remote", isRemote(object)],
    ["refused", isRefused(cluster, flux)],
  ];
  return {
    marks: marks.filter(([, applies]) => applies).map(([mark]) => mark),
    interval,
    identity: impersonatedAccount(cluster, object),
    ...(isOperatorLayer(object) && { prune: true }),
    ...(object.kind === "Kustomization" && {
      retry: textAt(object, "spec", "retryInterval") ?? interval,
      prune: flagAt(object, "spec", "prune") === true,
      deletionPolicy: textAt(object, "spec", "deletionPolicy"),
    }),
  };
}
