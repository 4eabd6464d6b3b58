// Finds where each document ends. Parsers cannot, because dumps appended with `>>` have no separator.
import { countLines } from "./file";
import { matchAt } from "@/lib/base/pattern";

export interface Chunk {
  text: string;
  line: number;
  /** Set when it looks like JSON: how deep it nests, whether its brackets close, and about how much memory it takes once parsed. */
  json?: { depth: number; closed: boolean; bytes: number };
}

// A Markdown fence counts as a separator, since manifests are often pasted from a chat.
const FILLER = /\s+|#.*|^%.*|^```.*|^(?:---|\.\.\.)(?=\s|$)/my;
const JSON_START = /\{\s*["}]|\[\s*["{[\]]/y;
const TOP_LEVEL = /^(?:(---|\.\.\.|```\w*)(?=\s|$)|(\{\s*")|["']?([A-Za-z]\w*)["']?:(?=\s|$))/gm;

const SPACE = 32;
const VALUE_BYTES = 16;
const COLLECTION_BYTES = 64;

function endOfString(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function scanJson(text: string, start: number): Omit<Chunk, "line"> {
  let open = 0;
  let depth = 0;
  let bytes = 0;
  for (let at = start; at < text.length; at++) {
    // Most of an indented dump is spaces.
    while (text.charCodeAt(at) === SPACE) at++;
    const character = text[at];
    if (character === '"') {
      const end = endOfString(text, at);
      // Keys are shared between objects.
      if (text[end + 1] !== ":") bytes += VALUE_BYTES + end - at;
      at = end;
    } else if (character === "{" || character === "[") {
      depth = Math.max(depth, ++open);
      bytes += COLLECTION_BYTES;
    } else if (character === ",") bytes += VALUE_BYTES;
    else if ((character === "}" || character === "]") && --open === 0) {
      return { text: text.slice(start, at + 1), json: { depth, closed: true, bytes } };
    }
  }
  return { text: text.slice(start), json: { depth, closed: false, bytes } };
}

function scanYaml(text: string, start: number): Omit<Chunk, "line"> {
  // A second dump begins where the first key, or an object's identity, comes again.
  const openers = new Set<string>();
  for (let match = matchAt(TOP_LEVEL, text, start); match; match = TOP_LEVEL.exec(text)) {
    const [, separator, json, key = ""] = match;
    if (separator || (json && openers.size > 0) || openers.has(key))
      return { text: text.slice(start, match.index) };
    if (openers.size === 0 || key === "apiVersion" || key === "kind") openers.add(key);
  }
  return { text: text.slice(start) };
}

function skipFiller(text: string, from: number): number {
  let at = from;
  while (matchAt(FILLER, text, at)) at = FILLER.lastIndex;
  return at;
}

/** Indentation is part of a YAML document's first line. */
function withIndentation(text: string, content: number, earliest: number): number {
  let at = content;
  while (at > earliest && (text[at - 1] === " " || text[at - 1] === "\t")) at--;
  return at;
}

/** The text as one chunk, if it is one JSON value and nothing else. */
export function asLoneJson(text: string): Chunk | undefined {
  const chunk = matchAt(JSON_START, text, 0) && scanJson(text, 0);
  return chunk?.json?.closed && text.slice(chunk.text.length).trim() === ""
    ? { ...chunk, line: 1 }
    : undefined;
}

export function* splitDocuments(text: string): Generator<Chunk> {
  let line = 1;
  let end = 0;
  for (let content = skipFiller(text, 0); content < text.length; content = skipFiller(text, end)) {
    const isJson = matchAt(JSON_START, text, content) !== null;
    const start = isJson ? content : withIndentation(text, content, end);
    const chunk = isJson ? scanJson(text, start) : scanYaml(text, start);
    line += countLines(text, end, start);
    yield { ...chunk, line };
    end = start + chunk.text.length;
    line += countLines(text, start, end);
  }
}
