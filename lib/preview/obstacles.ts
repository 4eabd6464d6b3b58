import { uniqueBy } from "@/lib/base/collections";
import { flagAt, valueAt } from "@/lib/base/fields";
import { clip } from "@/lib/base/words";
import { controllerOf, isFlagOn } from "@/lib/flux/controllers";
import { healthChecksOf } from "@/lib/flux/graph/declared";
import { needsOf } from "@/lib/flux/impact/aftermath";
import { isUnbound } from "@/lib/flux/impact/bindings";
import { accountOf } from "@/lib/flux/impact/layers";
import { Survey } from "@/lib/flux/impact/survey";
import { inventoryIdOf, inventoryOf } from "@/lib/flux/inventory";
import type { FluxObject } from "@/lib/flux/model";
import { isRemote } from "@/lib/flux/progress";
import { storedAs, targetNamespaceOf } from "@/lib/flux/release";
import { kindDefinedBy } from "@/lib/kube/related-kinds";
import { servingOf } from "@/lib/kube/served";
import { isSecret } from "@/lib/store/ingest";
import { isBuiltInGroup, isKind, type Kind, kindOf, KINDS, possibleCrdNames } from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import { redactText } from "@/lib/store/redact";
import { named, refName, refTo, shortId } from "@/lib/store/ref";
import { tenantNameOf } from "@/lib/tenants/tenant";
import type { CauseCode } from "@/lib/triage/catalogue";
import { cause, type Fault } from "@/lib/triage/signals";
import type { Outlook } from "./future";
import { isEncrypted } from "./input";
import type { Build } from "./proposal";
import { isMissing, willBeGenerated, type World } from "./world";

// What stops one pass of a layer, in the controller's own words, so that the rules of triage explain it.

export interface Obstacle extends Outlook {
  /** The kind or Namespace that it lacks, and that something else may bring. */
  lacks?: { kind: Kind } | { namespace: string };
  /** Set where Sluice knows more than the message would say. */
  fault?: Fault;
}

export function explained(code: CauseCode, layer: Ref, culprit: Ref, summary: string, fix: string): Obstacle {
  const fault = cause(code, {
    subject: layer,
    aspect: shortId(culprit),
    summary,
    evidence: [],
    fix: [{ text: fix }],
  });
  return { reason: "ReconciliationFailed", message: "", fault };
}

export const applyFailed = (ref: Ref, why: string): Obstacle => ({
  reason: "ReconciliationFailed",
  message: `${shortId(ref)} dry-run failed: ${why}`,
});

function sourceObstacles(world: World, { object, ref, source, chart }: FluxObject): Obstacle[] {
  if (!source) return [];
  // For `spec.chart` no status says so, and triage has a rule that needs none.
  if (
    source.namespace !== ref.namespace &&
    !chart &&
    isFlagOn(controllerOf(world.cluster, object), "no-cross-namespace-refs")
  )
    return [
      {
        reason: "AccessDenied",
        message: `can't access '${shortId(source)}', cross-namespace references have been blocked`,
      },
    ];
  return isMissing(world, source) && !willBeGenerated(world, source)
    ? [
        {
          reason: "ArtifactFailed",
          message: `${source.kind}.source.toolkit.fluxcd.io "${source.name}" not found`,
        },
      ]
    : [];
}

function inputObstacles(world: World, layer: FluxObject): Obstacle[] {
  return needsOf(world.survey, layer)
    .filter(
      (ref) =>
        /^(?:ConfigMap|Secret)$/.test(ref.kind) && isMissing(world, ref) && !willBeGenerated(world, ref),
    )
    .map((ref) => {
      const notFound = `${ref.kind.toLowerCase()}s "${ref.name}" not found`;
      return layer.ref.kind === "HelmRelease"
        ? {
            reason: "ValuesError",
            message: `could not resolve ${ref.kind} chart values reference '${refName(ref)}' with key 'values.yaml': ${notFound}`,
          }
        : {
            reason: "BuildFailed",
            message: `post build failed: substitute from '${ref.kind}/${ref.name}' error: ${notFound}`,
          };
    });
}

