import { groupBy } from "@/lib/base/collections";
import { isEqual } from "@/lib/base/fields";
import { compareText } from "@/lib/base/words";
import type { Cluster } from "@/lib/store/cluster";
import { derived, derivedEach, derivedInSteps, reusing } from "@/lib/store/derived";
import { refuseIfInterrupted } from "@/lib/store/interrupt";
import { refId, shortId } from "@/lib/store/ref";
import { mapInSteps, resumably, type Steps } from "@/lib/store/steps";
import { bySeverity, type Finding } from "@/lib/triage/finding";
import { checkFailed, type Rule } from "@/lib/triage/rule";
import type { Scene } from "@/lib/triage/scene";
import type { Fault, Signal } from "@/lib/triage/signals";
import { type Aftermath, assemble, type Case, idOf, severityOf } from "./assemble";
import { Graph, isBlocking, type Node } from "./graph";
import { markHidden } from "./hidden";
import { mergeShared } from "./merge";
import { findRoots } from "./roots";
import { type Reached, VictimWalk } from "./victims";

export interface Diagnosis {
  finding: Finding;
  victims: readonly Reached[];
  /** What its rule says that it shares with others of its code. */
  sharedKey?: string;
}

function gather<Where extends Scene>(scene: Where, rules: readonly Rule<Where>[]): Signal[] {
  const signals: Signal[] = [];
  rules.forEach((rule, index) => {
    try {
      for (const signal of rule(scene)) signals.push(signal);
    } catch (error) {
      refuseIfInterrupted();
      signals.push(checkFailed({ kind: "Rule", name: rule.name || `number-${index + 1}` }, error));
    }
  });
  return signals;
}

interface Rooted {
  graph: Graph;
  roots: Map<Node, Fault[]>;
}

function* rootedIn(cluster: Cluster, signals: readonly Signal[]): Steps<Rooted> {
  const graph = new Graph();
  yield* mapInSteps(signals, (signal) => graph.add(signal));
  graph.admitRoutine();
  markHidden(graph, cluster);
  yield;
  const roots = findRoots(graph);
  yield;
  mergeShared(graph, roots, cluster);
  return { graph, roots };
}

const LAST = "~";

function byHarm({ finding: left }: Diagnosis, { finding: right }: Diagnosis): number {
  return (
    bySeverity(left, right) ||
    right.blocked.length - left.blocked.length ||
    compareText(left.since ?? LAST, right.since ?? LAST) ||
    compareText(left.id, right.id)
  );
}

const shortIdOf = derived(({ finding: { id, subject } }: Diagnosis): string =>
  id.replace(refId(subject), () => shortId(subject)),
);

const withShortId = derived((diagnosis: Diagnosis): Diagnosis => {
  const { finding } = diagnosis;
  const id = shortIdOf(diagnosis);
  return id === finding.id ? diagnosis : { ...diagnosis, finding: { ...finding, id } };
});

/** An id names its subject's group only where two findings would else share it. */
function shortenIds(diagnoses: readonly Diagnosis[]): Diagnosis[] {
  const namesakes = groupBy(diagnoses, shortIdOf);
  return diagnoses.map((one) => (namesakes.get(shortIdOf(one))?.length === 1 ? withShortId(one) : one));
}

/** A case, with the victims that its finding lists. */
interface Listed extends Case {
  listed: readonly Reached[];
}

/** Without going up the chain, which may be thousands long. The rest of it is in the same list. */
const isSameStep = (left: Reached, right: Reached | undefined): boolean =>
  left.id === right?.id &&
  left.from?.id === right.from?.id &&
  left.rootsPassed === right.rootsPassed &&
  isEqual(left.hold, right.hold);

const isSameWalk = (left: readonly Reached[], right: readonly Reached[]): boolean =>
  left.length === right.length && left.every((step, at) => isSameStep(step, right[at]));

const isSameCase = (left: Listed, right: Listed): boolean =>
  isEqual(left.fault, right.fault) &&
  isEqual(left.symptoms, right.symptoms) &&
  isEqual(left.witnesses, right.witnesses) &&
  isSameWalk(left.victims, right.victims) &&
  isSameWalk(left.listed, right.listed);

function* caseOf(walk: VictimWalk, node: Node, fault: Fault): Steps<Case | undefined> {
  const reached = yield* walk.from(node, fault);
  const symptoms = isBlocking(fault) ? walk.symptomsBehind(node, reached) : [];
  const matters = symptoms.some((symptom) => !symptom.onlyIfBlocking && symptom.severity !== "info");
  if (fault.onlyIfBlocking && !matters && !reached.some((victim) => walk.matters(victim))) return undefined;
  const witnesses = isBlocking(fault) ? yield* walk.witnessesAmong(reached) : [];
  return { fault, victims: reached, symptoms, witnesses };
}

function* casesIn(cluster: Cluster, { graph, roots }: Rooted): Steps<Listed[]> {
  const walk = new VictimWalk(graph, roots, yield* resumably(() => graph.quietHoldsIn(cluster)));
  const cases: Case[] = [];
  for (const [node, faults] of roots) {
    for (const fault of faults) {
      const found = yield* caseOf(walk, node, fault);
      if (found) cases.push(found);
    }
  }
  // What has a cause of its own is listed for that, and not as another's victim.
  const alarms = new Set(
    cases
      .filter((found) => isBlocking(found.fault) && severityOf(found, found.victims) !== "info")
      .map(({ fault }) => refId(fault.subject)),
  );
  return yield* mapInSteps(cases, ({ fault, victims, symptoms, witnesses }) => {
    return { fault, victims, symptoms, witnesses, listed: victims.filter(({ id }) => !alarms.has(id)) };
  });
}

/**
 * Runs the rules, follows holds to their roots, folds the victims under each, and ranks. Each of `additions` then adds
 * to a finding, in turn. A finding is the same object for as long as its case, and what was read for it, are the same.
 */
export function diagnoser<Where extends Scene>(
  rules: readonly Rule<Where>[],
  aftermathOf: (scene: Scene) => Aftermath,
  additions: readonly ((scene: Scene, finding: Finding) => Finding)[] = [],
): (scene: Where) => readonly Diagnosis[] {
  const reused = reusing(({ fault }: Listed) => idOf(fault), isSameCase);
  const signalsOf = derived((scene: Where) => gather(scene, rules));
  const rootsOf = derivedInSteps(function* (scene: Where) {
    return yield* rootedIn(scene.cluster, yield* resumably(() => signalsOf(scene)));
  });
  let diagnosesOf = derivedEach(
    derivedInSteps(function* (scene: Where) {
      const cases = yield* casesIn(scene.cluster, yield* resumably(() => rootsOf(scene)));
      yield;
      return reused(scene, cases);
    }),
    (scene, found): Diagnosis[] => [
      {
        finding: assemble(aftermathOf(scene), found, found.listed),
        victims: found.listed,
        sharedKey: found.fault.shared?.key,
      },
    ],
  );
  for (const add of additions)
    diagnosesOf = derivedEach(diagnosesOf, (scene, diagnosis) => {
      const finding = add(scene, diagnosis.finding);
      return [finding === diagnosis.finding ? diagnosis : { ...diagnosis, finding }];
    });
  return derived((scene: Where) => shortenIds(diagnosesOf(scene)).sort(byHarm));
}
