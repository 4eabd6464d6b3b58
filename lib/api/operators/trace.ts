import { z } from "zod";
import { type Page, pageOf, pageParams } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import { NotFound } from "@/lib/base/errors";
import type { Fields } from "@/lib/base/fields";
import { formatTime } from "@/lib/base/time";
import { eventContext } from "@/lib/operators/gates/data";
import { resultsOf } from "@/lib/operators/record/counts";
import type { Observation } from "@/lib/operators/record/observation";
import type { Semantics } from "@/lib/operators/settings";
import { type Decision, observes } from "@/lib/operators/trace/decide";
import { type KeyTrace, traceKey } from "@/lib/operators/trace/explain";
import { compareFields, type FieldComparison } from "@/lib/operators/trace/match";
import { type RouteStep, routesTried } from "@/lib/operators/trace/route";
import { ledgerOf, operatorNamed } from "./ledger";
import { operatorParam, semanticsParam } from "./params";
import { type KeyRow, keyRow, type Trigger, triggerOf } from "./rows";
import { type Spread, spreadOf } from "./spread";

export interface Routed {
  routes: RouteStep[];
  spread: Spread;
  /** Those on which the readings differ come first, and those that reconcile last. */
  keys: Page<KeyRow>;
  /** The chosen key, or else the first. */
  key?: KeyTrace & { id: string; merged: boolean };
}

export interface Trace extends Trigger {
  evaluatedAt: string;
  /** Every declaration that observes this kind. An empty id is the CR's own change. */
  declarations: { id: string; matched: boolean; failed: string[] }[];
  /** The chosen declaration, or else the one that came closest. */
  declaration: string;
  fields: FieldComparison[];
  /** What `.events.<name>` holds. */
  context?: Fields;
  routed?: Routed;
}

export const focusParams = {
  operator: operatorParam,
  semantics: semanticsParam,
  declaration: z.string().optional().describe("Which declaration of the Katalog to follow."),
  key: z.string().optional().describe("Which queue key to follow."),
  ...pageParams,
};

interface Focus {
  declaration?: string;
  key?: string;
  offset: number;
  limit: number;
}

function routedOf(decision: Decision, semantics: Semantics, focus: Focus): Routed {
  const { operator, occurrence, declaration, targets, results } = decision;
  const ranks = results.map(({ runtime, documented }) =>
    runtime !== documented ? 0 : runtime !== "reconcile" ? 1 : 2,
  );
  const order = [...ranks.keys()].sort((left, right) => (ranks[left] ?? 0) - (ranks[right] ?? 0));
  const page = pageOf(order, focus);
  const chosen = order.find((index) => targets[index]?.key === focus.key) ?? order[0] ?? 0;
  const target = targets[chosen];
  return {
    routes: declaration
      ? routesTried(operator, declaration, occurrence.object)
      : [{ route: "self", taken: true, text: "A CR is its own key." }],
    spread: spreadOf(resultsOf(decision), semantics),
    keys: { ...page, items: page.items.flatMap((index) => keyRow(decision, index, semantics) ?? []) },
    key: target && {
      id: target.key,
      merged: results[chosen]?.merged ?? false,
      ...traceKey(decision, target),
    },
  };
}

export function traceOf(observation: Observation, semantics: Semantics, focus: Focus): Trace {
  const { operator, occurrence, decisions, source } = observation;
  const compared = operator.declarations
    .filter((declaration) => observes(declaration, occurrence))
    .map((declaration) => ({ id: declaration.name, fields: compareFields(declaration, occurrence) }));
  const own = decisions.some(({ declaration }) => !declaration) ? [{ id: "", fields: [] }] : [];
  const candidates = [...own, ...compared]
    .map(({ id, fields }) => ({
      id,
      fields,
      failed: fields.filter(({ equal }) => !equal).map(({ field }) => field),
    }))
    .sort(
      (left, right) => left.failed.length - right.failed.length || right.fields.length - left.fields.length,
    );
  const { id = "", fields = [] } =
    candidates.find((candidate) => candidate.id === focus.declaration) ?? candidates[0] ?? {};
  const decision = decisions.find(({ declaration }) => (declaration?.name ?? "") === id);
  return {
    ...triggerOf(observation),
    evaluatedAt: formatTime(occurrence.at),
    declarations: candidates.map((candidate) => ({
      id: candidate.id,
      matched: candidate.failed.length === 0,
      failed: candidate.failed,
    })),
    declaration: id,
    fields,
    context: source === "events" && decision ? eventContext(occurrence.object) : undefined,
    routed: decision && routedOf(decision, semantics, focus),
  };
}

export const traceView = defineView(
  z.object({ id: z.string().describe("The `observation` of a row of `operators/feed`."), ...focusParams }),
  (context, { id, operator, semantics = context.settings.semantics, ...focus }) => {
    const { observations } = ledgerOf(context, operatorNamed(context, operator));
    // A replica that started later knows the same Event only as an earlier one.
    const heldId = id.replace(/@[^@]*$/, "@held");
    const observation =
      observations.find((each) => each.id === id) ?? observations.find((each) => each.id === heldId);
    if (!observation)
      throw new NotFound("This is no longer in the history, which keeps only the newest triggers.");
    return { trace: traceOf(observation, semantics, focus) };
  },
);
