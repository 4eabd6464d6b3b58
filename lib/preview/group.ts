import { groupBy } from "@/lib/base/collections";
import { BadInput } from "@/lib/base/errors";
import { isFlux } from "@/lib/flux/kinds";
import { owningKustomization, parentOf } from "@/lib/flux/links";
import { type TextFile, Unreadable } from "@/lib/input/file";
import type { Cluster } from "@/lib/store/cluster";
import { KINDS, knownKindOf } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { named, refId, refOf, refTo, sameRef } from "@/lib/store/ref";
import type { Submitted } from "@/lib/tenants/admit/request";
import { readRendered } from "./input";

export interface Rendered {
  manifests?: readonly TextFile[];
  for?: Ref;
  builds?: readonly (
    { for: Ref; manifests: string; atOldPath?: string | null } | { for: Ref; error: string }
  )[];
}

/** All that one Kustomization will apply, or why that could not be built. */
export interface Group {
  ref: Ref;
  manifests: Submitted[];
  error?: string;
  /** What today's path holds after the change. Null if that does not build. */
  atOldPath?: Submitted[] | null;
  /** The caller named it, and no label. */
  isNamed?: boolean;
}

export interface Grouped {
  groups: Group[];
  /** Flux objects that exist, and that no layer applies. */
  byHand: KubeObject[];
}

function kustomizationNamed(ref: Ref): Ref {
  if (knownKindOf(ref) !== KINDS.Kustomization || !ref.namespace)
    throw new BadInput(`${refId(ref)} is not a Kustomization. Write Kustomization/namespace/name.`);
  return refTo(KINDS.Kustomization, ref.namespace, ref.name);
}

function byLabels(manifests: readonly Submitted[]): Group[] {
  const owned = manifests.flatMap((manifest) => {
    const ref = owningKustomization(manifest.object);
    return ref ? { ref, manifest } : [];
  });
  return [...groupBy(owned, ({ ref }) => refId(ref)).values()].map((same) => ({
    ref: same[0].ref,
    manifests: same.map(({ manifest }) => manifest),
  }));
}

function isAppliedByHand(cluster: Cluster, object: KubeObject): boolean {
  const live = isFlux(object) ? cluster.find(refOf(object)) : undefined;
  return live !== undefined && !parentOf(live) && !live.metadata.ownerReferences;
}

function groupManifests(cluster: Cluster, manifests: Submitted[], target: Ref | undefined): Grouped {
  const labelled = byLabels(manifests);
  const loose = manifests.filter(({ object }) => !owningKustomization(object));
  if (target) {
    // Flux overwrites stray owner labels. But `flux build --recursive` prints the children's objects too.
    const isRecursive = loose.length === 0 && labelled.some(({ ref }) => sameRef(ref, target));
    const groups = isRecursive ? labelled : [{ ref: target, manifests }];
    return { groups: groups.map((group) => ({ ...group, isNamed: sameRef(group.ref, target) })), byHand: [] };
  }
  const stray = loose.find(({ object }) => !isAppliedByHand(cluster, object));
  if (stray) {
    const reason = `${named(refOf(stray.object))} has no owner labels. Give the output of flux build, or name the Kustomization that applies these manifests (--for Kustomization/namespace/name).`;
    throw new Unreadable(stray.file, stray.line, reason);
  }
  return { groups: labelled, byHand: loose.map(({ object }) => object) };
}

/** Sorts the input by the Kustomization that applies it. */
export function groupRendered(cluster: Cluster, { manifests, for: target, builds }: Rendered): Grouped {
  const given = (manifests ?? []).flatMap(readRendered);
  // A build that failed in a pipe prints nothing, which must not read as "apply nothing".
  if (given.length === 0 && (!builds || target)) throw new BadInput("There is no manifest in the input.");
  const { groups, byHand } = groupManifests(
    cluster,
    given,
    target && kustomizationNamed(cluster.resolve(target)),
  );
  for (const build of builds ?? []) {
    const ref = kustomizationNamed(cluster.resolve(build.for));
    if (groups.some((group) => sameRef(group.ref, ref))) throw new BadInput(`${named(ref)} is given twice.`);
    const read = (text: string): Submitted[] => readRendered({ name: `The build of ${named(ref)}`, text });
    groups.push(
      "error" in build
        ? { ref, manifests: [], error: build.error }
        : {
            ref,
            manifests: read(build.manifests),
            atOldPath: typeof build.atOldPath === "string" ? read(build.atOldPath) : build.atOldPath,
          },
    );
  }
  return { groups, byHand };
}
