// Objects, lists and clusters are immutable and keep their identity while unchanged, so whatever is derived from
// one can be kept exactly as long as it lives.

export function memo<Key extends object, Value>(derive: (key: Key) => Value): (key: Key) => Value {
  const cache = new WeakMap<Key, Value>();
  return (key) => {
    const cached = cache.get(key);
    if (cached !== undefined) return cached;
    const value = derive(key);
    cache.set(key, value);
    return value;
  };
}

/** As `memo`, for a result that also depends on the clock. */
export function memoAt<Key extends object, Value>(
  derive: (key: Key, now: number) => Value,
): (key: Key, now: number) => Value {
  const cache = new WeakMap<Key, { now: number; value: Value }>();
  return (key, now) => {
    const cached = cache.get(key);
    if (cached?.now === now) return cached.value;
    const value = derive(key, now);
    cache.set(key, { now, value });
    return value;
  };
}
