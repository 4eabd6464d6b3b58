import { z } from "zod";
import { filterByText, searchParam } from "@/lib/api/filter";
import { flagParam, type Page, pageOf, pageParams, splitAtCommas } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import { groupBy, joined } from "@/lib/base/collections";
import { formatTimeIfAny } from "@/lib/base/time";
import { clip, compareText } from "@/lib/base/words";
import { FLUX_KINDS } from "@/lib/flux/kinds";
import { type FluxObject, readFlux } from "@/lib/flux/model";
import { FLUX_STATES, type FluxState } from "@/lib/flux/state";
import type { Cluster } from "@/lib/store/cluster";
import { derivedEach } from "@/lib/store/each";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import { isAlarm } from "@/lib/triage/finding";
import type { Scene } from "@/lib/triage/scene";
import { triage } from "@/lib/triage/triage";
import { type Mention, troubleOf } from "./standing";
import { statusOf } from "./status";

const SORTS = ["state", "name", "namespace", "kind", "changed"] as const;
export type ObjectSort = (typeof SORTS)[number];

export interface ObjectRow {
  id: string;
  ref: Ref;
  state: FluxState;
  message: string;
  revision?: string;
  changedAt?: string;
  finding?: Mention;
}

export interface Facet<Value = string> {
  id: Value;
  count: number;
}

export interface ObjectsReply extends Page<ObjectRow> {
  /** How many there are without any filter. */
  all: number;
  /** None holds every word of `q`. These have the message that is most like it. */
  isClosest: boolean;
  /** Each is counted under every filter but its own. */
  states: Facet<FluxState>[];
  kinds: Facet[];
  namespaces: Facet[];
}

const MESSAGE_LENGTH = 300;

interface Entry {
  flux: FluxObject;
  message: string;
  searchText: string;
}

function entryOf(object: KubeObject): Entry {
  const flux = readFlux(object);
  const { words, message = words } = statusOf(object);
  const searchText = [flux.id, flux.ready?.reason, message, flux.revision].join(" ").toLowerCase();
  return { flux, message: clip(message, MESSAGE_LENGTH), searchText };
}

type Order = (left: Entry, right: Entry) => number;

const byName: Order = (left, right) => compareText(left.flux.ref.name, right.flux.ref.name);

const entriesIn = derivedEach(
  (cluster: Cluster) => joined(FLUX_KINDS.map((kind) => cluster.list(kind))),
  (_, object) => [entryOf(object)],
);

/** Sorts by a key with few values, keeping the order within each. */
function sortInGroups(entries: readonly Entry[], keyOf: (flux: FluxObject) => string | number): Entry[] {
  const groups = [...groupBy(entries, ({ flux }) => keyOf(flux))].sort(([left], [right]) =>
    left < right ? -1 : 1,
  );
  return new Array<Entry>().concat(...groups.map(([, group]) => group));
}

function sorted(scene: Scene, sort: ObjectSort, entries: Entry[]): Entry[] {
  if (sort === "name") return entries.sort(byName);
  if (sort === "namespace") return sortInGroups(entries, ({ ref }) => ref.namespace ?? "");
  if (sort === "kind") return sortInGroups(entries, ({ ref }) => ref.kind);
  if (sort === "changed")
    return entries.sort(
      (left, right) => (right.flux.ready?.changedAt ?? 0) - (left.flux.ready?.changedAt ?? 0),
    );
  const serious = triage(scene).filter(isAlarm);
  const troubled = new Set(serious.flatMap(({ subject, blocked }) => [subject, ...blocked].map(refId)));
  // Green but named by a finding ranks just above plain green.
  return sortInGroups(
    entries,
    ({ id, state }) => FLUX_STATES.indexOf(state) - (state === "ready" && troubled.has(id) ? 0.5 : 0),
  );
}

function facetOf<Value extends string>(
  entries: readonly Entry[],
  valueOf: (flux: FluxObject) => Value,
): Facet<Value>[] {
  const groups = [...groupBy(entries, ({ flux }) => valueOf(flux))];
  return groups
    .map(([id, { length }]) => ({ id, count: length }))
    .sort((left, right) => compareText(left.id, right.id));
}

function rowOf(scene: Scene, { flux: { id, ref, state, revision, ready }, message }: Entry): ObjectRow {
  const changedAt = formatTimeIfAny(ready?.changedAt);
  return { id, ref, state, message, revision, changedAt, finding: troubleOf(scene, ref) };
}

const statesParam = z
  .string()
  .default("")
  .transform(splitAtCommas)
  .pipe(z.array(z.enum(FLUX_STATES)));

export const objectsView = defineView(
  z.object({
    ...pageParams,
    q: searchParam,
    state: statesParam.describe("Only these states, separated by commas."),
    kind: z
      .enum(FLUX_KINDS.map(({ kind }) => kind))
      .optional()
      .describe("Only this kind."),
    namespace: z.string().optional().describe("Only this namespace."),
    sort: z.enum(SORTS).default("state").describe("What to sort by."),
    reverse: flagParam.default(false).describe("Reverse the order."),
  }),
  (context, { q, state, kind, namespace, sort, reverse, ...page }): ObjectsReply => {
    const all = entriesIn(context.cluster);
    const { items: found, isClosest } = filterByText(all, q, ({ searchText }) => [searchText]);
    const inState = ({ flux }: Entry): boolean => state.length === 0 || state.includes(flux.state);
    const ofKind = ({ flux }: Entry): boolean => !kind || flux.ref.kind === kind;
    const inNamespace = ({ flux }: Entry): boolean => !namespace || flux.ref.namespace === namespace;

    const inAnyState = found.filter((entry) => ofKind(entry) && inNamespace(entry));
    const wanted = sorted(context, sort, inAnyState.filter(inState));
    const { items, offset, total } = pageOf(reverse ? wanted.reverse() : wanted, page);
    return {
      items: items.map((entry) => rowOf(context, entry)),
      offset,
      total,
      all: all.length,
      isClosest,
      states: facetOf(inAnyState, (flux) => flux.state),
      kinds: facetOf(
        found.filter((entry) => inState(entry) && inNamespace(entry)),
        ({ ref }) => ref.kind,
      ),
      namespaces: facetOf(
        found.filter((entry) => inState(entry) && ofKind(entry)),
        ({ ref }) => ref.namespace ?? "",
      ),
    };
  },
);
