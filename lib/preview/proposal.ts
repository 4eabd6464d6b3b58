import { groupBy } from "@/lib/base/collections";
import { Forbidden, NotFound } from "@/lib/base/errors";
import { fieldsAt, isEqual, valueAt } from "@/lib/base/fields";
import { listInWords } from "@/lib/base/words";
import { kustomizeSkipMarkerOf } from "@/lib/flux/generated";
import type { Survey } from "@/lib/flux/impact/survey";
import { inventoryHas, inventoryIdOf, inventoryOf, layersByEntry } from "@/lib/flux/inventory";
import { isFlux } from "@/lib/flux/kinds";
import { isRemote } from "@/lib/flux/progress";
import { Unreadable } from "@/lib/input/file";
import { managersOf } from "@/lib/kube/field-managers";
import type { Cluster } from "@/lib/store/cluster";
import { isKind, KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { named, refId, refName, refOf } from "@/lib/store/ref";
import { differs } from "./difference";
import type { Group, Grouped } from "./group";
import { isBuiltByFlux, type IsNamespaced, placed, refuseUnbuilt, scopesIn } from "./placement";
import { awaitsVariable, mayBecome } from "./variables";

/** One object that a Kustomization will apply. */
export interface Desired {
  /** As inventories write it. */
  id: string;
  ref: Ref;
  /** Whole, apart from a Secret's values. It must reach no reply. */
  manifest: KubeObject;
  live?: KubeObject;
  isNew: boolean;
  /** As far as can be seen. */
  isChanged: boolean;
  /** The marker that keeps the controller from applying it. */
  skippedFor?: string;
  lacksNamespace?: boolean;
}

export interface Build {
  ref: Ref;
  /** The Kustomization today. */
  live?: KubeObject;
  /** The Kustomization after the change. Absent if it neither exists nor is added. */
  next?: KubeObject;
  objects: Desired[];
  /** In its inventory, and no longer among its manifests. */
  dropped: Ref[];
  /** Still among its manifests, but not at today's path. Absent if that path was not built. */
  droppedAtOldPath?: Ref[];
  /** Manifests whose name or namespace awaits a variable. */
  unnamed: Ref[];
  /** It comes from `kustomize build`, so the Kustomization's own patches are missing. */
  isPlain: boolean;
  error?: string;
}

/** What each Kustomization will apply. Those without a build are unchanged. */
export interface Proposal {
  builds: ReadonlyMap<string, Build>;
  /** By `Desired.id`, for this cluster only. */
  appliers: ReadonlyMap<string, readonly { build: Build; desired: Desired }[]>;
  byHand: Desired[];
}

export const isLocal = ({ next }: Build): boolean => !next || !isRemote(next);

/** Server-side apply leaves a suspension that `flux suspend` made, and takes over what kubectl wrote. */
function withSuspension(manifest: KubeObject, live: KubeObject | undefined): KubeObject {
  const suspend = valueAt(live, "spec", "suspend");
  if (!live || !isFlux(live) || suspend !== true || valueAt(manifest, "spec", "suspend") !== undefined)
    return manifest;
  const managers = managersOf(live, "spec", "suspend");
  const isLifted =
    managers.length > 0 && managers.every((name) => /^(?:kustomize-controller|kubectl)/.test(name));
  return { ...manifest, spec: { ...fieldsAt(manifest, "spec"), suspend: !isLifted } };
}

/** `IfNotPresent` counts on the manifest alone, and the other markers on either. */
function skipMarkerFor(
  manifest: KubeObject,
  live: KubeObject | undefined,
  isNew: boolean,
): string | undefined {
  const isOnce = (marker: string | undefined): boolean => /ifnotpresent$/i.test(marker ?? "");
  const [given, standing] = [kustomizeSkipMarkerOf(manifest), live && kustomizeSkipMarkerOf(live)];
  return (isOnce(given) && isNew ? undefined : given) ?? (isOnce(standing) ? undefined : standing);
}

function desiredOf(
  survey: Survey,
  given: KubeObject,
  { live: layer, next }: Pick<Build, "live" | "next">,
): Desired {
  const { cluster } = survey;
  const ref = refOf(given);
  const id = inventoryIdOf(ref);
  const isApplied = layer !== undefined && inventoryHas(layer, ref);
  if (next && isRemote(next)) return { id, ref, manifest: given, isNew: !isApplied, isChanged: false };
  const live = isApplied ? cluster.find(ref) : survey.find(ref).object;
  const isNew = !live && layersByEntry.at(cluster, id).length === 0;
  const manifest = withSuspension(given, live);
  const isChanged = live !== undefined && differs(manifest, live, (value) => awaitsVariable(next, value));
  return { id, ref, manifest, live, isNew, isChanged, skippedFor: skipMarkerFor(manifest, live, isNew) };
}

function requireLayer(cluster: Cluster, { ref, isNamed }: Group): void {
  const presence = cluster.presenceOf(ref);
  if (presence === "hidden") throw new Forbidden(`You may not list ${named(ref)}.`);
  if (presence === "unknown")
    throw new NotFound(`${named(ref)} cannot be seen: Kustomizations were not read.`);
  if (!isNamed) return;
  const all = cluster.list(KINDS.Kustomization).map(refOf);
  const near = [
    ...all.filter(({ name }) => name === ref.name),
    ...all.filter(({ namespace }) => namespace === ref.namespace),
  ];
  const hint =
    near.length > 0 ? ` Did you mean ${listInWords(near.map(refName), 5).replace(" and ", " or ")}?` : "";
  throw new NotFound(`There is no ${named(ref)}, and these manifests do not add it.${hint}`);
}

function buildOf(
  survey: Survey,
  group: Group,
  next: KubeObject | undefined,
  isNamespaced: IsNamespaced,
): Build {
  const { ref, manifests, error, atOldPath } = group;
  const live = survey.cluster.find(ref);
  if (!next) requireLayer(survey.cluster, group);
  const isPlain = manifests.some(({ object }) => !isBuiltByFlux(object, ref));
  if (isPlain) refuseUnbuilt(ref, next);
  const inventory = live ? inventoryOf(live) : [];
  const objects = new Map<string, Desired>();
  const unnamed: Ref[] = [];
  const retained = new Set<string>();
  const seen = new Map<string, KubeObject>();

  for (const { object, file, line } of manifests) {
    const manifest = placed(object, ref, next, isNamespaced);
    const written = refOf(manifest);
    const lacksNamespace = !written.namespace && isNamespaced(manifest) === true;
    const isOpen = awaitsVariable(next, [written.name, lacksNamespace ? "" : written.namespace]);
    const fitting = isOpen || lacksNamespace ? inventory.filter((one) => mayBecome(next, written, one)) : [];
    for (const one of fitting) retained.add(inventoryIdOf(one));
    if (isOpen && !fitting.some((one) => refId(one) === refId(written))) {
      unnamed.push(written);
      continue;
    }
    const desired = { ...desiredOf(survey, manifest, { live, next }), lacksNamespace };
    const earlier = seen.get(desired.id);
    if (earlier && !isEqual(earlier, manifest))
      throw new Unreadable(
        file,
        line,
        `${named(written)} is given twice for ${named(ref)}, and the two differ.`,
      );
    seen.set(desired.id, manifest);
    objects.set(desired.id, desired);
  }
  const isDropped = (id: string): boolean => error === undefined && !objects.has(id) && !retained.has(id);
  const dropped = inventory.filter((one) => isDropped(inventoryIdOf(one)));
  const first = live && atOldPath && buildOf(survey, { ref, manifests: atOldPath }, live, isNamespaced);
  const droppedAtOldPath =
    atOldPath === null ? [] : first?.dropped.filter((one) => objects.has(inventoryIdOf(one)));
  return {
    ref,
    live,
    next,
    objects: [...objects.values()],
    dropped,
    droppedAtOldPath,
    unnamed,
    isPlain,
    error,
  };
}

export function proposalOf(survey: Survey, { groups, byHand }: Grouped): Proposal {
  const { cluster } = survey;
  const isNamespaced = scopesIn(
    survey,
    groups.flatMap(({ manifests }) => manifests.map(({ object }) => object)),
  );
  const edited = byHand.map((object) => desiredOf(survey, object, {}));
  const children = groups.flatMap(({ ref, manifests }) =>
    manifests
      .filter(({ object }) => isKind(object, KINDS.Kustomization))
      .map(({ object }) => desiredOf(survey, placed(object, ref, cluster.find(ref), isNamespaced), {})),
  );
  const specs = new Map(
    [...edited, ...children].flatMap(({ ref, manifest, skippedFor }) =>
      skippedFor ? [] : [[refId(ref), manifest]],
    ),
  );
  const builds = groups.map((group) =>
    buildOf(survey, group, specs.get(refId(group.ref)) ?? cluster.find(group.ref), isNamespaced),
  );
  return proposalWith(builds, edited);
}

export function proposalWith(builds: readonly Build[], byHand: Desired[]): Proposal {
  const applied = builds
    .filter(isLocal)
    .flatMap((build) => build.objects.map((desired) => ({ build, desired })));
  return {
    builds: new Map(builds.map((build) => [refId(build.ref), build])),
    appliers: groupBy(applied, ({ desired }) => desired.id),
    byHand,
  };
}

/** The manifest that an object has after the change, or else the live object. */
export function nextOf(cluster: Cluster, { appliers }: Proposal, ref: Ref): KubeObject | undefined {
  const desired = appliers.get(inventoryIdOf(ref))?.[0]?.desired;
  return desired && !desired.skippedFor ? desired.manifest : cluster.find(ref);
}

export const changesSomething = ({ objects, dropped, error }: Build): boolean =>
  error !== undefined || dropped.length > 0 || objects.some(({ isNew, isChanged }) => isNew || isChanged);
