import { NOTHING } from "@/lib/base/collections";
import type { Cluster } from "./cluster";
import { Contents, type Definition } from "./contents";
import { derived } from "./derived";
import { cellsOfKeys } from "./journal";
import type { Kind } from "./kinds";
import type { KubeObject } from "./object";
import { TRACKING } from "./tracking";

export type { Lookup } from "./contents";

/** Items are in the order of their objects' kinds, namespaces and names. A list is the same list until it changes. */
export interface Index<Item> {
  /** Every item of an index that has no keys. */
  all: (cluster: Cluster) => readonly Item[];
  at: (cluster: Cluster, key: string) => readonly Item[];
  /** The keys that have items of more than one object. */
  sharedKeys: (cluster: Cluster) => readonly string[];
}

const NO_KEY = [""];

/**
 * What `pick` makes of each object of some kinds, filed under `keysOf`. After a write, only the object that was
 * written is read again. Both functions must be pure, and must not throw.
 */
export function index<Item>(
  kinds: readonly Kind[] | Definition<Item>["covers"],
  pick: Definition<Item>["pick"],
  keysOf: Definition<Item>["keysOf"] = () => NO_KEY,
): Index<Item> {
  const ids = new Set(typeof kinds === "function" ? [] : kinds.map(({ id }) => id));
  const covers = typeof kinds === "function" ? kinds : (kind: Kind): boolean => ids.has(kind.id);
  const cellOfKey = cellsOfKeys();
  const contentsIn = derived<object, Contents<Item>>(() => new Contents({ covers, pick, keysOf, cellOfKey }));
  const current = (cluster: Cluster): Contents<Item> =>
    contentsIn(cluster[TRACKING].workspace).follow(cluster);
  const catchingUp = { question: (real: Cluster): void => void current(real) };
  return {
    all: (cluster) => cluster.ask((real) => current(real).at(""), current),
    at: (cluster, key) =>
      cluster[TRACKING].ask
        ? cluster.ask((real) => current(real).at(key), undefined, {
            cell: cellOfKey(key),
            catchingUp,
            isOfCluster: true,
          })
        : current(cluster).at(key),
    sharedKeys: (cluster) => cluster.ask((real) => current(real).sharedKeys()),
  };
}

/** The objects of some kinds that pass a test. */
export function indexWhere(
  kinds: Parameters<typeof index>[0],
  test: (object: KubeObject) => unknown,
): (cluster: Cluster) => readonly KubeObject[] {
  return index(kinds, (object) => (test(object) ? [object] : NOTHING)).all;
}

/** The objects of some kinds, by a key that some of them have. */
export function indexBy(
  kinds: Parameters<typeof index>[0],
  keyOf: (object: KubeObject) => string | undefined,
): Index<KubeObject> {
  return index(
    kinds,
    (object) => (keyOf(object) === undefined ? NOTHING : [object]),
    (object) => [keyOf(object) ?? ""],
  );
}
