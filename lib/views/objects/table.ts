import { z } from "zod";
import { memo } from "@/lib/cluster/memo";
import type { KubeObject, Ref } from "@/lib/cluster/object";
import { compareText } from "@/lib/cluster/ref";
import { formatTime } from "@/lib/cluster/time";
import { clip } from "@/lib/cluster/words";
import { FLUX_KINDS } from "@/lib/flux/kinds";
import { type FluxObject, readFlux } from "@/lib/flux/model";
import { FLUX_STATES, type FluxState } from "@/lib/flux/state";
import type { Scene } from "@/lib/triage/scene";
import { flagParam, type Page, pageOf, pageParams } from "@/lib/views/params";
import { defineView } from "@/lib/views/view";
import { matcher, searchParam } from "./search";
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

const entryOf = memo((object: KubeObject): Entry => {
  const flux = readFlux(object);
  const { words, message = words } = statusOf(object);
  const searchText = [flux.id, flux.ready?.reason, message, flux.revision].join(" ").toLowerCase();
  return { flux, message: clip(message, MESSAGE_LENGTH), searchText };
});

type Order = (left: Entry, right: Entry) => number;

const byName: Order = (left, right) => compareText(left.flux.ref.name, right.flux.ref.name);
const byNamespace: Order = (left, right) =>
  compareText(left.flux.ref.namespace ?? "", right.flux.ref.namespace ?? "");
const byPlace: Order = (left, right) => byNamespace(left, right) || byName(left, right);

const entriesIn = memo((objects: readonly KubeObject[]) => objects.map(entryOf).sort(byPlace));

function orderFor(scene: Scene, sort: ObjectSort, entries: readonly Entry[]): Order {
  if (sort === "name") return byName;
  if (sort === "namespace") return byPlace;
  if (sort === "kind") return (left, right) => compareText(left.flux.ref.kind, right.flux.ref.kind);
  if (sort === "changed")
    return (left, right) => (right.flux.ready?.changedAt ?? 0) - (left.flux.ready?.changedAt ?? 0);
  // Green but named by a finding ranks just above plain green.
  const rankOf = ({ state, ref }: FluxObject): number =>
    FLUX_STATES.indexOf(state) - (state === "ready" && troubleOf(scene, ref) ? 0.5 : 0);
  const ranks = new Map(entries.map((entry) => [entry, rankOf(entry.flux)]));
  return (left, right) => (ranks.get(left) ?? 0) - (ranks.get(right) ?? 0);
}

function facetOf<Value extends string>(
  entries: readonly Entry[],
  valueOf: (flux: FluxObject) => Value,
): Facet<Value>[] {
  const counts = new Map<Value, number>();
  for (const { flux } of entries) counts.set(valueOf(flux), (counts.get(valueOf(flux)) ?? 0) + 1);
  return [...counts]
    .map(([id, count]) => ({ id, count }))
    .sort((left, right) => compareText(left.id, right.id));
}

function rowOf(scene: Scene, { flux: { id, ref, state, revision, ready }, message }: Entry): ObjectRow {
  const changedAt = ready?.changedAt === undefined ? undefined : formatTime(ready.changedAt);
  const finding = troubleOf(scene, ref);
  return {
    id,
    ref,
    state,
    message,
    revision,
    changedAt,
    finding,
  };
}

const statesParam = z
  .string()
  .default("")
  .transform((text) => text.split(",").filter(Boolean))
  .pipe(z.array(z.enum(FLUX_STATES)));

export const objectsView = defineView(
  z.object({
    ...pageParams,
    q: searchParam,
    state: statesParam,
    kind: z.enum(FLUX_KINDS.map(({ kind }) => kind)).optional(),
    namespace: z.string().optional(),
    sort: z.enum(SORTS).default("state"),
    reverse: flagParam.default(false),
  }),
  (context, { q, state, kind, namespace, sort, reverse, ...page }): ObjectsReply => {
    const all = new Array<Entry>().concat(...FLUX_KINDS.map((each) => entriesIn(context.cluster.list(each))));
    const matches = matcher(q);
    const found = all.filter(({ searchText }) => matches(searchText));
    const inState = ({ flux }: Entry): boolean => state.length === 0 || state.includes(flux.state);
    const ofKind = ({ flux }: Entry): boolean => !kind || flux.ref.kind === kind;
    const inNamespace = ({ flux }: Entry): boolean => !namespace || flux.ref.namespace === namespace;

    const inAnyState = found.filter((entry) => ofKind(entry) && inNamespace(entry));
    const wanted = inAnyState.filter(inState);
    wanted.sort(orderFor(context, sort, wanted));
    const { items, offset, total } = pageOf(reverse ? wanted.reverse() : wanted, page);
    return {
      items: items.map((entry) => rowOf(context, entry)),
      offset,
      total,
      all: all.length,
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
