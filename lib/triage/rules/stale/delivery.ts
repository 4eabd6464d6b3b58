import { listAt, textAt } from "@/lib/cluster/fields";
import type { KubeObject, Ref } from "@/lib/cluster/object";
import { unsettledObjects } from "@/lib/flux/failure";
import { skipMarkerOf } from "@/lib/flux/generated";
import { FLUX_KINDS, isLayer } from "@/lib/flux/kinds";
import { readFlux } from "@/lib/flux/model";
import { hasApplied } from "@/lib/flux/progress";
import { NOTHING, selection } from "@/lib/flux/select";
import { idOf } from "@/lib/triage/engine/graph";
import type { Hold } from "@/lib/triage/rule";
import type { Scene } from "@/lib/triage/scene";

// Neither kind of victim shows anything. These holds are made for every object, and count where they lead to a root.

const READS = "It reads this source's last artifact, and gets no newer one.";
const APPLIED_BY = "Its spec comes from a layer that is not applying changes, so it may be out of date.";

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

const selectReaders = selection(readersHolds);
const selectChildren = selection(childsHolds);

export function staleReaders({ cluster }: Scene): Hold[] {
  return selectReaders(cluster, FLUX_KINDS);
}

/** A layer that fails only after it has applied does deliver its children's specs, as far as its source allows. */
export function staleChildren({ cluster }: Scene): Hold[] {
  const delivering = unsettledObjects(cluster).filter(
    (layer) => isLayer(layer.ref) && hasApplied(cluster, layer),
  );
  const sources = new Map(delivering.map((layer) => [layer.id, layer.chart ?? layer.source]));
  const holds = selectChildren(cluster, FLUX_KINDS);
  if (sources.size === 0) return holds;
  const redirected: Hold[] = [];
  for (const hold of holds) {
    const source = sources.get(idOf(hold.by));
    redirected.push(source ? { ...hold, by: source } : hold);
  }
  return redirected;
}
