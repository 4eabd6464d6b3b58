import { TemplateError } from "./errors";

export interface Token {
  type: "word" | "field" | "variable" | "number" | "string" | "character" | "mark";
  text: string;
  /** `.a .b` is two arguments and `.a.b` is one. */
  afterSpace: boolean;
}

/** Plain text, or the tokens of one `{{ action }}`. */
export type Segment = string | Token[];

const NAME = String.raw`[\p{L}\p{Nd}_]`;
const NAME_ENDS = String.raw`(?=[ \t\r\n.,|:()]|\}\}|$)`;

const PATTERNS: [Token["type"], RegExp][] = [
  ["number", new RegExp(String.raw`(?:[+-]|\.?\d)(?:[eEpP][+-]|${NAME}|\.)*`, "uy")],
  ["field", new RegExp(String.raw`\.${NAME}*${NAME_ENDS}`, "uy")],
  ["variable", new RegExp(String.raw`\$${NAME}*${NAME_ENDS}`, "uy")],
  ["word", new RegExp(`${NAME}+${NAME_ENDS}`, "uy")],
  ["string", /"(?:[^"\\\n]|\\[^\n])*"|`[^`]*`/y],
  ["character", /'(?:[^'\\\n]|\\[^\n])*'/y],
  ["mark", /:=|[=|(),]/y],
];

const SPACE = /[ \t\r\n]*/y;
const TRIM_BEFORE = /-[ \t\r\n]/y;
const CLOSE = /\}\}|[ \t\r\n]+-\}\}[ \t\r\n]*/y;
const CLOSE_COMMENT = /\}\}|[ \t\r\n]-\}\}[ \t\r\n]*/y;

function withoutTrailingSpace(text: string): string {
  let end = text.length;
  while (end > 0 && " \t\r\n".includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

export function tokenize(source: string): Segment[] {
  let position = 0;

  function take(pattern: RegExp): string {
    pattern.lastIndex = position;
    const text = pattern.exec(source)?.[0] ?? "";
    position += text.length;
    return text;
  }

  function token(afterSpace: boolean): Token {
    for (const [type, pattern] of PATTERNS) {
      const text = take(pattern);
      if (text) return { type, text, afterSpace };
    }
    if (position >= source.length) throw new TemplateError("an action is not closed with }}");
    const [rest = ""] = source.slice(position, position + 40).split(/[ }]/);
    const hint = /^\.\w+-/.test(rest) ? "; a name with a hyphen needs index" : "";
    throw new TemplateError(`cannot read ${rest || source.charAt(position)}${hint}`);
  }

  function action(): Token[] {
    const tokens: Token[] = [];
    while (!take(CLOSE)) {
      const afterSpace = take(SPACE) !== "";
      if (!source.startsWith("}}", position)) tokens.push(token(afterSpace));
    }
    return tokens;
  }

  function skipComment(): void {
    const end = source.indexOf("*/", position + 2);
    position = end + 2;
    if (end < 0 || !take(CLOSE_COMMENT)) throw new TemplateError("a comment does not end with */}}");
  }

  const segments: Segment[] = [];
  for (let open = source.indexOf("{{"); open >= 0; open = source.indexOf("{{", position)) {
    const before = source.slice(position, open);
    position = open + 2;
    segments.push(take(TRIM_BEFORE) ? withoutTrailingSpace(before) : before);
    if (source.startsWith("/*", position)) skipComment();
    else segments.push(action());
  }
  segments.push(source.slice(position));
  return segments.filter((segment) => segment !== "");
}
