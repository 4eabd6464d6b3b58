import type { Scope } from "./scope";
import { type Table, writesBetween } from "./table";

// Objects share cells, so a write may touch the cell of another. That costs one needless look, and never a wrong answer.
const CELLS = 2 ** 15;

/** For a reading that no write of an object can change. */
export const NO_OBJECT = CELLS;

function mixed(seed: number, text: string): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 16_777_619);
  return hash;
}

/** Where writes of an object are noted. Namesakes of other groups have the same cell. */
export function cellOf(kind: string, namespace: string | undefined, name: string): number {
  const hash = mixed(mixed(mixed(1, kind), namespace ?? ""), name);
  return (hash ^ (hash >>> 16)) & (CELLS - 1);
}

/** Where an index notes that the items under a key have changed. */
export const cellOfKey = (key: string): number => cellOf("", "", key);

/** When each object of one viewer's cluster last differed, counted in the versions that were looked at, in any order. */
export class Journal {
  private readonly touchedAt = new Uint32Array(CELLS + 1);
  /** A change of rights, of kinds or of a kind's status touches every cell. */
  private allTouchedAt = 0;
  private count = 0;
  private tables?: ReadonlyMap<string, Table>;
  private scope?: Scope;
  private scene?: object;

  /** Returns the count at which it stands on this version. */
  follow(tables: ReadonlyMap<string, Table>, scope: Scope): number {
    const last = this.tables;
    if (tables === last && scope === this.scope) return this.count;
    this.count++;
    const isAlike =
      scope === this.scope &&
      last?.size === tables.size &&
      [...tables].every(([id, { status }]) => last.get(id)?.status === status);
    if (!isAlike) this.allTouchedAt = this.count;
    for (const [id, table] of isAlike ? tables : [])
      for (const { namespace, name } of writesBetween(table, last?.get(id)))
        this.touchedAt[cellOf(table.kind.kind, namespace, name)] = this.count;
    [this.tables, this.scope] = [tables, scope];
    return this.count;
  }

  /** Another scene on the same cluster is another version too. */
  enter(scene: object): number {
    if (scene !== this.scene) this.count++;
    this.scene = scene;
    return this.count;
  }

  /** For a change that follows from the writes, and is found later. */
  touch(cell: number): void {
    this.touchedAt[cell] = this.count;
  }

  isUntouched(cell: number, since: number): boolean {
    return this.allTouchedAt <= since && (this.touchedAt[cell] ?? Infinity) <= since;
  }
}
