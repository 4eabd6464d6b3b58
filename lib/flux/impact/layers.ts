import { groupBy } from "@/lib/base/collections";
import { flagAt, listAt, textAt, valueAt } from "@/lib/base/fields";
import { impersonatedAccount } from "@/lib/flux/controllers";
import { inventoryOf } from "@/lib/flux/inventory";
import { generatedChartOf, owningRelease, parentOf } from "@/lib/flux/links";
import { isRemote } from "@/lib/flux/progress";
import type { Known } from "@/lib/flux/versions";
import { derived } from "@/lib/store/derived";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refId, refName, refOf, refTo, sameRef } from "@/lib/store/ref";
import { hasInventory, helmGuardOf, orphaningSettingOf, PRUNE_GUARD, pruneGuardOf, prunerOf } from "./guards";
import type { Survey } from "./survey";
import { type DeletionVerdict, type Fate, type Mechanism, type Removal, titleOf, verdictOn } from "./verdict";
import { mapInSteps, resumably, type Steps } from "@/lib/store/steps";

const mechanismOf = (layer: KubeObject): Mechanism => (layer.kind === "HelmRelease" ? "uninstall" : "prune");

export function accountOf({ cluster }: Survey, layer: KubeObject): Ref | undefined {
  const name = isRemote(layer) ? undefined : impersonatedAccount(cluster, layer);
  return name === undefined ? undefined : refTo(KINDS.ServiceAccount, layer.metadata.namespace, name);
}

const FATES: Record<Known, Fate> = { yes: "kept", no: "deleted", unknown: "unknown" };

function judgePruned({ cluster }: Survey, layer: Ref, object: KubeObject): DeletionVerdict {
  const owner = prunerOf(object, layer);
  if (!owner) return verdictOn(object, "kept", "prune", `It no longer has the labels of ${titleOf(layer)}.`);
  if (!sameRef(owner, layer)) return verdictOn(object, "kept", "prune", `It has moved to ${titleOf(owner)}.`);
  const guard = pruneGuardOf(cluster, object);
  if (guard?.protects === "yes") return verdictOn(object, "kept", "prune", `Guarded by ${guard.marker}.`);
  const ignored =
    layer.kind === "ResourceSet" && object.metadata.annotations?.[PRUNE_GUARD]
      ? " Flux Operator ignores kustomize-controller's guard."
      : "";
  const pruned = `${guard?.protects === "unknown" ? "May be pruned" : "Pruned"} by ${titleOf(layer)}`;
  return verdictOn(
    object,
    FATES[guard?.protects ?? "no"],
    "prune",
    `${pruned}${guard ? `. Its ${guard.doubt}` : ""}.${ignored}`,
  );
}

function judgeByHelm(
  { cluster }: Survey,
  release: KubeObject,
  object: KubeObject,
  removal: Removal,
): DeletionVerdict {
  const guard = helmGuardOf(object, removal === "drop" ? "upgrade" : "uninstall");
  if (guard?.protects === "yes")
    return verdictOn(object, "kept", "uninstall", `Helm leaves it: ${guard.marker}.`);
  const deed = removal === "drop" ? "Removed by the next upgrade of" : "Uninstalled with";
  const removed = `${guard?.protects === "unknown" ? `May be ${deed.toLowerCase()}` : deed} ${titleOf(refOf(release))}`;
  const ignored = pruneGuardOf(cluster, object) ? " Helm ignores its Flux guard." : "";
  return {
    ...verdictOn(
      object,
      FATES[guard?.protects ?? "no"],
      "uninstall",
      `${removed}${guard ? `. Its ${guard.doubt}` : ""}.${ignored}`,
    ),
    orphansDependents:
      removal === "delete" && textAt(release, "spec", "uninstall", "deletionPropagation") === "orphan",
  };
}

function judgeObject(
  survey: Survey,
  layer: KubeObject,
  object: KubeObject,
  removal: Removal,
): DeletionVerdict {
  return layer.kind === "HelmRelease"
    ? judgeByHelm(survey, layer, object, removal)
    : judgePruned(survey, refOf(layer), object);
}

/** What happens to one inventory entry when its layer does delete. Nothing, if it is gone already. */
export function judgeEntry(survey: Survey, layer: KubeObject, ref: Ref, removal: Removal): DeletionVerdict[] {
  const by = mechanismOf(layer);
  const unknown = (reason: string): DeletionVerdict[] => [{ ref, fate: "unknown", by, reason }];
  const { object, problem } = survey.find(ref);
  if (object) return [judgeObject(survey, layer, object, removal)];
  if (problem) return unknown(`Deleted unless it carries a guard, and ${problem}.`);
  return survey.onDemand
    ? []
    : unknown("In the inventory, but not in the data. Deleted if it exists unguarded.");
}

