// Times for the screen, in the browser's zone. The server does not know it, so call these only in the browser.
import { DAY, formatAge, HOUR, MINUTE, parseTime } from "@/lib/base/time";

const format = (options: Intl.DateTimeFormatOptions): ((time: number) => string) => {
  // The first formatter of a page loads its locale, which a page that shows no time should not wait for.
  let formatter: Intl.DateTimeFormat | undefined;
  return (time) => (formatter ??= new Intl.DateTimeFormat("en-GB", options)).format(time);
};

/** `29 Dec` */
export const localDay = format({ day: "numeric", month: "short" });
/** `04:12` */
export const localMinute = format({ hour: "2-digit", minute: "2-digit" });
/** `04:12:03` */
export const localSecond = format({ hour: "2-digit", minute: "2-digit", second: "2-digit" });

/** `CET` or `GMT+1`. */
export function zoneAt(time: number): string {
  const parts = new Intl.DateTimeFormat(undefined, { timeZoneName: "short" }).formatToParts(time);
  return parts.find(({ type }) => type === "timeZoneName")?.value ?? "";
}

/** `29 Dec, 04:12:03 CET` */
export const localMoment = (time: number): string =>
  `${localDay(time)}, ${localSecond(time)} ${zoneAt(time)}`;

export const TIMES_IN_TEXT = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;

/** A message of the server's, with its times as the rest of the screen shows them. */
export const withLocalTimes = (text: string): string =>
  text.replace(TIMES_IN_TEXT, (written) => {
    const time = parseTime(written);
    return time === undefined ? written : localMoment(time);
  });

/** The value of a `datetime-local` input. */
export function localInputValue(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * MINUTE).toISOString().slice(0, 19);
}

/** How long something took: `45s`, `12m`, `4h 20m`, `3d 2h`. */
export function formatLength(span: number): string {
  if (span < HOUR) return formatAge(span);
  const [large, small, names] = span < DAY ? [HOUR, MINUTE, "hm"] : [DAY, HOUR, "dh"];
  const rest = Math.floor((span % large) / small);
  return `${Math.floor(span / large)}${names[0]}${rest > 0 ? ` ${rest}${names[1]}` : ""}`;
}
