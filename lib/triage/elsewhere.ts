// A layer in another cluster may wait for objects in this one. Here it has a stand-in, so that the same rules find its cause.
import { uniqueBy } from "@/lib/base/collections";
import { isEqual } from "@/lib/base/fields";
import { findFlux } from "@/lib/flux/model";
import { isUnwell } from "@/lib/kube/complaints";
import { reusing } from "@/lib/store/derived";
import type { Ref } from "@/lib/store/object";
import { refId, sameRef } from "@/lib/store/ref";
import { resumably, type Steps, stepwise } from "@/lib/store/steps";
import type { Finding } from "./finding";
import { followObject } from "./links/objects";
import { heldByService } from "./links/services";
import type { Scene } from "./scene";
import { held, type Signal } from "./signals";
import { triage, triageWith } from "./triage";
import { unreadyByOwner, unreadyWorkload } from "./workloads/unready";

export interface Waiter {
  /** As its owner labels name it on what it applied here. */
  layer: Ref;
  said: string;
  /** What it says is not ready. Empty when it gave up waiting and names nothing; absent when it is not waiting. */
  awaited?: Ref[];
}

const STAND_IN = "LayerOfAnotherCluster";
const isStandIn = ({ kind }: Ref): boolean => kind === STAND_IN;

function holdsOn(scene: Scene, { layer, said, awaited }: Waiter, index: number): Signal[] {
  const standIn = { kind: STAND_IN, name: String(index) };
  // This cluster's own layer of that name puts the same labels on its workloads.
  const isUnnamed = awaited?.length === 0 && !findFlux(scene.cluster, layer);
  const applied = isUnnamed ? unreadyByOwner(scene, refId(layer)) : [];
  const workloads = [
    ...applied,
    ...(awaited ?? []).flatMap((ref) => unreadyWorkload(scene, refId(ref)) ?? []),
  ];
  const others = (awaited ?? []).flatMap((ref) => scene.cluster.find(ref) ?? []).filter(isUnwell);
  return [
    ...uniqueBy([...(awaited ?? []), ...applied.map(({ ref }) => ref)], refId).map((by) =>
      held(standIn, by, said),
    ),
    ...workloads.flatMap(({ holds }) => holds),
    ...others.flatMap((object) => followObject(scene, object, true).signals),
    ...heldByService(scene, standIn, said),
  ];
}

const triageFor = triageWith((scene: Scene & { waiters: readonly Waiter[] }) =>
  scene.waiters.flatMap((waiter, index) => holdsOn(scene, waiter, index)),
);

// A hub asks the same again and again, and each time it should cost only what has changed here.
const reused = reusing<Waiter>(({ layer }) => refId(layer), isEqual);

/** The root causes in this cluster that hold up these layers, each with the indexes of those that it holds. */
export const causesFor = stepwise(function* (
  scene: Scene,
  waiters: readonly Waiter[],
): Steps<{ finding: Finding; holds: number[] }[]> {
  const waitedFor = { ...scene, waiters: reused(scene, waiters) };
  const findings = yield* resumably(() => triageFor(waitedFor));
  // One of this cluster's own findings may have merged with what the layer waits for. Links and plans need its id.
  const ids = new Set(findings.map(({ id }) => id));
  const merged = (yield* resumably(() => triage(scene))).filter(({ id }) => !ids.has(id));
  return findings.flatMap((finding) => {
    const holds = finding.blocked.filter(isStandIn).map(({ name }) => Number(name));
    if (holds.length === 0) return [];
    const blocked = finding.blocked.filter((ref) => !isStandIn(ref));
    const evidence = finding.evidence.filter(({ ref }) => !isStandIn(ref));
    const own = merged.find(
      ({ code, subject }) => code === finding.code && blocked.some((ref) => sameRef(ref, subject)),
    );
    return { finding: { ...finding, id: (own ?? finding).id, blocked, evidence }, holds };
  });
});