/** With a binding, impersonation works even if the account is gone. The tenant operator binds accounts by itself. */
function identityObstacles(world: World, { object }: FluxObject): Obstacle[] {
  const { cluster } = world;
  const account = accountOf(new Survey(cluster), object);
  if (!account?.namespace || account.name.includes("${") || !isUnbound(cluster, account)) return [];
  const binding = refTo(KINDS.RoleBinding, account.namespace, account.name);
  if (
    tenantNameOf(cluster, account.namespace) ||
    willBeGenerated(world, account) ||
    willBeGenerated(world, binding)
  )
    return [];
  const message = `User "system:serviceaccount:${account.namespace}:${account.name}" cannot patch resource "objects"`;
  return [{ reason: "ReconciliationFailed", message }];
}

const namespaceObstacle = (namespace: string): Obstacle => ({
  reason: "ReconciliationFailed",
  message: `namespaces "${namespace}" not found`,
  lacks: { namespace },
});

const isNamespaceMissing = (world: World, name: string): boolean =>
  isMissing(world, refTo(KINDS.Namespace, undefined, name));

function releaseObstacles(world: World, release: FluxObject): Obstacle[] {
  const creates = flagAt(release.object, "spec", "install", "createNamespace");
  const needed = [storedAs(release).namespace, creates ? undefined : targetNamespaceOf(release)];
  return [...new Set(needed.flatMap((name) => name ?? []))]
    .filter((name) => name !== release.ref.namespace && isNamespaceMissing(world, name))
    .map(namespaceObstacle);
}

function kindObstacle(world: World, layer: Ref, ref: Ref, isApplied: boolean): Obstacle[] {
  const type = { apiVersion: ref.apiVersion ?? "", kind: ref.kind };
  const kind = kindOf(type);
  const isGone = possibleCrdNames(kind).some((name) =>
    world.gone.has(inventoryIdOf(refTo(KINDS.CustomResourceDefinition, undefined, name))),
  );
  const { state, why } = servingOf(world.cluster, type, world.survey.onDemand?.served);
  const unmatched = {
    ...applyFailed(ref, `no matches for kind "${ref.kind}" in version "${type.apiVersion}"`),
    lacks: { kind },
  };
  if (isGone || state === "no-such-version") return [unmatched];
  // What is applied today is served, whatever a partial view says.
  if (isApplied || state === "served" || state === "unknown") return [];
  if (!isBuiltInGroup(kind.group)) return [unmatched];
  const summary = `${named(layer)} applies ${named(ref)}. ${why} One unknown kind fails the whole apply.`;
  return [explained("api-version-not-served", layer, ref, summary, "Correct its kind and apiVersion.")];
}

/** A Kustomization applies its own CRDs and Namespaces first, and waits for them. */
function contentObstacles(
  world: World,
  { object, ref: layer }: FluxObject,
  build: Build | undefined,
): Obstacle[] {
  const objects = build?.objects.filter(({ skippedFor }) => !skippedFor);
  const refs = objects?.map(({ ref }) => ref) ?? inventoryOf(object);
  const definitions = (objects ?? [])
    .map(({ manifest }) => manifest)
    .filter((one) => isKind(one, KINDS.CustomResourceDefinition));
  const ownKinds = new Set(definitions.map((crd) => kindDefinedBy(crd).id));
  const withOwn = { ...world, cluster: world.cluster.with({ put: definitions }) };
  const ownNamespaces = new Set(refs.flatMap(({ kind, name }) => (kind === "Namespace" ? name : [])));
  const today = build ? (build.live ? inventoryOf(build.live) : []) : refs;
  const typeOf = ({ apiVersion, kind }: Ref): string => `${apiVersion} ${kind}`;
  const [appliedTypes, usedNamespaces] = [
    new Set(today.map(typeOf)),
    new Set(today.map(({ namespace }) => namespace)),
  ];
  const isLacking = (name: string): boolean =>
    usedNamespaces.has(name)
      ? world.gone.has(inventoryIdOf(refTo(KINDS.Namespace, undefined, name)))
      : isNamespaceMissing(world, name);
  return [
    ...uniqueBy(refs, typeOf).flatMap((ref) => {
      const isOwn = ownKinds.has(kindOf({ apiVersion: ref.apiVersion ?? "", kind: ref.kind }).id);
      return kindObstacle(
        isOwn ? { ...withOwn, gone: new Set() } : world,
        layer,
        ref,
        appliedTypes.has(typeOf(ref)),
      );
    }),
    ...[...new Set(refs.flatMap(({ namespace }) => namespace ?? []))]
      .filter((name) => !ownNamespaces.has(name) && isLacking(name))
      .map(namespaceObstacle),
  ];
}

