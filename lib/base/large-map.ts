// A Map that outgrows its table copies it in one go, which for millions of keys stops the server for a second.
const LARGEST_TABLE = 500_000;
const SHARDS = 32;

function shardOf(key: string): number {
  let hash = 0;
  for (let at = 0; at < key.length; at++) hash = (Math.imul(hash, 31) + key.charCodeAt(at)) | 0;
  return ((hash ^ (hash >>> 5)) >>> 0) % SHARDS;
}

/** A Map that, once it is very large, spreads its text keys over several. */
export class LargeMap<Key, Value> {
  private readonly whole = new Map<Key, Value>();
  private shards?: Map<Key, Value>[];

  constructor(private readonly largestTable = LARGEST_TABLE) {}

  isEmpty(): boolean {
    return this.whole.size === 0 && (this.shards?.every(({ size }) => size === 0) ?? true);
  }

  get(key: Key): Value | undefined {
    return this.whole.get(key) ?? this.shardFor(key)?.get(key);
  }

  /** The key must be absent. */
  add(key: Key, value: Value): void {
    if (this.whole.size >= this.largestTable)
      this.shards ??= Array.from({ length: SHARDS }, () => new Map<Key, Value>());
    (this.shardFor(key) ?? this.whole).set(key, value);
  }

  delete(key: Key): void {
    if (!this.whole.delete(key)) this.shardFor(key)?.delete(key);
  }

  private shardFor(key: Key): Map<Key, Value> | undefined {
    return this.shards && typeof key === "string" ? this.shards[shardOf(key)] : undefined;
  }
}
