import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { groupBy } from "@/lib/base/collections";
import type { Cluster } from "@/lib/store/cluster";
import { type Kind, KNOWN_KINDS } from "@/lib/store/kinds";
import { SEVERITIES } from "@/lib/triage/finding";
import { triage } from "@/lib/triage/triage";
import type { Runtime } from "@/server/runtime";
import { counters } from "./counters";
import manifest from "@/package.json";

type Sample = [labels: Record<string, string>, value: number];

const KNOWN_IDS = new Set(KNOWN_KINDS.map(({ id }) => id));

/** Anyone may read the metrics, and the name of an operator's own kind is not for everyone. */
function labelOf({ id, kind }: Kind): string {
  return KNOWN_IDS.has(id) ? kind : "other";
}

function objectCounts(cluster: Cluster): Sample[] {
  return cluster.kinds().map((kind) => [{ kind: labelOf(kind) }, cluster.count(kind)]);
}

function kindStates(cluster: Cluster): Sample[] {
  return cluster.kinds().map((kind) => [{ kind: labelOf(kind), state: cluster.statusOf(kind).state }, 1]);
}

/** Everything at `/metrics`. The gauges are worked out when scraped, over the whole of each watched cluster. */
export function metricsFor(clusters: readonly { runtime: Runtime; cluster?: string }[]): Registry {
  const registry = Registry.merge([counters]);
  collectDefaultMetrics({ register: registry });

  function gauge(
    name: string,
    help: string,
    labelNames: string[],
    samples: (runtime: Runtime) => Sample[],
  ): void {
    const metric: Gauge = new Gauge({
      name: `sluice_${name}`,
      help,
      labelNames: [...labelNames, "cluster"],
      registers: [registry],
      collect() {
        metric.reset();
        for (const { runtime, cluster } of clusters) {
          for (const [labels, value] of samples(runtime))
            metric.inc({ ...labels, ...(cluster && { cluster }) }, value);
        }
      },
    });
  }

  // Half a cluster has findings that the whole has not, and they would page somebody.
  const findings = (runtime: Runtime): ReturnType<typeof triage> =>
    runtime.ready ? triage(runtime.contextFor()) : [];

  gauge("info", "The version, and where objects come from.", ["version", "source"], ({ source }) => [
    [{ version: manifest.version, source: source.info.mode }, 1],
  ]);
  gauge("ready", "1 once the first sync is done.", [], (runtime) => [[{}, Number(runtime.ready)]]);
  gauge("cluster_reachable", "0 while the API server cannot be reached.", [], ({ source }) => [
    [{}, Number(source.problem() === undefined)],
  ]);
  gauge("alertmanager_up", "0 while an Alertmanager does not take the alerts.", ["alertmanager"], (runtime) =>
    (runtime.alerts?.alertmanagers ?? []).map(({ state }, index) => [
      { alertmanager: String(index + 1) },
      Number(state !== "failing"),
    ]),
  );
  gauge("kinds", "Watched kinds by the state of their cache.", ["kind", "state"], ({ source }) =>
    kindStates(source.store.cluster()),
  );
  gauge("objects", "Objects in the cache.", ["kind"], ({ source }) => objectCounts(source.store.cluster()));
  gauge("findings", "Root causes at present.", ["code", "severity"], (runtime) =>
    findings(runtime).map(({ code, severity }) => [{ code, severity }, 1]),
  );
  gauge("blocked_objects", "Objects held up, counted once for each root cause.", ["severity"], (runtime) => {
    const bySeverity = groupBy(findings(runtime), ({ severity }) => severity);
    return SEVERITIES.map((severity) => [
      { severity },
      (bySeverity.get(severity) ?? []).reduce((sum, { blocked }) => sum + blocked.length, 0),
    ]);
  });
  return registry;
}
