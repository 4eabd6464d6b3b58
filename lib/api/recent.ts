// History is recorded once for everyone, with Sluice's own rights. This is the only place that cuts it for a viewer.
import { groupBy } from "@/lib/base/collections";
import { fluxControllers } from "@/lib/flux/controllers";
import { discover } from "@/lib/operators/discover";
import type { Ledger, Ledgers, OperatorHistory } from "@/lib/operators/history";
import { queueOf, type QueueSeries, type Report, reportKey } from "@/lib/operators/queues/report";
import { countInto, eachSource, noCounts } from "@/lib/operators/record/counts";
import type { Observation } from "@/lib/operators/record/observation";
import type { Decision } from "@/lib/operators/trace/decide";
import { derived } from "@/lib/store/derived";
import { type Kind, KINDS, knownKindOf } from "@/lib/store/kinds";
import { refId } from "@/lib/store/ref";
import { FULL_SCOPE, type Scope } from "@/lib/store/scope";
import type { Recent, Scene } from "@/lib/triage/scene";
import type { Cluster } from "@/lib/store/cluster";

const REGISTRATION_KINDS = [
  KINDS.Tenant,
  KINDS.ValidatingWebhookConfiguration,
  KINDS.MutatingWebhookConfiguration,
  KINDS.Service,
  KINDS.EndpointSlice,
  KINDS.Deployment,
];

function visibleKeys(decision: Decision, scope: Scope): Decision {
  const grant = decision.operator.primary ? scope.list(decision.operator.primary) : "all";
  if (grant === "all") return decision;
  const isVisible = (_: unknown, index: number): boolean =>
    grant.has(decision.targets[index]?.namespace ?? "");
  return {
    ...decision,
    targets: decision.targets.filter(isVisible),
    results: decision.results.filter(isVisible),
  };
}

const cutTo = derived((scope: Scope) => {
  const cut = derived((observation: Observation): Observation => ({
    ...observation,
    decisions: observation.decisions.map((decision) => visibleKeys(decision, scope)),
  }));
  const isVisible = ({ occurrence: { kind, object } }: Observation): boolean => {
    const grant = scope.list(kind);
    return grant === "all" || grant.has(object.metadata.namespace ?? "");
  };
  // The running counts include what this viewer may not see, so theirs are taken from what is still held.
  return derived((ledger: Ledger): Ledger => {
    const observations = ledger.observations.filter(isVisible).map(cut);
    const counts = eachSource(noCounts);
    for (const observation of observations) countInto(counts[observation.source], observation);
    return { observations, counts, forgotten: 0, kinds: ledger.kinds, isCut: true };
  });
});

/** Each is cut when it is first read, since most views read none. */
export function restrictLedgers(ledgers: Ledgers, scope: Scope): Ledgers {
  return {
    keys: () => ledgers.keys(),
    get(id) {
      const ledger = ledgers.get(id);
      return ledger?.kinds.some((kind) => scope.list(kind) !== "all") ? cutTo(scope)(ledger) : ledger;
    },
  };
}

/** A queue holds keys from every namespace, so its figures are for those who may list its kind in all of them. */
function* restrictReports(
  cluster: Cluster,
  reports: OperatorHistory["reports"],
  settings: Scene["settings"],
): Generator<[string, Report]> {
  const mayList = (kind: Kind | undefined): boolean => kind !== undefined && cluster.mayList(kind);
  for (const [key, operators] of groupBy(discover(cluster, settings).operators, reportKey)) {
    const report = reports.get(key);
    const visible = operators.filter(({ primary }) => mayList(primary));
    const withheld = operators.filter((operator) => !visible.includes(operator)).map(({ id }) => id);
    const queues = visible.flatMap((operator) => queueOf(report, operator) ?? []);
    yield [
      key,
      { ...(visible.length > 0 && report), mayWatchEvents: report?.mayWatchEvents, queues, withheld },
    ];
  }
  for (const { ref, kinds } of fluxControllers(cluster)) {
    const report = reports.get(refId(ref));
    const visible = kinds.filter((kind) => mayList(knownKindOf({ kind })));
    // A controller names each queue after its kind. Any other queue needs all of the controller's kinds.
    const isVisible = ({ name }: QueueSeries): boolean =>
      visible.length === kinds.length || visible.some((kind) => kind.toLowerCase() === name);
    const problem = "These queues are shown only to those who may list their kinds in all namespaces.";
    if (visible.length === 0) yield [refId(ref), { queues: [], problem }];
    else if (report) yield [refId(ref), { ...report, queues: report.queues.filter(isVisible) }];
  }
}

const restrictedReports = derived(
  (cluster: Cluster, reports: OperatorHistory["reports"], settings: Scene["settings"]) =>
    new Map(restrictReports(cluster, reports, settings)),
);

/** Takes a scene whose cluster is already cut, and cuts its history to match. */
export function restrictRecent<Given extends Scene>(scene: Given): Given {
  const { cluster } = scene;
  if (cluster.scope.key === FULL_SCOPE.key) return scene;
  const { operators, registrations, askedSince } = scene.recent;
  const recent: Recent = {
    operators: operators && {
      since: operators.since,
      ledgers: restrictLedgers(operators.ledgers, cluster.scope),
      reports: restrictedReports(cluster, operators.reports, scene.settings),
    },
    askedSince: cluster.mayList(KINDS.Tenant) ? askedSince : undefined,
    registrations:
      registrations &&
      (REGISTRATION_KINDS.every((kind) => cluster.mayList(kind)) ? registrations : "forbidden"),
  };
  return { ...scene, recent };
}
