import { type Fields, isFields, isList } from "@/lib/base/fields";
import { isSecretName, SECRET_ENDING } from "./credentials/names";
import { credentialValuesIn, flagNameIn, mayHoldPair } from "./credentials/pairs";

export const REDACTED = "[redacted]";

const KEY_LABEL = "[A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----";
const KEY_LINE = String.raw`(?:\s|\\{1,4}[rn]){1,64}(?:[\w+/=]{16,}|(?:Proc-Type|DEK-Info): [\w,-]+)`;

// Credentials that are known by their form. Every repetition is bounded or anchored on a literal, so that a long
// message cannot make these slow.
const FORMATS: [RegExp, string][] = [
  [new RegExp(`-----BEGIN ${KEY_LABEL}(?:(?!-----)[^]){0,32768}-----END ${KEY_LABEL}`, "g"), REDACTED],
  // A message may end inside a key, and the tail of a log may begin inside one.
  [new RegExp(`-----BEGIN ${KEY_LABEL}(?:${KEY_LINE}){1,512}`, "g"), REDACTED],
  [new RegExp(String.raw`^(?:[\w+/=]{1,80}\r?\n){1,512}-----END ${KEY_LABEL}`), REDACTED],
  [/\bAGE-(?:SECRET-KEY|PLUGIN)-[A-Z\d-]{16,}/g, REDACTED],
  // `git@` is the conventional SSH user, and no secret.
  [/:\/\/(?!git@)[^\s/'"]{1,2048}@/g, `://${REDACTED}@`],
  // A password with a slash in it, unlike a port with a path and a digest after it.
  [/:\/\/[\w.%+-]{0,256}:(?!\d{1,5}\/)(?:(?!:\/\/)[^\s'"]){1,512}@(?!sha\d)/g, `://${REDACTED}@`],
  // Whoever has the address of a chat's webhook can post to it.
  [
    /\b(hooks\.slack\.com\/(?:services|triggers|workflows)\/|discord(?:app)?\.com\/api\/webhooks\/|webhook\.office\.com\/webhookb2\/)[\w/@-]+/g,
    `$1${REDACTED}`,
  ],
  // MySQL's address has no scheme.
  [/(?<![\w.-])[\w.-]{1,64}:[^\s@"']{1,256}(?=@tcp\()/g, REDACTED],
  // Go takes the start of such a password for a port, and quotes it.
  [/( invalid port \\?":)(?<=\[redacted\]@\S{1,512} invalid port \\?":)[^"\\]+/g, `$1${REDACTED}`],
  [/\b(Bearer|Basic) (?=[\w.~+/-]{0,64}[\d=])[\w.~+/=-]{12,}/g, `$1 ${REDACTED}`],
  [/(authorization\\{0,7}["']?: ?\[?\\{0,7}["']?(?:bearer|basic|token) )[\w.~+/=-]+/gi, `$1${REDACTED}`],
  // A registry login in a Docker configuration.
  [/("auth\\{0,7}": ?\\{0,7}")[A-Za-z\d+/=]{12,}/g, `$1${REDACTED}`],
  [/\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-)[\w-]{12,}|\b(?:AKIA|ASIA)[0-9A-Z]{16}\b/g, REDACTED],
  [/(?<![\w-])eyJ[\w-]{8,4096}\.[\w-]{8,}\.[\w-]*/g, REDACTED],
];

// Nearly all text is a name, a time or a word, which these pass over quickly.
const MAY_HOLD_FORMAT = /@|PRIVATE KEY|AGE-|Bearer|Basic|auth|gh[pousr]_|pat[_-]|xox|A[KS]IA|eyJ|hooks?[./]/i;
const MAY_BE_MASKED = new RegExp(`env|args|command|headers|data|${SECRET_ENDING.source}`, "i");

function redactOnce(raw: string): string {
  const text = MAY_HOLD_FORMAT.test(raw)
    ? FORMATS.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), raw)
    : raw;
  if (!mayHoldPair(text)) return text;
  let [result, from] = ["", 0];
  for (const { start, end } of credentialValuesIn(text)) {
    result += text.slice(from, start) + REDACTED;
    from = end;
  }
  return result + text.slice(from);
}

// A pair is judged by the text around it, which a mask may change. Real text has settled by the second pass.
const MOST_PASSES = 5;

/** Removes credentials from a message, URL or log. Doing it again changes nothing. */
export function redactText(raw: string): string {
  let [before, text] = [raw, redactOnce(raw)];
  for (let pass = 1; text !== before && pass < MOST_PASSES; pass++) [before, text] = [text, redactOnce(text)];
  return text;
}

const VARIABLES =
  /^(?:env|environment|httpHeaders|stringData)$|(?:^e|E)nv(?:s|Vars|ironmentVariables)$|[a-z]Env$/;
const ARGUMENTS = /^(?:args|command)$|[a-z]Args$/;

const isScalar = (value: unknown): boolean =>
  typeof value === "number" || (typeof value === "string" && value !== "");
const withoutValue = (entry: Fields): Fields =>
  redactFields(isScalar(entry.value) ? { ...entry, value: REDACTED } : entry);

/** Names stay: of a list of `name` and `value`, of a map, or of `NAME=value` and `--flag=value` items. */
function namesOnly(value: unknown, nameIn: (item: string) => string): unknown {
  const mask = (item: unknown, name: string): unknown => {
    // AWS's kinds go one level deeper: `environment.variables`.
    if (isFields(item)) return isFields(item.variables) ? namesOnly(item, nameIn) : withoutValue(item);
    if (!isScalar(item)) return redactValue(item);
    return name === item ? item : name + REDACTED;
  };
  if (isList(value)) return value.map((item) => mask(item, nameIn(String(item))));
  if (!isFields(value)) return mask(value, "");
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [
      name,
      name === "variables" ? namesOnly(item, nameIn) : mask(item, ""),
    ]),
  );
}

const variableNameIn = (item: string): string => /^\w+=/.exec(item)?.[0] ?? "";

/** By the field's name, so that it holds at any depth and for kinds that Sluice does not know. */
export function redactField(name: string, value: unknown): unknown {
  if (!MAY_BE_MASKED.test(name)) return redactValue(value);
  // One word, as in `env: production` or `command: restart`, is a setting that an operator's gate may read.
  const isWord = typeof value === "string" && /^(?:env|command)$/.test(name) && /^[a-z-]+$/i.test(value);
  // So is any single `environment`, such as `prod-eu-1`. Only a map or a list of that name holds variables.
  if (name === "environment" && isScalar(value)) return redactValue(value);
  if (VARIABLES.test(name) && !isWord) return namesOnly(value, variableNameIn);
  if (ARGUMENTS.test(name) && !isWord) return namesOnly(value, flagNameIn);
  return isScalar(value) && isSecretName(name) ? REDACTED : redactValue(value);
}

export function redactValue(value: unknown): unknown {
  if (typeof value === "string") return redactText(value);
  if (isList(value)) return value.map(redactValue);
  return isFields(value) ? redactFields(value) : value;
}

/** Redacts all text at any depth, variables and arguments, and any value whose name is that of a secret. */
export function redactFields(fields: Fields): Fields {
  const result: Fields = {};
  for (const [name, value] of Object.entries(fields)) {
    if (name === "__proto__") continue;
    const isPair = name === "value" && typeof fields.name === "string" && isSecretName(fields.name);
    result[name] = isPair && isScalar(value) ? REDACTED : redactField(name, value);
  }
  return result;
}
