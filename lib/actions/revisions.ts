import { listAt, numberAt } from "@/lib/base/fields";
import { count, listInWords } from "@/lib/base/words";
import { isLayer } from "@/lib/flux/kinds";
import type { FluxObject } from "@/lib/flux/model";
import { sameRevision, shortRevision } from "@/lib/flux/revision";
import { named, refName, sameRef } from "@/lib/store/ref";
import type { RevisionChange } from "./progress";

export interface BeforeAndAfter {
  before: FluxObject;
  after: FluxObject;
  asParent?: boolean;
}

export function changeOf({ before, after }: BeforeAndAfter): RevisionChange {
  const moved = after.revision !== undefined && !sameRevision(before.revision, after.revision);
  return { ref: after.ref, from: before.revision, to: after.revision, moved };
}

/** Helm's history is not always newest first. */
function releaseNumberOf({ object }: FluxObject): number {
  return listAt(object, "status", "history").reduce<number>(
    (newest, entry) => Math.max(newest, numberAt(entry, "version") ?? 0),
    0,
  );
}

/** The parent can deliver a new spec to an object whose own source had nothing new. */
function gotNewSpec({ before, after }: BeforeAndAfter): boolean {
  const resumes = Number(before.suspended && !after.suspended);
  return (after.object.metadata.generation ?? 0) > (before.object.metadata.generation ?? 0) + resumes;
}

function goalInWords(goal: BeforeAndAfter, all: readonly BeforeAndAfter[]): string {
  const { ref, from, to, moved } = changeOf(goal);
  const name = refName(ref);
  if (to === undefined) return `${name} has no revision yet.`;
  const revision = shortRevision(to);
  if (moved) {
    const start = from === undefined ? "" : `from ${shortRevision(from)} `;
    return `The revision moved: ${name} went ${start}to ${revision}.`;
  }
  const release = releaseNumberOf(goal.after);
  const released = release > releaseNumberOf(goal.before) ? `, now as Helm release ${release}` : "";
  const parent = all
    .filter(({ asParent }) => asParent)
    .map(changeOf)
    .find((change) => change.moved);
  if (parent?.to) {
    const spec = gotNewSpec(goal) ? "got a new spec" : "kept its spec";
    return `The revision moved on the parent: ${refName(parent.ref)} went to ${shortRevision(parent.to)}. ${name} ${spec}, and is at ${revision} as before${released}.`;
  }
  if (gotNewSpec(goal))
    return `${name} got a new spec. Its revision did not move: it is at ${revision} as before${released}.`;
  const source = goal.after.chart ?? goal.after.source;
  const fetched = all.map(changeOf).find((other) => other.moved && source && sameRef(other.ref, source));
  const although =
    fetched?.to && !sameRevision(fetched.to, to)
      ? `, although ${named(fetched.ref)} fetched ${shortRevision(fetched.to)}`
      : "";
  return `The revision did not move: ${name} is still at ${revision}${released || although}.`;
}

/** What the plan was made for: its layers, or without any its sources. A parent is only passed through. */
function goalsAmong(objects: readonly BeforeAndAfter[]): BeforeAndAfter[] {
  const own = objects.filter(({ asParent }) => !asParent);
  const layers = own.filter(({ after }) => isLayer(after.ref));
  return layers.length > 0 ? layers : own;
}

/** A reconcile on old input also succeeds, so this is what tells whether a change has landed. */
export function revisionsInWords(objects: readonly BeforeAndAfter[]): string {
  const goals = goalsAmong(objects);
  const [only] = goals;
  if (only && goals.length === 1) return goalInWords(only, objects);
  const moves = goals
    .map(changeOf)
    .flatMap(({ ref, to = "", moved }) => (moved ? `${refName(ref)} to ${shortRevision(to)}` : []));
  const noun = only && isLayer(only.after.ref) ? "layer" : "object";
  if (moves.length === 0) return `The revision did not move on any ${noun}.`;
  return `The revision moved on ${moves.length} of ${count(goals.length, noun)}: ${listInWords(moves)}.`;
}

export function hasLanded(objects: readonly BeforeAndAfter[]): boolean {
  return goalsAmong(objects).some((goal) => changeOf(goal).moved || gotNewSpec(goal));
}
