import type { Cluster } from "@/lib/cluster/cluster";
import { append, groupBy } from "@/lib/cluster/collections";
import { listAt, textAt } from "@/lib/cluster/fields";
import { memo } from "@/lib/cluster/memo";
import type { KubeObject, Ref } from "@/lib/cluster/object";
import type { Bucket } from "@/lib/cluster/table";
import { unsettledObjects } from "@/lib/flux/failure";
import { skipMarkerOf } from "@/lib/flux/generated";
import { FLUX_KINDS, isLayer } from "@/lib/flux/kinds";
import { readFlux } from "@/lib/flux/model";
import { hasApplied, countsAsReady } from "@/lib/flux/progress";
import { bucketsOf, joined, NOTHING } from "@/lib/flux/select";
import { idOf } from "@/lib/triage/engine/graph";
import type { Hold, QuietHolds, Signal } from "@/lib/triage/rule";
import { hasReadyExpression } from "@/lib/triage/rules/order/dependencies";
import type { Scene } from "@/lib/triage/scene";

// None of these victims shows anything.  These holds count only where they lead to a root.

const READS = "It reads this source's last artifact, and gets no newer one.";
const APPLIED_BY = "Its spec comes from a layer that is not applying changes, so it may be out of date.";

const GATED = "It passed before this dependency became unready, and its next pass will wait.";

function readersHolds(object: KubeObject): readonly Hold[] {
  const { ref, source, chart, suspended, state } = readFlux(object);
  if (suspended || state === "static") return NOTHING;
  const included = listAt(object, "spec", "include").flatMap((entry) => {
    const name = textAt(entry, "repository", "name");
    return name ? { ...ref, name } : [];
  });
  // The repository is named beside the chart, since a dump may leave HelmCharts out.
  const upstream = [chart, source, ...included].filter((one): one is Ref => one !== undefined);
  return upstream.map((by) => ({ victim: ref, by, text: READS, quiet: true }));
}

function childsHolds(object: KubeObject): readonly Hold[] {
  const { ref, parent } = readFlux(object);
  if (!parent || skipMarkerOf(object)) return NOTHING;
  // A source with an old spec goes on fetching.
  return [{ victim: ref, by: parent, text: APPLIED_BY, quiet: true, endsHere: !isLayer(ref) }];
}

function dependantsHolds(object: KubeObject): readonly Hold[] {
  const layer = readFlux(object);
  if (layer.suspended || layer.state === "waiting") return NOTHING;
  const gates = layer.dependsOn.filter((ref) => !hasReadyExpression(layer, ref));
  return gates.map((by) => ({ victim: layer.ref, by, text: GATED, quiet: true }));
}

const FEW_BUCKETS = 8;
const byHolder = memo((holds: Hold[]) => groupBy(holds, ({ by }) => idOf(by)));

/** Looks holds up by their holder. Only the namespaces that are asked about get an index. */
function indexOf(
  holdsOf: (object: KubeObject) => readonly Hold[],
): (cluster: Cluster) => QuietHolds["heldBy"] {
  const ofObject = memo(holdsOf);
  const ofBucket = memo((bucket: Bucket) =>
    groupBy([...bucket.values()].flatMap(ofObject), ({ by }) => by.namespace ?? ""),
  );
  return (cluster) => {
    const lists = new Map<string, Hold[][]>();
    for (const bucket of bucketsOf(cluster, FLUX_KINDS))
      for (const [namespace, holds] of ofBucket(bucket)) append(lists, namespace, holds);
    const indexes = new Map<string, Map<string, Hold[]>>();
    return (holder) => {
      const { namespace = "" } = holder;
      const parts = lists.get(namespace) ?? [];
      // Most namespaces are referred to only from within, and their buckets' own indexes outlast this cluster.
      if (parts.length <= FEW_BUCKETS)
        return joined(parts.map((part) => byHolder(part).get(idOf(holder)) ?? NOTHING));
      let index = indexes.get(namespace);
      if (!index) indexes.set(namespace, (index = byHolder(joined(parts))));
      return index.get(idOf(holder)) ?? NOTHING;
    };
  };
}

const readersIn = indexOf(readersHolds);
const childrenIn = indexOf(childsHolds);

export function staleReaders({ cluster }: Scene): QuietHolds[] {
  return [{ heldBy: readersIn(cluster) }];
}

/** A layer that fails only after it has applied does deliver its children's specs, as far as its source allows. */
export function staleChildren({ cluster }: Scene): Signal[] {
  const childrenOf = childrenIn(cluster);
  const delivering = unsettledObjects(cluster).filter(
    (layer) => isLayer(layer.ref) && hasApplied(cluster, layer),
  );
  const ids = new Set(delivering.map(({ id }) => id));
  const bySource = delivering.flatMap(({ ref, chart, source }) => {
    const by = chart ?? source;
    return by ? childrenOf(ref).map((hold) => ({ ...hold, by })) : [];
  });
  return [{ heldBy: (holder) => (ids.has(idOf(holder)) ? NOTHING : childrenOf(holder)) }, ...bySource];
}

const dependantsIn = indexOf(dependantsHolds);

/** `dependsOn` gates every pass, so a dependant that is still green can take no change either. Nor can its own. */
export function gatedDependants({ cluster }: Scene): Hold[] {
  const dependantsOf = dependantsIn(cluster);
  const unready = unsettledObjects(cluster).filter((flux) => isLayer(flux.ref) && !countsAsReady(flux));
  const gates = new Map(unready.map(({ id, ref }) => [id, ref]));
  const holds: Hold[] = [];
  // The loop also visits what is added while it runs.
  for (const gate of gates.values()) {
    for (const hold of dependantsOf(gate)) {
      holds.push(hold);
      gates.set(idOf(hold.victim), hold.victim);
    }
  }
  return holds;
}
