import { NOTHING } from "./collections";
import { LargeMap } from "./large-map";

/** Several values to a key. Most keys have one, and a Set for each of those would triple the memory. */
export class MultiMap<Key, Value> {
  private readonly single = new LargeMap<Key, Value>();
  private readonly shared = new Map<Key, Set<Value>>();

  get(key: Key): readonly Value[] {
    const only = this.single.get(key);
    if (only !== undefined) return [only];
    const values = this.shared.get(key);
    return values ? [...values] : NOTHING;
  }

  isEmpty(): boolean {
    return this.single.isEmpty() && this.shared.size === 0;
  }

  has(key: Key): boolean {
    return this.single.get(key) !== undefined || this.shared.has(key);
  }

  sharedKeys(): Key[] {
    return [...this.shared.keys()];
  }

  add(key: Key, value: Value): void {
    const only = this.single.get(key);
    if (only === value || this.shared.get(key)?.add(value)) return;
    if (only === undefined) return this.single.add(key, value);
    this.single.delete(key);
    this.shared.set(key, new Set([only, value]));
  }

  delete(key: Key, value: Value): void {
    if (this.single.get(key) === value) return this.single.delete(key);
    const values = this.shared.get(key);
    if (!values?.delete(value) || values.size > 1) return;
    this.shared.delete(key);
    for (const left of values) this.single.add(key, left);
  }
}
