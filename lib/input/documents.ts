import { YAMLException } from "js-yaml";
import { clip } from "@/lib/base/words";
import { redactText } from "@/lib/store/redact";
import { countLines, type TextFile, Unreadable } from "./file";
import { ALIAS_ALLOWANCE, MEGABYTE, MOST_ALIAS_GROWTH, MOST_DEPTH } from "./limits";
import { asLoneJson, type Chunk, splitDocuments } from "./split";
import { withoutColours, withoutTerminalText } from "./terminal-text";
import { expandedSize, locatorOf, parseYaml, type Path, type ReadOptions } from "./yaml";

export interface Document {
  value: unknown;
  /** The line of the nearest mapping or list on a path; with none, of the document. Meant for errors: it is slow. */
  lineAt(path?: Path): number;
}

// Past this, parsing twice to place one odd object would hold up all the others.
const MOST_LOCATED = 16 * MEGABYTE;

const TOO_DEEP = `it nests deeper than the limit of ${MOST_DEPTH}`;

const PLAINER: [RegExp, string][] = [
  [/maxDepth/, TOO_DEEP],
  [
    /document separator is expected/,
    "this line or the one before is not YAML. Look for stray text, or no plain space after a colon",
  ],
];

function parseChunk(name: string, { text, line, json }: Chunk, options: ReadOptions): unknown {
  if (json && json.depth > MOST_DEPTH) throw new Unreadable(name, line, `${TOO_DEEP}.`);
  if (json && !json.closed) {
    const lastLine = line + countLines(text.trimEnd(), 0, text.length);
    throw new Unreadable(
      name,
      lastLine,
      `the JSON that begins on line ${line} is never closed. Is it cut short?`,
    );
  }
  options.reserve?.(json?.bytes ?? 0);
  try {
    if (json && !options.scalarsAsText) return JSON.parse(text);
  } catch {
    // It may be YAML in flow style; if not, the YAML parser names the line, which JSON.parse does not.
  }
  try {
    return parseYaml(text, options);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const reason = PLAINER.find(([pattern]) => pattern.test(error.reason))?.[1] ?? error.reason;
    throw new Unreadable(name, line + (error.mark?.line ?? 0), `${clip(redactText(reason), 200)}.`);
  }
}

function documentOf(value: unknown, { text, line }: Chunk, { reserve }: ReadOptions): Document {
  let locate: ((path: Path) => number) | undefined;
  const lineAt = (path: Path = []): number => {
    if (path.length === 0 || text.length > MOST_LOCATED) return line;
    try {
      locate ??= locatorOf(text, reserve);
    } catch {
      // JSON allows a repeated key, and YAML does not. Or memory is short.
      locate = () => 0;
    }
    return line + locate(path);
  };
  return { value, lineAt };
}

/** Every YAML or JSON document in a file, however they were joined. Empty ones are left out. Throws `Unreadable`. */
export function readDocuments(file: TextFile, options: ReadOptions = {}): Document[] {
  // Appending files leaves byte order marks in mid-text.
  const text = file.text.replace(/\r\n?/g, "\n").replace(/(?<=^|\n|\})\uFEFF/g, "");
  // The largest dumps are of this sort, and looking for commands in them takes a second.
  const lone = asLoneJson(withoutColours(text));
  const documents: Document[] = [];
  let room = text.length * MOST_ALIAS_GROWTH + ALIAS_ALLOWANCE;
  for (const chunk of lone ? [lone] : splitDocuments(withoutTerminalText(text))) {
    const value = parseChunk(file.name, chunk, options);
    if (chunk.text.includes("&") && chunk.text.includes("*")) room -= expandedSize(value, room);
    if (room < 0) {
      throw new Unreadable(
        file.name,
        chunk.line,
        `its aliases expand past the limit of ${MOST_ALIAS_GROWTH} times its size.`,
      );
    }
    if (value !== undefined && value !== null) documents.push(documentOf(value, chunk, options));
  }
  return documents;
}
