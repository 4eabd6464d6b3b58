// Finds the values of `key: value` pairs that hold a credential, in JSON, escaped JSON, YAML, Go and shell syntax.
// Error messages have the same shape ("failed to get token: timeout"), and what they say must stay.
// Each key is judged by a bounded stretch of text around it, so the whole takes linear time.
import { isSecretName, SECRET_ENDING } from "./names";
import { matchAt } from "@/lib/base/pattern";

export interface Span {
  start: number;
  end: number;
}

const LOOK = 256;

// The API server puts its complaint between a field and the value that it quotes.
const SEPARATOR =
  /: (?:Invalid|Unsupported) value: |: expected string, got &value\.valueUnstructured\{Value:|[ \t]{0,3}=(?![=~])[ \t]{0,3}|:[ \t]{0,32}| /;
const KEY_END = new RegExp(
  `(${SECRET_ENDING.source}|signature|sig|value|args|command)(\\\\{0,7}["']|\\])?(${SEPARATOR.source})`,
  "gi",
);
const KEY_START = /(?<=(?:\\[nrt]|^|[^\w.-])([\w.-]{0,128}?))/y;

const AFTER_WORD = /(?<=[A-Za-z\d]['"]? \\{0,7}["']?)(?<!\b(?:TRACE|DEBUG|INFO|WARN|ERROR) )/y;
const AT_LINE_START = /(?<=(?:^|\n)([ \t]{0,64}(?:- )?))/y;
const AFTER_NAME =
  /(?<=\bname(?:\\{0,7}["'])?(?::[^\s,]{1,256} |: {0,32}[^\s,]{1,256}(?:,|\r?\n|\\n))(?:[\s+-]|\\[nt]){0,64}(?:"?value"?: [^\n]{1,256}\n[\s+-]{0,64})?\\{0,7}["']?)/iy;
const BEFORE_NAME = /^[^\n{}]*?(?:, ?|\n *)\\*["']?name\\*["']?:/i;

const OPENING_QUOTE = /\\{0,7}["']/y;
// As in `"enter token:", then`, where it ends the text around the key.
const CLOSING_QUOTE = /^\\{0,7}["'](?:[\s,)}\]]|: |$)/;
const BARE_VALUE =
  /[^\s"']+?(?=[)}\]]{0,16}(?:\s|$|\\{0,7}["']|\\n|[&,;](?:[\w.-]{1,64}[=:]|[\s"'}]|\\{1,7}"|$)))/y;
const AT_ESCAPED_LINE_START = /(?<=\\n {1,64})/y;
const REST_OF_ESCAPED_LINE = /[^\n"]+?(?=\\{1,8}n|\\{0,7}"|\n|$)/y;
const REST_OF_LINE = /[^\r\n]+/y;

// Absent values, placeholders and structures. The keys inside a structure get their own turn.
const NO_VALUE =
  /^(?:(?:null|nil|true|false|yes|no|none)(?![^\s,;&"'\\)}\]])|<\w+[ >]|\$[({]|\*{3}|[[{(]|map\[|[&*]?[\w.]+\{|[&*]\w+\s)/i;
const PLACEHOLDER = /^(?:\$\{\w+\}|\$\(\w+\)|\{\{[^{}]*\}\})$/;
const COMPLAINT =
  /^(?:(?:in)?valid|required|(?:un)?expected|must|should|missing|not|is|does|cannot|can't|could|failed|failure|unable|error|got|expired|revoked|empty|unset|unknown|undefined|unsupported|unauthori[sz]ed|unauthenticated|forbidden|denied|timeout|notfound|eof|too|field|key|secrets?|context|[45]\d\d)(?![^\s.,:;"'\\)])/i;
const ENDS_THE_PAIR = /^(?:[ \t]*(?:$|[\r\n#,;)}\]"'\\])| +[\w.-]+[:=])/;
// These are also what a sentence ends with, before the error that it wraps.
const PLAIN_NOUN = /^(?:token|secret|credentials?)$/i;

function spanAt(pattern: RegExp, text: string, start: number): Span | undefined {
  const found = matchAt(pattern, text, start);
  return found ? { start, end: start + found[0].length } : undefined;
}

/** The inside of a string, however often it was escaped. One that was cut short ends with its line. */
function quotedAt(text: string, index: number): (Span & { after: number }) | undefined {
  const quote = matchAt(OPENING_QUOTE, text, index)?.[0];
  if (!quote) return undefined;
  const start = index + quote.length;
  let [end, backslashes] = [start, 0];
  for (; end < text.length && text[end] !== "\n"; end++) {
    if (text[end] === quote.at(-1) && backslashes % (2 * quote.length) === quote.length - 1)
      return { start, end: end + 1 - quote.length, after: end + 1 };
    backslashes = text[end] === "\\" ? backslashes + 1 : 0;
  }
  return { start, end, after: end };
}

/** A YAML block scalar: the lines that are indented further than its key. */
function blockAt(text: string, start: number, indent: number): Span | undefined {
  const header = spanAt(/[|>][+-]?(?=\r?\n)/y, text, start);
  if (!header) return undefined;
  let { end } = header;
  for (let line; (line = matchAt(/(?:\r?\n){1,64}( *)[^\r\n]*/y, text, end)); end += line[0].length)
    if ((line[1]?.length ?? 0) <= indent) break;
  return { start, end };
}

interface Pair {
  key: string;
  keyAt: number;
  isQuoted: boolean;
  separator: string;
  valueAt: number;
}

const looksRandom = (word: string): boolean => /\d/.test(word) && /[a-z]/i.test(word) && word.length >= 6;

/** `key: words`, which is YAML or else a sentence. */
function afterColon(text: string, { key, keyAt, isQuoted, valueAt }: Pair): Span | undefined {
  const ahead = text.slice(valueAt, valueAt + LOOK);
  const word = matchAt(BARE_VALUE, ahead, 0)?.[0];
  if (!word || word.endsWith(":") || COMPLAINT.test(ahead)) return undefined;
  const isInSentence = matchAt(AFTER_WORD, text, keyAt) && (isQuoted || PLAIN_NOUN.test(key));
  if (isInSentence && (!/^token$/i.test(key) || !/^[^/]{10,}$/.test(word) || !looksRandom(word)))
    return undefined;
  const indent = matchAt(AT_LINE_START, text, keyAt)?.[1]?.length;
  if (indent !== undefined && (indent > 0 || /pass|key$/i.test(key)) && !/^[^\n]*(?:: |,\s*\n)/.test(ahead))
    return blockAt(text, valueAt, indent) ?? spanAt(REST_OF_LINE, text, valueAt);
  if (matchAt(AT_ESCAPED_LINE_START, text, keyAt)) return spanAt(REST_OF_ESCAPED_LINE, text, valueAt);
  return looksRandom(word) || ENDS_THE_PAIR.test(ahead.slice(word.length))
    ? spanAt(BARE_VALUE, text, valueAt)
    : undefined;
}

function valueOf(text: string, pair: Pair): Span | undefined {
  const { key, keyAt, isQuoted, separator, valueAt } = pair;
  const ahead = text.slice(valueAt, valueAt + LOOK);
  const isAssigned = separator.includes("=");
  const namesASecret = /^\\*["']?[a-z\d-]+\/[a-z\d.-]+(?![\w/+=])|^\S+ not found/;
  if (/^secret$/i.test(key) && namesASecret.test(ahead)) return undefined;

  if (!isQuoted && !/^value$/i.test(key) && CLOSING_QUOTE.test(ahead)) return undefined;

  const quoted = quotedAt(text, valueAt);
  if (quoted) {
    const inside = text.slice(quoted.start, Math.min(quoted.end, quoted.start + LOOK));
    const isInSentence = !isAssigned && !isQuoted && PLAIN_NOUN.test(key) && matchAt(AFTER_WORD, text, keyAt);
    const isKept = isInSentence && separator !== ":" && !(/^token$/i.test(key) && /^\S{12,}$/.test(inside));
    return !inside || PLACEHOLDER.test(inside) || isKept ? undefined : quoted;
  }
  if (NO_VALUE.test(ahead)) return undefined;
  if (separator === " ")
    return /^[a-z]+\b(?![\d_-])|^\W/.test(ahead) ? undefined : spanAt(BARE_VALUE, text, valueAt);
  if (/^:[ \t]+$/.test(separator)) return afterColon(text, pair);
  // An image's tag or a host's port.
  if (separator === ":" && key.includes("-") && /^(?:v?\d+(?:\.\d|\b)|latest)/.test(ahead)) return undefined;
  return spanAt(BARE_VALUE, text, valueAt);
}

const LIST_START = /(?:\[\](?:string|interface \{\})\{|\[(?!redacted\]))\s{0,64}/y;
const BARE_ITEM = /(?:\[redacted\]|[^\s,"'\\[\]{}]){1,4096}/y;
const BETWEEN_ITEMS = /,\s{0,64}| /y;

/** A flag's name helps to read a crash. Its value, or a script, may be anything. */
export function flagNameIn(word: string): string {
  return /^(?:--[a-z][\w.-]*|-[a-z])(?:=|$)/i.exec(word)?.[0] ?? "";
}

function* argumentsAt(text: string, index: number): Generator<Span> {
  let gap = spanAt(LIST_START, text, index);
  while (gap) {
    const quoted = quotedAt(text, gap.end);
    const item = quoted ?? spanAt(BARE_ITEM, text, gap.end);
    if (!item) return;
    yield { start: item.start + flagNameIn(text.slice(item.start, item.end)).length, end: item.end };
    gap = spanAt(BETWEEN_ITEMS, text, quoted?.after ?? item.end);
  }
}

function holdsCredential(text: string, { key, keyAt, separator, valueAt }: Pair): boolean {
  if (separator === " ") return key.startsWith("--") && isSecretName(key);
  if (separator.includes("=")) return isSecretName(key) || /(?:signature|^sig)$/i.test(key);
  // The end of a path, of an object's name or of an ARN.
  if (/[/:]/.test(text[keyAt - 1] ?? "")) return false;
  if (!/^value$/i.test(key)) return isSecretName(key);
  // Any variable may hold a credential, whatever it is called.
  return (
    matchAt(AFTER_NAME, text, keyAt) !== null ||
    (!matchAt(AFTER_WORD, text, keyAt) && BEFORE_NAME.test(text.slice(valueAt, valueAt + LOOK)))
  );
}

export const mayHoldPair = (text: string): boolean => matchAt(KEY_END, text, 0) !== null;

/** In order, and without overlap. */
export function* credentialValuesIn(text: string): Generator<Span> {
  for (let index = 0, found; (found = matchAt(KEY_END, text, index));) {
    const [whole, ending = "", quote, separator = ""] = found;
    const stem = matchAt(KEY_START, text, found.index)?.[1] ?? "";
    index = found.index + whole.length;
    const keyAt = found.index - stem.length;
    const pair = { key: stem + ending, keyAt, isQuoted: quote !== undefined, separator, valueAt: index };
    const isList = /^(?:args|command)$/i.test(ending) && separator !== " ";
    const value = !isList && holdsCredential(text, pair) ? valueOf(text, pair) : undefined;
    for (const span of isList ? argumentsAt(text, index) : value ? [value] : []) {
      index = span.end;
      if (span.start < span.end) yield span;
    }
  }
}
