import { textAt } from "@/lib/base/fields";
import { guardMarkersOf } from "@/lib/flux/impact/guards";
import type { DeletionVerdict } from "@/lib/flux/impact/verdict";
import { inventoryIdOf, inventoryOf, layersByEntry } from "@/lib/flux/inventory";
import { declaredSourceOf } from "@/lib/flux/links";
import { isRemote } from "@/lib/flux/progress";
import { isSuspended } from "@/lib/flux/settings";
import type { Cluster } from "@/lib/store/cluster";
import { isKind, KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { named, refId, sameRef } from "@/lib/store/ref";
import { ancestorsOf, waitsForCommit } from "./order";
import { nextOf, type Proposal } from "./proposal";

export interface Move {
  ref: Ref;
  from: Ref;
  to: Ref;
}

/** Where an object goes that its layer gives up. */
export interface Arrival {
  to: Ref;
  /** Its new manifest has a guard. */
  isGuarded: boolean;
  /** The marker for which the new Kustomization leaves it alone, labels and all. */
  skippedFor?: string;
}

function contentKeyOf(layer: KubeObject): string {
  const source = declaredSourceOf(layer);
  const path = (textAt(layer, "spec", "path") ?? "").split("/").filter((part) => part && part !== ".");
  const naming = ["targetNamespace", "namePrefix", "nameSuffix"].map(
    (field) => textAt(layer, "spec", field) ?? "",
  );
  return [source && refId(source), path.join("/"), ...naming].join(" ");
}

/** New Kustomizations without a build that read the very path of a dropped one, each with that one. */
export function renamesIn(cluster: Cluster, { builds }: Proposal): { old: KubeObject; to: Ref }[] {
  const all = [...builds.values()];
  const dropped = all.flatMap((build) =>
    build.dropped.flatMap((ref) => (ref.kind === "Kustomization" && cluster.find(ref)) || []),
  );
  return all
    .flatMap(({ objects }) => objects)
    .filter(
      ({ manifest, isNew, ref }) => isNew && isKind(manifest, KINDS.Kustomization) && !builds.has(refId(ref)),
    )
    .flatMap(({ manifest, ref }) => {
      const old = dropped.find((layer) => contentKeyOf(layer) === contentKeyOf(manifest));
      return old ? { old, to: ref } : [];
    });
}

export function arrivalsIn(
  cluster: Cluster,
  proposal: Proposal,
): (ref: Ref, from: Ref) => Arrival | undefined {
  const inherited = new Map(
    renamesIn(cluster, proposal).flatMap(({ old, to }) =>
      inventoryOf(old).map((ref): [string, Arrival] => [inventoryIdOf(ref), { to, isGuarded: false }]),
    ),
  );
  const dropped = new Set([...proposal.builds.values()].flatMap((build) => build.dropped.map(refId)));
  const find = (ref: Ref): KubeObject | undefined => cluster.find(ref);
  const staysAsItIs = (layer: Ref): boolean => {
    const object = layer.kind === "Kustomization" && !proposal.builds.has(refId(layer)) && find(layer);
    return (
      !!object &&
      !isRemote(object) &&
      ![layer, ...ancestorsOf(find, layer)].some((one) => dropped.has(refId(one)))
    );
  };
  return (ref, from) => {
    const id = inventoryIdOf(ref);
    const other = proposal.appliers.get(id)?.find(({ build }) => !sameRef(build.ref, from));
    if (other) {
      const { manifest, skippedFor } = other.desired;
      return { to: other.build.ref, isGuarded: guardMarkersOf(manifest).length > 0, skippedFor };
    }
    // A second owner that is not in the input goes on applying it.
    const keeper = layersByEntry
      .at(cluster, id)
      .find(({ layer }) => staysAsItIs(layer) && !sameRef(layer, from));
    return inherited.get(id) ?? (keeper && { to: keeper.layer, isGuarded: false });
  };
}

export const LATE_GUARD = "The guard in this change comes too late: Flux reads the live object.";

interface Contest extends Move, Arrival {
  /** The Kustomization whose prune starts the deletion: `from`, or the one that drops `from`. */
  pruner: Ref;
}

/** An object survives a move if its new Kustomization relabels it before the old one prunes it. */
export function judgeMove(
  cluster: Cluster,
  proposal: Proposal,
  stuck: ReadonlySet<string>,
  verdict: DeletionVerdict,
  { from, to, pruner, isGuarded, skippedFor }: Contest,
): DeletionVerdict {
  if (verdict.fate === "kept") return { ...verdict, reason: `Moves to ${named(to)}. ${verdict.reason}` };
  const today = (ref: Ref): KubeObject | undefined => cluster.find(ref);
  const next = (ref: Ref): KubeObject | undefined => nextOf(cluster, proposal, ref);
  const heir = next(to);
  const late = isGuarded && verdict.object ? ` ${LATE_GUARD}` : "";
  const lost = (reason: string): DeletionVerdict => ({
    ...verdict,
    reason: `${verdict.reason} ${reason}${late}`,
  });
  if (verdict.by === "uninstall") return lost(`Helm does so even after ${named(to)} has applied it.`);
  if (skippedFor) return lost(`${named(to)} skips it for ${skippedFor}, so it keeps its old labels.`);
  const applies = heir !== undefined && !isSuspended(heir) && !stuck.has(refId(to));
  const safe = (reason: string): DeletionVerdict => ({
    ...verdict,
    fate: "kept",
    reason: `Moves to ${named(to)}, ${reason}`,
  });
  if (sameRef(pruner, to)) return safe("which applies before it prunes.");
  if (waitsForCommit(today, next, pruner, to)) return safe(`for which ${named(pruner)} waits.`);
  if (!applies) return lost(`${named(to)} will not apply it, so nothing creates it again.`);
  // A suspended parent creates no heir until it also prunes.
  const isPaused = [today(pruner), next(pruner)].every((layer) => layer && isSuspended(layer));
  const makesHeir = !today(to) && ancestorsOf(next, to).some((one) => sameRef(one, pruner));
  if (isPaused && !makesHeir) return safe(`while ${named(pruner)} is suspended.`);
  if (waitsForCommit(today(to) ? today : next, next, to, pruner))
    return lost(`${named(to)} waits for that, and then creates it again.`);
  if (!today(to) && !sameRef(pruner, from))
    return lost(`${named(to)} is new, so expect it to come second and create the object again.`);
  const reason = `A race: ${named(from)} deletes it unless ${named(to)} applies it first.${late}`;
  return { ...verdict, fate: "unknown", reason };
}
