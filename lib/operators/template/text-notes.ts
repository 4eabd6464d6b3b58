import { limitLength, TemplateError } from "./errors";
import { asStrings, asText, type Library, ofTexts, ofValueAndInt, ofValues } from "./functions";
import { bytesOf, fromBytes, Strings, trimSpace, trimWhile } from "./values";

// Go maps one character to one, so `ß` stays as it is.
function mapCase(text: string, convert: (character: string) => string): string {
  return [...text]
    .map((character) => (convert(character).length === character.length ? convert(character) : character))
    .join("");
}

function join(parts: readonly string[], separator: string): string {
  limitLength(parts.length * separator.length);
  return parts.join(separator);
}

function split(text: string, separator: string): string[] {
  return separator === "" ? [...text] : text.split(separator);
}

function repeat(value: unknown, times: number): string {
  const text = asText(value);
  if (times < 0) throw new TemplateError("cannot repeat a negative number of times");
  limitLength(Math.max(1, text.length) * times);
  return text.repeat(times);
}

function truncate(value: unknown, most: number): string {
  const bytes = bytesOf(asText(value));
  if (most < 0) throw new TemplateError("cannot truncate to a negative length");
  return bytes.length <= most || most <= 3
    ? fromBytes(bytes.slice(0, most))
    : `${fromBytes(bytes.slice(0, most - 3))}...`;
}

export const TEXT_NOTES: Library = {
  toLower: ofTexts((text) => mapCase(text, (character) => character.toLowerCase())),
  toUpper: ofTexts((text) => mapCase(text, (character) => character.toUpperCase())),
  trimSpace: ofTexts(trimSpace),
  trim: ofTexts((text, cut) => trimWhile(text, (character) => cut.includes(character))),
  trimPrefix: ofTexts((text, prefix) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimSuffix: ofTexts((text, suffix) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  hasPrefix: ofTexts((text, prefix) => text.startsWith(prefix)),
  hasSuffix: ofTexts((text, suffix) => text.endsWith(suffix)),
  contains: ofTexts((text, part) => text.includes(part)),
  replace: ofTexts((text, old, fresh) => join(old === "" ? ["", ...text, ""] : text.split(old), fresh)),
  split: ofTexts((text, separator) => new Strings(text === "" ? [] : split(text, separator))),
  toList: ofTexts((text) => new Strings(text.split(",").map(trimSpace).filter(Boolean))),
  join: ofValues((parts, separator) => join(asStrings(parts), asText(separator))),
  repeat: ofValueAndInt(repeat),
  truncate: ofValueAndInt(truncate),
};
