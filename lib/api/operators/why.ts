import { z } from "zod";
import { searchParam } from "@/lib/api/filter";
import { pageOf, pageParams } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import { compareText } from "@/lib/base/words";
import { explainGate } from "@/lib/operators/gates/explain";
import type { Operator } from "@/lib/operators/operator";
import { gateHolding, gatesNow, progressOf } from "@/lib/operators/primary";
import type { Observation } from "@/lib/operators/record/observation";
import type { Semantics } from "@/lib/operators/settings";
import { exclusionOf, lookUp, splitKey, type Target, targetOf } from "@/lib/operators/trace/cache";
import { routesTried } from "@/lib/operators/trace/route";
import { allowsNamespace } from "@/lib/operators/trace/steps";
import { derived } from "@/lib/store/derived";
import type { KubeObject } from "@/lib/store/object";
import { refOf } from "@/lib/store/ref";
import type { Scene } from "@/lib/triage/scene";
import { findingsAbout } from "@/lib/triage/triage";
import { ledgerOf, operatorNamed } from "./ledger";
import { operatorParam, semanticsParam } from "./params";
import { decisionRow, type FeedRow, keyRow, ROWS_OF } from "./rows";

export interface PrimaryState {
  state: "failing" | "held" | "unseen" | "waiting" | "gated" | "reconciled" | "unknown";
  text: string;
}

const STATE_ORDER: PrimaryState["state"][] = [
  "failing",
  "held",
  "waiting",
  "unseen",
  "gated",
  "unknown",
  "reconciled",
];
const MOST_TRIGGERS = 20;

function standingOf(operator: Operator, object: KubeObject, now: number): PrimaryState {
  const exclusion = exclusionOf(operator, object);
  if (exclusion) return { state: "unseen", text: `The runtime does not see it: ${exclusion}.` };
  const { namespace = "" } = object.metadata;
  if (namespace && !allowsNamespace(operator, namespace))
    return { state: "unseen", text: `The operator's namespace filter leaves out ${namespace}.` };
  const { lag, failure, ready, generation, observedGeneration } = progressOf(object);
  const holding = gateHolding(operator, object, now);
  if (holding) {
    const what = lag === "never" ? "It has never been reconciled." : "Its latest change is held.";
    return { state: "held", text: `${what} ${explainGate(holding)}` };
  }
  if (failure)
    return { state: "failing", text: `It is reconciled, and fails: ${failure.message || failure.reason}` };
  const gates = gatesNow(operator, object, now);
  const closed = gates.find(({ verdict }) => verdict === "fail");
  if (closed && object.metadata.deletionTimestamp)
    return {
      state: "held",
      text: `It is being deleted, and a gate stops its updates and resyncs. ${explainGate(closed)}`,
    };
  if (closed && lag === "never")
    return {
      state: "held",
      text: `It has never been reconciled, and its changes and resyncs are dropped. ${explainGate(closed)} Its creation skips that gate, so also check that the runtime is running and has seen it.`,
    };
  if (closed)
    return {
      state: "gated",
      text: `No change is known to wait, but one made now would be stopped. ${explainGate(closed)}`,
    };
  const open = gates.find(({ verdict }) => verdict === "unknown");
  const doubt = open ? ` ${explainGate(open)}` : "";
  if (lag) {
    const behind =
      lag === "never"
        ? "It shows no sign of a reconcile"
        : `Generation ${generation} is not reconciled yet, only ${observedGeneration}`;
    return {
      state: "waiting",
      text: `${behind}.${doubt || " No gate holds it, so look at the runtime and its queue."}`,
    };
  }
  return ready
    ? { state: "reconciled", text: `It reports Ready, with no change waiting.${doubt}` }
    : { state: "unknown", text: `It has no Ready condition to judge by.${doubt}` };
}

// A broadcast's targets are one shared list for as long as no CR changes.
const positionsIn = derived((targets: readonly Target[]) => targets.map(({ key }) => key));

/** Triggers that led to the key, or that look meant for it: a key that lacks only the namespace, or a near miss. */
function triggersFor(
  observations: readonly Observation[],
  key: string,
  semantics: Semantics,
): Record<"triggers" | "astray", FeedRow[]> {
  const { name } = splitKey(key);
  const triggers: FeedRow[] = [];
  const astray: FeedRow[] = [];
  for (const observation of observations) {
    for (const decision of observation.decisions) {
      const index = triggers.length < MOST_TRIGGERS ? positionsIn(decision.targets).indexOf(key) : -1;
      const [first] = decision.targets;
      if (index >= 0) {
        const row = keyRow(decision, index, semantics);
        triggers.push({
          ...decisionRow(observation, decision, semantics),
          key: row,
          difference: row?.difference,
        });
      } else if (
        astray.length < MOST_TRIGGERS &&
        first?.absence &&
        first.key !== key &&
        splitKey(first.key).name === name
      ) {
        astray.push(decisionRow(observation, decision, semantics));
      }
    }
    for (const { declaration } of astray.length < MOST_TRIGGERS ? observation.misses : []) {
      const routed = routesTried(observation.operator, declaration, observation.occurrence.object).at(
        -1,
      )?.key;
      if (routed === undefined || splitKey(routed).name === name)
        astray.push(...ROWS_OF[semantics](observation).filter((row) => row.declaration === declaration.name));
    }
  }
  return { triggers, astray };
}

function objectAt({ cluster }: Scene, { primary }: Operator, key: string): KubeObject | undefined {
  const { namespace, name } = splitKey(key);
  return primary && cluster.get(primary, namespace, name);
}

/** "Why did this not reconcile?" */
export const whyView = defineView(
  z.object({
    operator: operatorParam,
    key: z.string().min(1).describe("The object's queue key: `namespace/name`."),
    semantics: semanticsParam,
  }),
  (context, { operator: id, key, semantics = context.settings.semantics }) => {
    const operator = operatorNamed(context, id);
    const object = objectAt(context, operator, key);
    const { absence } = lookUp(context.cluster, operator, key);
    const missing: PrimaryState = {
      state: absence?.certain ? "unseen" : "unknown",
      text: absence?.reason ?? "",
    };
    const concerns = object ? findingsAbout(context, refOf(object)) : [];
    return {
      ref: object && refOf(object),
      standing: object ? standingOf(operator, object, context.now) : missing,
      /** Roots in triage that hold it up, such as a runtime without a leader. */
      heldBy: concerns
        .filter(({ role }) => role === "victim")
        .map(({ finding }) => ({ id: finding.id, summary: finding.summary })),
      gates: object ? gatesNow(operator, object, context.now) : [],
      ...triggersFor(ledgerOf(context, operator).observations, key, semantics),
      mostTriggers: MOST_TRIGGERS,
    };
  },
);

/** An operator's CRs, the troubled ones first. */
export const primariesView = defineView(
  z.object({ operator: operatorParam, search: searchParam, ...pageParams }),
  (context, { operator: id, search, ...page }) => {
    const operator = operatorNamed(context, id);
    const objects = (operator.primary ? context.cluster.list(operator.primary) : [])
      .filter((object) => targetOf(object).key.includes(search.trim().toLowerCase()))
      .map((object) => ({ id: targetOf(object).key, ...standingOf(operator, object, context.now) }))
      .sort(
        (left, right) =>
          STATE_ORDER.indexOf(left.state) - STATE_ORDER.indexOf(right.state) ||
          compareText(left.id, right.id),
      );
    return { objects: pageOf(objects, page) };
  },
);