/** Kustomize quotes the manifest that it cannot read, which may be a Secret. */
const withoutManifests = (error: string): string =>
  clip(redactText(error.replace(/["'{\s[](?:data|stringData)\\?["']?\s*:[^]*/, " …")).trim(), 2000);

/** What is wrong with the manifests, wherever they are applied. */
export function buildObstacles({ ref: layer, next, objects, error }: Build): Obstacle[] {
  if (error !== undefined)
    return [{ reason: "BuildFailed", message: withoutManifests(error) || "The build failed." }];
  const applied = objects.filter(({ skippedFor }) => !skippedFor);
  const homeless = applied.find(({ lacksNamespace }) => lacksNamespace)?.ref;
  const sealed = applied.find(
    ({ manifest }) =>
      isSecret(manifest) &&
      isEncrypted(manifest) &&
      valueAt(next, "spec", "decryption") === undefined &&
      manifest.metadata.annotations?.[`${KINDS.Kustomization.group}/decrypt`]?.toLowerCase() !== "disabled",
  )?.ref;
  return [
    homeless &&
      explained(
        "namespace-not-set",
        layer,
        homeless,
        `${named(layer)} applies ${named(homeless)}, which names no namespace.`,
        "Set metadata.namespace on it, or spec.targetNamespace on the Kustomization.",
      ),
    sealed &&
      explained(
        "decryption-failed",
        layer,
        sealed,
        `${named(sealed)} is encrypted with SOPS, and ${named(layer)} has no spec.decryption.`,
        "Set spec.decryption, with provider: sops and the Secret that holds the key.",
      ),
  ].filter((obstacle) => obstacle !== undefined);
}

export const waitsFor = (dependency: Ref, state: string): Obstacle => ({
  reason: "DependencyNotReady",
  message: `dependency '${refName(dependency)}' ${state}`,
});

export const checkFails = (target: Ref, status: string): Obstacle => ({
  reason: "HealthCheckFailed",
  message: `health check failed: timeout waiting for: [${shortId(target)} status: '${status}']`,
});

/** What a layer refers to, and lacks. */
export function missingReferences(world: World, layer: FluxObject): Obstacle[] {
  return [
    ...sourceObstacles(world, layer),
    ...layer.dependsOn.filter((ref) => isMissing(world, ref)).map((ref) => waitsFor(ref, "not found")),
    ...inputObstacles(world, layer),
    ...identityObstacles(world, layer),
  ];
}

/** The kinds and Namespaces that a layer applies into, and lacks. */
export function missingGround(world: World, layer: FluxObject, build: Build | undefined): Obstacle[] {
  if (isRemote(layer.object)) return [];
  return layer.ref.kind === "HelmRelease"
    ? releaseObstacles(world, layer)
    : contentObstacles(world, layer, build);
}

export function deletedChecks({ gone }: World, { object }: FluxObject): Obstacle[] {
  const checks = isRemote(object) ? [] : healthChecksOf(object);
  return checks.filter((ref) => gone.has(inventoryIdOf(ref))).map((ref) => checkFails(ref, "NotFound"));
}
