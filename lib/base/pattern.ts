import { RE2JS, RE2JSSyntaxException } from "re2js";
import { messageOf } from "./errors";

interface Span {
  start: number;
  end: number;
}

export interface PatternError {
  reason: string;
  /** The offending part of the pattern, from `start` up to `end`. */
  start: number;
  end: number;
  advice?: string;
}

/** A regular expression as Go reads it. JavaScript's `RegExp` both accepts and rejects different patterns. */
export type Pattern =
  | { source: string; error: PatternError }
  | {
      source: string;
      error?: undefined;
      anchored: boolean;
      finds(text: string): boolean;
      fills(text: string): boolean;
    };

const TOKENS =
  /\\Q.*?(?:\\E|$)|\\[pP]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\w+:\]|\\.?|[^\]\\])*(?:\]|$)|\(\?P?<\w+>|./gs;

// Go knows these names for Unicode classes; re2js does not.
const CLASS_ALIASES = new Map(
  Object.entries({
    letter: "L",
    lowercaseletter: "Ll",
    uppercaseletter: "Lu",
    mark: "M",
    number: "N",
    decimalnumber: "Nd",
    digit: "Nd",
    punctuation: "P",
    symbol: "S",
    separator: "Z",
  }),
);

function respellClasses(token: string, inClass: boolean): string {
  return token.replace(
    /\\([pP])\{(\^?)([^}]*)\}|\\./gs,
    (whole, letter?: string, caret?: string, name?: string) => {
      const key = name?.toLowerCase().replace(/[ _-]/g, "") ?? "";
      if (key === "ascii") {
        const posix = `[:${(letter === "P") !== (caret === "^") ? "^" : ""}ascii:]`;
        return inClass ? posix : `[${posix}]`;
      }
      const alias = CLASS_ALIASES.get(key);
      return alias ? `\\${letter}{${caret}${alias}}` : whole;
    },
  );
}

/** Rewrites what Go accepts and re2js does not: repeated group names and long class names. */
function forRe2js(source: string): string {
  return source.replace(TOKENS, (token) => {
    if (token.startsWith("(?")) return "(";
    return token.startsWith("\\Q") ? token : respellClasses(token, token.startsWith("["));
  });
}

function problemOf(source: string): RE2JSSyntaxException | undefined {
  try {
    RE2JS.compile(forRe2js(source));
    return undefined;
  } catch (error) {
    return error instanceof RE2JSSyntaxException ? error : new RE2JSSyntaxException(messageOf(error));
  }
}

const MOST_PLACES_TRIED = 50;

/** The parser names the fragment but not its place: that is the first where the pattern so far fails alike. */
function locate(source: string, reason: string, fragment: string): Span {
  let start = fragment ? source.indexOf(fragment) : -1;
  for (let tried = 0; start >= 0 && tried < MOST_PLACES_TRIED; tried++) {
    const end = start + fragment.length;
    if (problemOf(source.slice(0, end))?.getDescription() === reason) return { start, end };
    start = source.indexOf(fragment, start + 1);
  }
  const first = fragment ? source.indexOf(fragment) : -1;
  return first < 0 ? { start: 0, end: source.length } : { start: first, end: first + fragment.length };
}

/** For these the parser quotes the whole pattern, or nothing. */
function unbalanced(source: string, reason: string): Span | undefined {
  const at = (start: number | undefined): Span | undefined =>
    start === undefined ? undefined : { start, end: start + 1 };
  if (reason.startsWith("trailing backslash")) return at(source.length - 1);
  const tokens = [...source.matchAll(TOKENS)];
  if (reason === "missing closing ]") return { start: tokens.at(-1)?.index ?? 0, end: source.length };
  if (!reason.endsWith(" )")) return undefined;
  const open: number[] = [];
  for (const { 0: token, index } of tokens) {
    if (token.startsWith("(")) open.push(index);
    else if (token === ")" && open.pop() === undefined) return at(index);
  }
  return at(open.at(-1));
}

function explain(source: string, problem: RE2JSSyntaxException): PatternError {
  const reason = problem.getDescription();
  const place = unbalanced(source, reason) ?? locate(source, reason, problem.getPattern() ?? "");
  const rest = source.slice(place.start);
  const lookaround = /^\(\?<?[=!]/.exec(rest)?.[0];
  if (lookaround) {
    const advice = "Go has no lookahead or lookbehind: describe the hosts that are allowed instead.";
    return {
      reason: "unsupported lookaround",
      start: place.start,
      end: place.start + lookaround.length,
      advice,
    };
  }
  if (/^\*(?:\.[\w-]+)+$/.test(source)) {
    const advice = `It is a glob. As a regular expression: ^[a-z0-9-]+${source.slice(1).replaceAll(".", "\\.")}$`;
    return { reason, ...place, advice };
  }
  if (/^\\[1-9k]/.test(rest)) return { reason, ...place, advice: "Go has no backreferences." };
  if (reason.includes("repeat count"))
    return { reason, ...place, advice: "Counts may not exceed 1000, and nested counts multiply." };
  return { reason, ...place };
}

export function readPattern(source: string): Pattern {
  const problem = problemOf(source);
  if (problem) return { source, error: explain(source, problem) };
  const compiled = RE2JS.compile(forRe2js(source));
  return {
    source,
    anchored: /^(?:\(\?[a-zA-Z-]*[:)]|\()*(?:\^|\\A)/.test(source) && /(?:(?<!\\)\$|\\z)\)*$/.test(source),
    finds: (text) => compiled.matcher(text).find(),
    fills: (text) => compiled.matcher(text).matches(),
  };
}

/** For a sticky or global pattern. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}
