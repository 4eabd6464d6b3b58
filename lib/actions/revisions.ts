import { listAt, numberAt } from "@/lib/cluster/fields";
import { refName } from "@/lib/cluster/ref";
import { count } from "@/lib/cluster/words";
import { isSource } from "@/lib/flux/kinds";
import type { FluxObject } from "@/lib/flux/model";
import { sameRevision, shortRevision } from "@/lib/flux/revision";
import type { RevisionChange } from "./progress";

export interface BeforeAndAfter {
  before: FluxObject;
  after: FluxObject;
  /** Whether the plan was made for this object, rather than passing through it. */
  isGoal: boolean;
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

/** A reconcile on old input also succeeds, so this is what tells whether a change has landed. */
export function revisionsInWords(objects: readonly BeforeAndAfter[]): string {
  const changes = objects.map(changeOf);
  const [goal, ...otherGoals] = objects.filter(({ isGoal }) => isGoal);
  if (goal && otherGoals.length === 0) return goalInWords(goal, changes);
  const moved = changes.filter((change) => change.moved).length;
  return moved === 0
    ? "No revision moved."
    : `The revision moved on ${moved} of ${count(changes.length, "object")}.`;
}
