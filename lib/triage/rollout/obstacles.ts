// Which findings keep a revision from an object for good, and which are old or may pass.
import { closure } from "@/lib/base/closure";
import { isWithin } from "@/lib/base/time";
import { failureOf } from "@/lib/flux/failure";
import { parentOf } from "@/lib/flux/links";
import { findFlux } from "@/lib/flux/model";
import { nextTryOf } from "@/lib/flux/retry";
import type { Member } from "@/lib/flux/rollout/members";
import type { Ref } from "@/lib/store/object";
import { refId, sameRef } from "@/lib/store/ref";
import type { CauseCode } from "@/lib/triage/catalogue";
import { type Finding, isAlarm } from "@/lib/triage/finding";
import { ONLY_LATE } from "@/lib/triage/only-late";
import { A_MOMENT, PATIENCE } from "@/lib/triage/patience";
import { declaredCycles } from "@/lib/triage/rules/order/green-cycles";
import type { Scene } from "@/lib/triage/scene";
import { type Concern, findingsAbout } from "@/lib/triage/triage";

export interface Obstacle {
  /** Absent where only the object's own state says so. */
  finding?: Finding;
  /** Ids of the objects that may remove it once the revision reaches them. */
  curers: string[];
}

const codes = (...list: CauseCode[]): ReadonlySet<string> => new Set(list);

/** A retry may get past these with no change by anyone. */
const MAY_PASS = codes(
  "source-unreachable",
  "source-rate-limited",
  "source-not-ready",
  "artifact-unreachable",
  "api-unavailable",
  "aggregated-api-down",
  "cluster-unreachable",
  "reconcile-failed",
  "prune-failed",
  "dependency-wait",
  "health-check-failed",
  "helm-release-failed",
  "helm-release-locked",
  "helm-hook-failed",
  "helm-test-failed",
  "crash-loop",
  "unschedulable",
  "claim-pending",
  "workload-unready",
  "object-not-ready",
  "operator-down",
  "node-down",
  "dns-failing",
  "webhook-down",
  "webhook-unreachable",
  "admission-failed",
  "controller-down",
  "cause-hidden",
);

/** Triage lets these be while a rollout is within its deadline, which may be ten minutes. Someone must still act. */
const NO_POD_CAN_START = codes("image-pull", "pod-cannot-start", "pods-refused", "quota-exceeded");

/** These keep a layer from taking anything up, whatever its last pass said. */
const NOBODY_RECONCILES = codes(
  "controller-down",
  "controller-missing",
  "controller-unauthorized",
  "not-selected",
);

/** From an object to the root of a finding. */
function pathTo(scene: Scene, from: Ref, finding: Finding): Ref[] {
  const next = (ref: Ref): Ref[] =>
    findingsAbout(scene, ref).flatMap((concern) => (concern.finding === finding && concern.heldBy) || []);
  return [...closure([from], next), finding.subject];
}

/** The status of a layer that has not tried the revision is about an earlier one, but for what it waits for. */
function isOfThisRevision({ stage, flux, source }: Member, { finding, heldBy }: Concern): boolean {
  const isRunningOld =
    stage === "pending" && flux && ["failed", "stalled", "progressing"].includes(flux.state);
  if (!isRunningOld || !flux.source || NOBODY_RECONCILES.has(finding.code)) return true;
  const before = [flux.source, flux.chart, ...flux.dependsOn];
  return (
    heldBy !== undefined && (refId(heldBy) === source || before.some((ref) => ref && sameRef(ref, heldBy)))
  );
}

function mayPass(scene: Scene, finding: Finding, path: readonly Ref[], deadline: number): boolean {
  const { cluster, now } = scene;
  const retriesInTime = path
    .flatMap((ref) => findFlux(cluster, ref) ?? [])
    .every((flux) => !failureOf(cluster, flux) || nextTryOf(flux, now) <= deadline);
  const isYoung = finding.since === undefined || isWithin(PATIENCE, Date.parse(finding.since), now);
  return retriesInTime && (ONLY_LATE.has(finding.code) || (MAY_PASS.has(finding.code) && isYoung));
}

/** While a first attempt runs, the Pods that it replaces still fail, and its own may stumble as they start. */
function isTooEarly({ now }: Scene, { since }: Finding, { stage, arrivedAt = 0 }: Member): boolean {
  const began = since === undefined ? now : Date.parse(since);
  return stage === "trying" && (began < arrivedAt || isWithin(A_MOMENT, began, now));
}

/** The controller sorts the readers of a source before it wakes them, and wakes none if they form a cycle. */
export function cycleOver(
  scene: Scene,
  { flux, stage, source }: Member,
  members: ReadonlyMap<string, Member>,
): Finding | undefined {
  if (stage !== "pending" || !source || flux?.ref.kind !== "Kustomization" || flux.state !== "ready")
    return undefined;
  if (members.get(source)?.stage !== "live") return undefined;
  const isBehind = (ref: Ref): boolean => {
    const one = members.get(refId(ref));
    return ref.kind === "Kustomization" && one?.source === source && one.stage === "pending";
  };
  const [first] = declaredCycles(scene.cluster).find((cycle) => cycle.every(isBehind)) ?? [];
  return (
    first && findingsAbout(scene, first).find(({ finding }) => finding.code === "dependency-cycle")?.finding
  );
}

export function obstaclesTo(
  scene: Scene,
  member: Member,
  members: ReadonlyMap<string, Member>,
  deadline: number,
): Obstacle[] {
  const { flux, ref, stage } = member;
  const concerns = findingsAbout(scene, ref);
  const inputsOf = (id: string): string[] =>
    [members.get(id)?.parent, members.get(id)?.source].flatMap((one) => one ?? []);
  const through = (ids: string[]): string[] => [...closure(ids, inputsOf)].filter((id) => id !== member.id);
  if (stage === "overtaken") return [{ curers: [] }];
  if (flux?.suspended) {
    const own = concerns.find(({ finding, role }) => role === "subject" && finding.code === "suspended");
    return [{ finding: own?.finding, curers: member.parent ? through([member.parent]) : [] }];
  }
  const cycle = cycleOver(scene, member, members);
  if (cycle && (flux?.ready?.changedAt ?? 0) + (flux?.interval ?? 0) > deadline)
    return [{ finding: cycle, curers: through([member.id, refId(cycle.subject)]) }];
  const found = concerns.flatMap((concern): Obstacle[] => {
    const { finding } = concern;
    const matters = isAlarm(finding) || NO_POD_CAN_START.has(finding.code);
    if (!matters || !isOfThisRevision(member, concern)) return [];
    const path = pathTo(scene, ref, finding);
    const onPath = path.flatMap((one) => members.get(refId(one)) ?? []);
    const isEarly = onPath.some((one) => isTooEarly(scene, finding, one));
    if (isEarly || mayPass(scene, finding, path, deadline)) return [];
    const root = scene.cluster.find(finding.subject);
    const owner = root && parentOf(root);
    return [{ finding, curers: through([...path, ...(owner ? [owner] : [])].map(refId)) }];
  });
  const hasStopped = stage === "failed" && flux?.state === "stalled";
  return found.length === 0 && hasStopped ? [{ curers: through([member.id]) }] : found;
}
