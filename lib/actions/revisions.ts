import { listAt, numberAt } from "@/lib/cluster/fields";
import { refName } from "@/lib/cluster/ref";
import { count, listInWords } from "@/lib/cluster/words";
import { isLayer, isSource } from "@/lib/flux/kinds";
import type { FluxObject } from "@/lib/flux/model";
import { sameRevision, shortRevision } from "@/lib/flux/revision";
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

function releaseNumberOf({ object }: FluxObject): number | undefined {
  return numberAt(listAt(object, "status", "history")[0], "version");
}

function goalInWords(goal: BeforeAndAfter, others: readonly RevisionChange[]): string {
  const { ref, from, to, moved } = changeOf(goal);
  const name = refName(ref);
  if (to === undefined) return `${name} has no revision yet.`;
  if (moved) {
    const start = from === undefined ? "" : `from ${shortRevision(from)} `;
    return `The revision moved: ${name} went ${start}to ${shortRevision(to)}.`;
  }
  const unmoved = `The revision did not move: ${name} is still at ${shortRevision(to)}`;
  const release = releaseNumberOf(goal.after);
  if (release !== undefined && release !== releaseNumberOf(goal.before)) {
    return `${unmoved}, now as Helm release ${release}.`;
  }
  const fetched = others.findLast((other) => other.moved && isSource(other.ref));
  return fetched?.to
    ? `${unmoved}, although ${fetched.ref.kind} ${refName(fetched.ref)} fetched ${shortRevision(fetched.to)}.`
    : `${unmoved}.`;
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
  if (only && goals.length === 1) return goalInWords(only, objects.map(changeOf));
  const moves = goals
    .map(changeOf)
    .flatMap(({ ref, to = "", moved }) => (moved ? `${refName(ref)} to ${shortRevision(to)}` : []));
  const noun = only && isLayer(only.after.ref) ? "layer" : "object";
  if (moves.length === 0) return `The revision did not move on any ${noun}.`;
  return `The revision moved on ${moves.length} of ${count(goals.length, noun)}: ${listInWords(moves)}.`;
}

export function hasLanded(objects: readonly BeforeAndAfter[]): boolean {
  return goalsAmong(objects).some((goal) => changeOf(goal).moved);
}