const byLayer = derived((survey: Survey) =>
  groupBy(survey.everythingIn(undefined), (object) => {
    // Controllers copy labels to what they make. Those objects follow their owner, not the layer.
    const layer = object.metadata.ownerReferences ? undefined : (owningRelease(object) ?? parentOf(object));
    return layer && object.kind !== "HelmChart" && object.kind !== "Endpoints" ? refId(layer) : undefined;
  }),
);

/** Releases before Flux 2.8 keep no inventory, and a file of manifests has no status at all. */
function judgeByLabels(survey: Survey, layer: KubeObject): DeletionVerdict[] {
  const by = mechanismOf(layer);
  const hasRun = valueAt(layer, "status") !== undefined;
  return (byLayer(survey).get(refId(refOf(layer))) ?? []).map((object) => {
    const verdict = judgeObject(survey, layer, object, "delete");
    const { labels, annotations } = object.metadata;
    const isHelms =
      annotations?.["meta.helm.sh/release-name"] !== undefined ||
      labels?.["app.kubernetes.io/managed-by"] === "Helm";
    if (verdict.fate === "kept" || (by === "uninstall" && isHelms)) return verdict;
    if (by === "prune" && hasRun) {
      return { ...verdict, fate: "kept", reason: `${titleOf(refOf(layer))} has no inventory to prune from.` };
    }
    const reason = `It has the labels of ${titleOf(refOf(layer))}, but there is no inventory to confirm them.`;
    return { ...verdict, fate: "unknown", reason };
  });
}

function wasNeverInstalled(release: KubeObject): boolean {
  const signs = ["storageNamespace", "lastReleaseRevision", "lastAppliedRevision", "inventory"];
  const conditions = listAt(release, "status", "conditions");
  return (
    valueAt(release, "status") !== undefined &&
    signs.every((sign) => valueAt(release, "status", sign) === undefined) &&
    listAt(release, "status", "history").length === 0 &&
    !conditions.some(
      (condition) => textAt(condition, "status") === "True" && textAt(condition, "type") === "Ready",
    )
  );
}

/** Why a deleted layer deletes nothing. In the order in which the controllers check. */
export function whyNothingIsDeleted(survey: Survey, layer: KubeObject): string | undefined {
  const title = titleOf(refOf(layer));
  const setting = orphaningSettingOf(layer);
  if (setting) return `${title} has ${setting}, so it leaves its objects behind.`;
  if (layer.kind === "HelmRelease" && wasNeverInstalled(layer)) return `${title} was never installed.`;
  const account = accountOf(survey, layer);
  const { object, problem } = account ? survey.find(account) : {};
  if (!account || object || problem) return undefined;
  return `${title} acts as ServiceAccount ${refName(account)}, which does not exist, so it deletes nothing.`;
}

/** Its finalizer removes the generated chart even when it skips the uninstall. */
export function chartOf(survey: Survey, release: KubeObject): DeletionVerdict[] {
  const [namespace, name] = textAt(release, "status", "helmChart")?.split("/") ?? [];
  const ref = name ? refTo(KINDS.HelmChart, namespace, name) : generatedChartOf(release);
  const chart = ref && survey.find(ref).object;
  if (!chart) return [];
  const title = titleOf(refOf(release));
  return flagAt(release, "spec", "suspend")
    ? [verdictOn(chart, "kept", "uninstall", `${title} is suspended, so it leaves its chart behind.`)]
    : [verdictOn(chart, "deleted", "uninstall", `Generated for ${title}, and removed with it.`)];
}

/** What a layer's finalizer does to the objects that it applied. */
export function* contentsOf(survey: Survey, layer: KubeObject): Steps<DeletionVerdict[]> {
  if (isRemote(layer)) return [];
  const spared = whyNothingIsDeleted(survey, layer);
  if (spared && hasInventory(layer)) {
    return inventoryOf(layer).map((ref) => ({ ref, fate: "kept", by: mechanismOf(layer), reason: spared }));
  }
  const verdicts = hasInventory(layer)
    ? (yield* mapInSteps(inventoryOf(layer), (ref) => judgeEntry(survey, layer, ref, "delete"))).flat()
    : yield* resumably(() => judgeByLabels(survey, layer));
  return spared ? verdicts.map((verdict) => ({ ...verdict, fate: "kept", reason: spared })) : verdicts;
}
