import { listAt, textAt, valueAt } from "@/lib/base/fields";
import { prunes } from "@/lib/flux/impact/guards";
import { isLayer } from "@/lib/flux/kinds";
import { parentOf } from "@/lib/flux/links";
import { fluxObjects, readFlux } from "@/lib/flux/model";
import type { Cluster } from "@/lib/store/cluster";
import { type Kind, kindOf, KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refId, sameRef } from "@/lib/store/ref";
import { isEncrypted } from "./input";
import { renamesIn } from "./moves";
import { ancestorsOf, dependenciesBehind } from "./order";
import type { Build, Desired, Proposal } from "./proposal";

// What the change brings that no manifest shows.

export interface NotRendered {
  ref: Ref;
  reason: string;
}

function whyNotRendered(
  { builds }: Proposal,
  { ref, manifest, isNew, isChanged }: Desired,
): string | undefined {
  if (isEncrypted(manifest)) return "Its values are encrypted.";
  if (!isLayer(ref) || builds.has(refId(ref))) return undefined;
  if (ref.kind === "HelmRelease") return "Its chart is not rendered, and its values are not compared.";
  if (ref.kind !== "Kustomization") return "Its templates are not rendered.";
  if (isNew) return "It is new, and no manifests were given for it.";
  return isChanged
    ? "Its spec changes, and no manifests were given for it. It is taken to apply what it does today."
    : undefined;
}

/** The old path, of a Kustomization that gets a new one and prunes. */
function pathLeftBy(live: KubeObject | undefined, next: KubeObject | undefined): string | undefined {
  const [before, after] = [live, next].map((layer) => textAt(layer, "spec", "path") ?? "./");
  return live && next && prunes(live) && before !== after && !after?.includes("${") ? before : undefined;
}

function oldPathsIn({ appliers, builds }: Proposal): NotRendered[] {
  return [...appliers.values()].flat().flatMap(({ desired: { ref, live, manifest } }) => {
    const isOpen = ref.kind === "Kustomization" && !builds.get(refId(ref))?.droppedAtOldPath;
    const path = isOpen && pathLeftBy(live, manifest);
    const reason = `It may build its old path, ${path}, once more. If that still exists, it prunes what has left it. --checkout checks that.`;
    return path ? { ref, reason } : [];
  });
}

function ofBuild({ ref, next, isPlain, unnamed }: Build): NotRendered[] {
  const hasVariables = valueAt(next, "spec", "postBuild") !== undefined;
  const reasons = [
    isPlain &&
      `The manifests are not from flux build, so any spec.patches and spec.images are missing${hasVariables ? ", and variables are not substituted" : ""}.`,
    !isPlain &&
      listAt(next, "spec", "postBuild", "substituteFrom").length > 0 &&
      "With --checkout or flux build --dry-run, no variable of spec.postBuild.substituteFrom is read from the cluster.",
  ];
  return [
    ...reasons.flatMap((reason) => (reason ? { ref, reason } : [])),
    ...unnamed.map((one) => ({
      ref: one,
      reason:
        "Its name or namespace awaits a variable, so it is not checked. What it may stand for is taken to stay.",
    })),
  ];
}

export function notRenderedIn(proposal: Proposal): NotRendered[] {
  const own = [...proposal.builds.values()].flatMap((build) => [
    ...ofBuild(build),
    ...build.objects.flatMap((desired) => {
      const reason = whyNotRendered(proposal, desired);
      return reason ? { ref: desired.ref, reason } : [];
    }),
  ]);
  return [...own, ...oldPathsIn(proposal)];
}

const MAKES_CRDS =
  /\.(?:pkg|apiextensions)\.crossplane\.io$|^Subscription\.operators\.coreos\.com$|^ConstraintTemplate\.|\.kro\.run$|\.operator\.cluster\.x-k8s\.io$/;

/** What may install kinds or make Namespaces unseen: a layer that was not rendered, or an operator's package. */
export function opaqueIn(cluster: Cluster, proposal: Proposal, told: readonly NotRendered[]): Ref[] {
  const renamed = renamesIn(cluster, proposal).map(({ to }) => to);
  const touched = [...proposal.appliers.values()]
    .flat()
    .map(({ desired }) => desired)
    .filter(({ isNew, isChanged }) => isNew || isChanged);
  const releases = fluxObjects(cluster, [KINDS.HelmRelease]);
  return [
    ...touched.flatMap(({ ref, manifest }) => {
      if (isLayer(ref))
        return proposal.builds.has(refId(ref)) || renamed.some((one) => sameRef(one, ref)) ? [] : ref;
      if (MAKES_CRDS.test(kindOf(manifest).id)) return ref;
      return releases.filter(({ source }) => source && sameRef(source, ref)).map((release) => release.ref);
    }),
    ...[...proposal.builds.values()].flatMap(({ ref, unnamed }) => (unnamed.length > 0 ? ref : [])),
    ...told
      .map(({ ref }) => ref)
      .filter((ref) => ref.kind === "Kustomization" && !proposal.builds.has(refId(ref))),
  ];
}

function isNamedAfter(cluster: Cluster, provider: KubeObject, { group }: Kind): boolean {
  const name = `${provider.metadata.name} ${textAt(provider, "spec", "chart", "spec", "chart") ?? ""}`;
  const ownsGroup = cluster.list(KINDS.CustomResourceDefinition).some((crd) => {
    const parent = textAt(crd, "spec", "group") === group ? parentOf(crd) : undefined;
    return parent !== undefined && sameRef(parent, readFlux(provider).ref);
  });
  return (
    ownsGroup ||
    group
      .split(".")
      .slice(0, -1)
      .some((word) => word.length > 3 && name.includes(word))
  );
}

/** One of the `opaque` that a layer waits for or, for a kind, that is named after its group. */
export function likelyProvider(
  cluster: Cluster,
  opaque: readonly Ref[],
  layer: Ref,
  kind?: Kind,
): Ref | undefined {
  const find = (ref: Ref): KubeObject | undefined => cluster.find(ref);
  const awaited = new Set(
    [layer, ...ancestorsOf(find, layer)].flatMap((one) => [...dependenciesBehind(find, one)]),
  );
  return opaque.find((ref) => {
    const object = find(ref);
    if (!isLayer(ref)) return kind !== undefined;
    return (
      [ref, ...ancestorsOf(find, ref)].some((one) => awaited.has(refId(one))) ||
      (kind !== undefined && object !== undefined && isNamedAfter(cluster, object, kind))
    );
  });
}
