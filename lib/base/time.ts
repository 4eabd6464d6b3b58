// Times are milliseconds since the epoch inside `lib/`, and RFC 3339 text in replies.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function parseTime(text: string | undefined): number | undefined {
  const time = text === undefined ? NaN : Date.parse(text);
  return Number.isNaN(time) ? undefined : time;
}

export function formatTime(time: number): string {
  return new Date(time).toISOString().replace(".000Z", "Z");
}

export const formatTimeIfAny = (time: number | undefined): string | undefined =>
  time === undefined ? undefined : formatTime(time);

const UNITS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: SECOND, m: MINUTE, h: HOUR };
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;

/** A Go duration such as `1h30m`, in milliseconds. */
export function parseDuration(text: string | undefined): number | undefined {
  if (text === "0") return 0;
  if (!text) return undefined;
  let total = 0;
  let consumed = 0;
  for (const [part, amount, unit = ""] of text.matchAll(DURATION_PART)) {
    total += Number(amount) * (UNITS[unit] ?? NaN);
    consumed += part.length;
  }
  return consumed === text.length ? total : undefined;
}

/** A length of time much as kubectl prints ages: `45s`, `12m`, `4h`, `3d`. */
export function formatAge(milliseconds: number): string {
  const span = Math.max(0, milliseconds);
  if (span < MINUTE) return `${Math.floor(span / SECOND)}s`;
  if (span < 2 * HOUR && span !== HOUR) return `${Math.floor(span / MINUTE)}m`;
  if (span < 2 * DAY) return `${Math.floor(span / HOUR)}h`;
  return `${Math.floor(span / DAY)}d`;
}

export function earliest(times: readonly (number | undefined)[]): number | undefined {
  const time = times.reduce<number>((least, one) => Math.min(least, one ?? Infinity), Infinity);
  return time === Infinity ? undefined : time;
}

export function latest(times: readonly (number | undefined)[]): number | undefined {
  const time = times.reduce<number>((most, one) => Math.max(most, one ?? -Infinity), -Infinity);
  return time === -Infinity ? undefined : time;
}

export const isWithin = (span: number, since: number | undefined, now: number): boolean =>
  since !== undefined && now - since < span;
