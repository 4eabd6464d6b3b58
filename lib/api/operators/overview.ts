import { z } from "zod";
import { defineView } from "@/lib/api/view";
import { formatTime, formatTimeIfAny } from "@/lib/base/time";
import { caveatsOf } from "@/lib/operators/caveats";
import { discover } from "@/lib/operators/discover";
import { flawsOf, type PlacedFlaw } from "@/lib/operators/flaws";
import type { Constraint, Declaration, PrimaryType } from "@/lib/operators/katalog/model";
import type { Operator, Origin } from "@/lib/operators/operator";
import { reportKey } from "@/lib/operators/queues/report";
import { type Counts, eachSource } from "@/lib/operators/record/counts";
import type { TriggerSource } from "@/lib/operators/record/observation";
import { BOUNDS, KEYS_PER_OBSERVATION } from "@/lib/operators/record/recorder";
import { type Runtime, runtimeFor, runtimesOf } from "@/lib/operators/runtimes";
import type { Semantics } from "@/lib/operators/settings";
import { cachedTargets } from "@/lib/operators/trace/cache";
import { fixedKey } from "@/lib/operators/trace/route";
import { isNeverRead } from "@/lib/operators/wanted-watches";
import type { Cluster } from "@/lib/store/cluster";
import type { Ref } from "@/lib/store/object";
import type { Scene } from "@/lib/triage/scene";
import { ledgerOf } from "./ledger";
import { semanticsParam } from "./params";
import { type Spread, spreadOf } from "./spread";

export interface Pipeline extends Spread {
  seen: number;
  matched: number;
  nearMisses: number;
}

export interface DeclarationSummary {
  id: string;
  type: Declaration["type"];
  source: TriggerSource;
  kind: string;
  on: string[];
  constraints: Constraint[];
  routing: string;
  gated: boolean;
  matches: number;
  nearMisses: number;
  lastFired?: string;
  /** Why Sluice cannot see what it observes. */
  blind?: string;
}

export interface OperatorSummary {
  id: string;
  name: string;
  katalog: string;
  origin: Origin;
  primary?: PrimaryType;
  /** CRs in the runtime's cache. Absent when Sluice cannot list them. */
  objects?: number;
  runtime?: Ref;
  cannotWatchEvents: boolean;
  enrichesEvents: boolean;
  gates: string[];
  declarations: DeclarationSummary[];
  flaws: readonly PlacedFlaw[];
  caveats: string[];
  pipelines: Record<TriggerSource, Pipeline>;
  /** `held`: the viewer sees only some namespaces, so the counts cover only what is still in the history. */
  counted: "all" | "held";
  forgotten: number;
}

function routingOf({ keyFrom, type }: Declaration): string {
  if (type === "owned") return "owner only";
  if (keyFrom?.label) return `label ${keyFrom.label}`;
  return keyFrom?.name ? `name ${fixedKey(keyFrom)}` : "owner, else broadcast";
}

function blindnessTo(cluster: Cluster, { observes }: Declaration): string | undefined {
  if (isNeverRead(observes)) return "Sluice never reads Secrets, so this is not traced.";
  const { state, reason } = cluster.statusOf(observes);
  return state === "synced" || observes.id === "Event"
    ? undefined
    : `${observes.kind} is ${state.replace("-", " ")}. ${reason ?? ""}`.trim();
}

function pipelineOf({ seen, matched, nearMisses, results }: Counts, semantics: Semantics): Pipeline {
  return { seen, matched, nearMisses, ...spreadOf(results, semantics) };
}

function summarize(scene: Scene, operator: Operator, semantics: Semantics): OperatorSummary {
  const { cluster, recent } = scene;
  const { id, name, origin, primary, preReconcile, enrichesEvents } = operator;
  const { counts, forgotten, isCut } = ledgerOf(scene, operator);
  const declarations = operator.declarations.map((declaration): DeclarationSummary => {
    const { type, observes, on, constraints, gate } = declaration;
    const source = observes.kind === "Event" ? "events" : observes.id === primary?.id ? "primary" : "watches";
    const {
      matches = 0,
      nearMisses = 0,
      lastFired,
    } = counts[source].declarations.get(declaration.name) ?? {};
    return {
      id: declaration.name,
      type,
      source,
      kind: observes.kind,
      on,
      constraints,
      routing: routingOf(declaration),
      gated: gate !== undefined,
      matches,
      nearMisses,
      lastFired: formatTimeIfAny(lastFired),
      blind: blindnessTo(cluster, declaration),
    };
  });
  const isListed = primary && ["synced", "stale"].includes(cluster.statusOf(primary).state);
  return {
    id,
    name,
    katalog: operator.katalog.name,
    origin,
    primary,
    objects: isListed ? cachedTargets(cluster, operator).length : undefined,
    runtime: runtimeFor(cluster, operator.deployedIn)?.ref,
    cannotWatchEvents:
      declarations.some(({ type }) => type === "event") &&
      recent.operators?.reports.get(reportKey(operator))?.mayWatchEvents === false,
    enrichesEvents,
    gates: [preReconcile?.enqueueGate, preReconcile?.reconcileGate].flatMap((gate) => gate?.name ?? []),
    declarations,
    flaws: flawsOf(operator),
    caveats: caveatsOf(operator),
    pipelines: eachSource((source) => pipelineOf(counts[source], semantics)),
    counted: isCut && recent.operators ? "held" : "all",
    forgotten,
  };
}

/** Runtimes whose ConfigMap is missing, or is not readable, or that read a Katalog from somewhere else. */
function runtimesWithoutKatalog({ cluster, settings }: Scene): Pick<Runtime, "ref" | "configMap">[] {
  const { operators, unreadable } = discover(cluster, settings);
  const sources = [
    ...operators.map(({ deployedIn }) => deployedIn),
    ...unreadable.map(({ origin }) => origin.ref),
  ];
  const explained = new Set(sources.map((configMap) => runtimeFor(cluster, configMap)));
  return runtimesOf(cluster).flatMap((runtime) =>
    explained.has(runtime) ? [] : [{ ref: runtime.ref, configMap: runtime.configMap }],
  );
}

export const overviewView = defineView(
  z.object({ semantics: semanticsParam }),
  (context, { semantics = context.settings.semantics }) => {
    const { operators, unreadable, incomplete } = discover(context.cluster, context.settings);
    const history = context.recent.operators;
    const { observations, unmatched } = BOUNDS;
    return {
      operators: operators.map((operator) => summarize(context, operator, semantics)),
      unreadable,
      incomplete,
      withoutKatalog: runtimesWithoutKatalog(context),
      semantics,
      /** A snapshot has none. */
      history: history && {
        since: formatTime(history.since),
        observations,
        unmatched,
        keysPerObservation: KEYS_PER_OBSERVATION,
      },
    };
  },
);
