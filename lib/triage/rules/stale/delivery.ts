import { NOTHING } from "@/lib/base/collections";
import { isEqual, listAt, textAt } from "@/lib/base/fields";
import { componentsFrom } from "@/lib/base/graph";
import { unsettledObjects } from "@/lib/flux/failure";
import { skipMarkerOf } from "@/lib/flux/generated";
import { FLUX_KINDS, isLayer } from "@/lib/flux/kinds";
import { askFlux, type FluxObject, readFlux } from "@/lib/flux/model";
import { countsAsReady, hasApplied, hasReadyExpression } from "@/lib/flux/progress";
import type { Cluster } from "@/lib/store/cluster";
import { index } from "@/lib/store/indexes";
import type { Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import { type Hold, missesChanges, missesOwnChanges, onRequest } from "@/lib/triage/signals";
import { derivedEach } from "@/lib/store/each";
import { filed } from "@/lib/store/filed";
import { derived, reusing } from "@/lib/store/derived";

// None of these victims shows anything. These holds count only where they lead to a root.

const READS = "It reads this source's last artifact, and gets no newer one.";
const APPLIED_BY = "Its spec comes from a layer that is not applying changes, so it may be out of date.";

const GATED = "It passed before this dependency became unready, and its next pass will wait.";

type Tie = "reads" | "applied-by" | "depends-on";

function sourcesOf({ object, ref, source, chart, suspended, state }: FluxObject): Ref[] {
  // An ImageUpdateAutomation takes only the address and credentials from its source, and clones by itself.
  if (suspended || state === "static" || ref.kind === "ImageUpdateAutomation") return [];
  const included = listAt(object, "spec", "include").flatMap((entry) => {
    const name = textAt(entry, "repository", "name");
    return name ? { ...ref, name } : [];
  });
  // The repository is named beside the chart, since a dump may leave HelmCharts out.
  return [chart, source, ...included].filter((one) => one !== undefined);
}

const gatesOf = (layer: FluxObject): Ref[] =>
  layer.suspended || layer.state === "waiting"
    ? []
    : layer.dependsOn.filter((ref) => !hasReadyExpression(layer, ref));

const tiesByHolder = index(
  FLUX_KINDS,
  (object): { tie: Tie; hold: Hold }[] => {
    const flux = readFlux(object);
    const { ref, parent } = flux;
    // A source with an old spec goes on fetching.
    const missesSpec = isLayer(ref) ? missesChanges : missesOwnChanges;
    return [
      ...gatesOf(flux).map((by) => ({ tie: "depends-on" as const, hold: missesChanges(ref, by, GATED) })),
      ...sourcesOf(flux).map((by) => ({ tie: "reads" as const, hold: missesChanges(ref, by, READS) })),
      // Commits still arrive while a FluxInstance is stuck: it only installs Flux.
      ...(parent && parent.kind !== "FluxInstance" && !skipMarkerOf(object)
        ? [{ tie: "applied-by" as const, hold: missesSpec(ref, parent, APPLIED_BY) }]
        : []),
    ];
  },
  ({ hold }) => [refId(hold.by)],
);

const isUnready = (flux: FluxObject): boolean => flux.state !== "ready" && !countsAsReady(flux);

const gatesIfReady = (flux: FluxObject): readonly Ref[] | "unready" =>
  isUnready(flux) ? "unready" : gatesOf(flux);

/** `dependsOn` gates every pass, so a dependant that is still green can take no change either. Nor can its own. */
function gatesIn(cluster: Cluster): (holder: Ref) => boolean {
  const shut = new Map<string, boolean>();
  const gates = new Map<string, readonly Ref[]>();
  const met = (ref: Ref): string => {
    const id = refId(ref);
    if (shut.has(id) || gates.has(id)) return id;
    const found = askFlux(cluster, ref, gatesIfReady) ?? NOTHING;
    if (found === "unready") shut.set(id, true);
    else gates.set(id, found);
    return id;
  };
  const before = (id: string): string[] => gates.get(id)?.map(met) ?? [];
  const undecided = (ids: string[]): string[] => ids.filter((id) => !shut.has(id));

  return (holder) => {
    const id = met(holder);
    for (const members of componentsFrom(undecided([id]), (member) => undecided(before(member)))) {
      const verdict = members.some((one) => before(one).some((gate) => shut.get(gate)));
      for (const member of members) shut.set(member, verdict);
    }
    return shut.get(id) === true;
  };
}

type Delivering = Pick<FluxObject, "id" | "ref"> & { from: Ref | undefined };

/** A layer that fails only after it has applied does deliver its children's specs, as far as its source allows. */
const eachDelivering = derivedEach(unsettledObjects, (cluster: Cluster, layer): Delivering[] => {
  const { id, ref, chart, source } = layer;
  return isLayer(ref) && hasApplied(cluster, layer) ? [{ id, ref, from: source && (chart ?? source) }] : [];
});

const reused = reusing(({ id }: Delivering) => id, isEqual);
const stillDelivering = derived((cluster: Cluster) => reused(cluster, eachDelivering(cluster)));
const deliveringAs = filed(stillDelivering, ({ id }) => [id]);
const deliveringFrom = filed(stillDelivering, ({ from }) => (from ? [refId(from)] : []));

const chartKeptBy = ({ chart, suspended }: FluxObject): string | undefined =>
  chart && !suspended ? refId(chart) : undefined;

/** The readers of a source, the children of a layer and the dependants of one, while it gives them nothing new. */
export const missedChanges = onRequest((cluster) => {
  const isShut = gatesIn(cluster);
  // Built here, where the work can be broken off.
  tiesByHolder.at(cluster, "");
  deliveringAs(cluster, "");
  const isDelivering = (holder: Ref): boolean => deliveringAs(cluster, refId(holder)).length > 0;
  const tiesTo = (holder: Ref): ReturnType<typeof tiesByHolder.at> => tiesByHolder.at(cluster, refId(holder));
  // A release writes its HelmChart first of all, however it fails afterwards.
  const isKeptCurrent = ({ victim, by }: Hold): boolean =>
    victim.kind === "HelmChart" && askFlux(cluster, by, chartKeptBy) === refId(victim);
  return (holder) => {
    const ties = tiesTo(holder);
    return [
      ...ties
        .filter(({ tie }) =>
          tie === "depends-on" ? isShut(holder) : tie === "reads" || !isDelivering(holder),
        )
        .map(({ hold }) => hold)
        .filter((hold) => !isKeptCurrent(hold)),
      ...(isLayer(holder) ? NOTHING : deliveringFrom(cluster, refId(holder))).flatMap(({ ref }) =>
        tiesTo(ref).flatMap(({ tie, hold }) => (tie === "applied-by" ? { ...hold, by: holder } : [])),
      ),
    ];
  };
});
