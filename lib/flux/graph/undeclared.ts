import { append, uniqueBy } from "@/lib/base/collections";
import { textAt } from "@/lib/base/fields";
import { type Adjacency, reachableFrom, reversed } from "@/lib/base/graph";
import { compareText } from "@/lib/base/words";
import { inventoryOf } from "@/lib/flux/inventory";
import { LAYER_KINDS } from "@/lib/flux/kinds";
import { parentOf } from "@/lib/flux/links";
import { isRemote } from "@/lib/flux/progress";
import { prerequisitesOf } from "@/lib/flux/resource-sets";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import { type Kind, kindOf, KINDS, knownKindOf, possibleCrdNames } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import type { Graph } from "./build";
import { graphOf } from "./graph";
import { readyOf, startOf } from "./waves";
import { readFlux } from "@/lib/flux/model";
import { index } from "@/lib/store/indexes";

/** One layer uses kinds whose CRDs another installs, and nothing makes it wait for that. */
export interface UndeclaredOrder {
  id: string;
  user: string;
  provider: string;
  kinds: string[];
  /** `never`: the provider cannot start until the user has applied, which it cannot without the CRD. */
  converges: "by-retrying" | "never";
  /** How long each failed try costs. A HelmRelease has none: it gives up when its retries are spent. */
  retry?: string;
}

const CRD = KINDS.CustomResourceDefinition;

// Groups without a dot are built in, and Flux's own CRDs precede every layer by necessity.
const mayNeedCrd = ({ group }: Kind): boolean => group.includes(".") && !group.endsWith(".fluxcd.io");

function customKindsIn(layer: KubeObject): Kind[] {
  const kinds = (isRemote(layer) ? [] : inventoryOf(layer)).map(({ apiVersion = "", kind }) =>
    kindOf({ apiVersion, kind }),
  );
  return uniqueBy(kinds, ({ id }) => id).filter((kind) => kind.id !== CRD.id && mayNeedCrd(kind));
}

const installers = index(LAYER_KINDS, (layer) =>
  (isRemote(layer) ? [] : inventoryOf(layer, CRD.kind))
    .filter((ref) => knownKindOf(ref) === CRD)
    .map(({ name }) => ({ crd: name, id: readFlux(layer).id })),
);

const users = index(LAYER_KINDS, (layer) => {
  const uses = customKindsIn(layer);
  const awaited = prerequisitesOf(layer).map(({ ref }) => ref);
  return uses.length > 0 ? [{ user: readFlux(layer).id, uses, awaited }] : [];
});

/** The CRD says which kind it defines. Unseen, only its name does: `<plural>.<group>`. */
function defines(cluster: Cluster, crd: string, kind: Kind): boolean {
  const defined = textAt(cluster.get(CRD, undefined, crd), "spec", "names", "kind");
  return defined ? defined === kind.kind : possibleCrdNames(kind).includes(crd);
}

const isDefinitionOf = (cluster: Cluster, { kind: named, name }: Ref, kind: Kind): boolean =>
  named === CRD.kind && name.endsWith(`.${kind.group}`) && defines(cluster, name, kind);

function providerFinder(cluster: Cluster): (kind: Kind) => string[] {
  const byGroup = new Map<string, { crd: string; layer: string }[]>();
  const add = (crd: string, layer: string): void =>
    append(byGroup, crd.slice(crd.indexOf(".") + 1), { crd, layer });
  for (const { crd, id } of installers.all(cluster)) add(crd, id);
  // Before Flux 2.8 a release has no inventory, and only the labels tell.
  for (const crd of cluster.list(CRD)) {
    const owner = parentOf(crd);
    if (owner?.kind === "HelmRelease") add(crd.metadata.name, refId(owner));
  }
  const found = new Map<string, string[]>();
  return (kind) => {
    const providers =
      found.get(kind.id) ??
      (byGroup.get(kind.group) ?? [])
        .filter(({ crd }) => defines(cluster, crd, kind))
        .map(({ layer }) => layer);
    found.set(kind.id, providers);
    return providers;
  };
}

type Relation = "before" | "after" | "unordered";

/** When a provider has its CRDs in place, relative to a user's start. Walks the graph once per provider. */
const relationsIn = derived(
  ({ schedule, indexOf }: Graph): ((provider: string, user: string) => Relation) => {
    let ways: { precedes: Adjacency; follows: Adjacency } | undefined;
    const walks = new Map<string, { later: Uint8Array; earlier: Uint8Array }>();
    return (provider, user) => {
      const node = indexOf.get(provider) ?? -1;
      // A Kustomization applies CRDs before all else. A release has them only once it is installed.
      const installed = provider.startsWith("HelmRelease/") ? readyOf(node) : startOf(node);
      const precedes = ways?.precedes ?? schedule.precedes();
      const { follows } = (ways ??= { precedes, follows: reversed(precedes) });
      const walk = walks.get(provider) ?? {
        later: reachableFrom(precedes, installed),
        earlier: reachableFrom(follows, startOf(node)),
      };
      walks.set(provider, walk);
      const start = startOf(indexOf.get(user) ?? -1);
      return walk.later[start] ? "before" : walk.earlier[start] ? "after" : "unordered";
    };
  },
);

export const undeclaredOrder = derived((cluster: Cluster): UndeclaredOrder[] => {
  const graph = graphOf(cluster);
  const relationOf = relationsIn(graph);
  const providersOf = providerFinder(cluster);
  const found = new Map<string, UndeclaredOrder>();
  for (const { user, uses, awaited } of users.all(cluster)) {
    for (const kind of uses) {
      const providers = providersOf(kind).filter((provider) => graph.indexOf.has(provider));
      if (awaited.some((ref) => isDefinitionOf(cluster, ref, kind))) continue;
      if (providers.some((other) => other === user || relationOf(other, user) === "before")) continue;
      const unordered = providers.find((other) => relationOf(other, user) === "unordered");
      const provider = unordered ?? providers[0];
      if (!provider) continue;
      const id = `${provider} ${user}`;
      const retry = graph.nodes[graph.indexOf.get(user) ?? -1]?.retry;
      const converges = unordered ? "by-retrying" : "never";
      const entry = found.get(id) ?? { id, user, provider, kinds: [], converges, retry };
      entry.kinds.push(kind.kind);
      found.set(id, entry);
    }
  }
  const rank = ({ converges }: UndeclaredOrder): number => (converges === "never" ? 0 : 1);
  return [...found.values()].sort(
    (left, right) => rank(left) - rank(right) || compareText(left.id, right.id),
  );
});
