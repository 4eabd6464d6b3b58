// As much of Go's `fmt` as a gate is likely to use. The rest is unknowable, never guessed.
import { limitLength, UnknowableError } from "./errors";
import { bytesOf, entriesOf, floatOf, goType, integerOf, isMap, isNil, itemsOf, known } from "./values";

function formatFloat(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
  if (Object.is(value, -0)) return "-0";
  const [digits = "", exponent = ""] = value.toExponential().split("e");
  if (Number(exponent) >= -4 && Number(exponent) < 6) return String(value);
  return `${digits}e${exponent.charAt(0)}${exponent.slice(1).padStart(2, "0")}`;
}

function formatWith(value: unknown, formatLeaf: (leaf: unknown) => string): string {
  if (isNil(known(value))) return "<nil>";
  const items = itemsOf(value);
  if (items) return `[${items.map((item) => formatWith(item, formatLeaf)).join(" ")}]`;
  if (!isMap(value)) return formatLeaf(value);
  const pairs = entriesOf(value).map(([key, item]) => `${formatLeaf(key)}:${formatWith(item, formatLeaf)}`);
  return `map[${pairs.join(" ")}]`;
}

function formatScalar(value: unknown): string {
  const float = floatOf(value);
  return float === undefined ? String(integerOf(value) ?? value) : formatFloat(float);
}

/** `%v`. */
export function formatValue(value: unknown): string {
  return typeof value === "string" ? value : formatWith(value, formatScalar);
}

/** `fmt.Sprint`, which puts a space between two operands when neither is a string. */
export function sprint(values: readonly unknown[]): string {
  const spaced = (index: number): boolean =>
    index > 0 && typeof values[index] !== "string" && typeof values[index - 1] !== "string";
  return values.map((value, index) => (spaced(index) ? " " : "") + formatValue(value)).join("");
}

const SHORT_ESCAPES = new Map(
  [...'\x07\b\f\n\r\t\v"\\'].map((raw, index) => [raw, 'abfnrtv"\\'.charAt(index)]),
);

function quote(text: string): string {
  const escaped = text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const [letter, width] = code < 0x80 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
    return `\\${SHORT_ESCAPES.get(character) ?? letter + code.toString(16).padStart(width, "0")}`;
  });
  return `"${escaped}"`;
}

// `toFixed` rounds an exact half up, and Go rounds it to the even digit.
function fixed(size: number, precision: number): string {
  const exact = size.toFixed(100);
  const cut = exact.indexOf(".") + 1 + precision;
  const kept = exact.slice(0, precision === 0 ? cut - 1 : cut);
  return /^50*$/.test(exact.slice(cut)) && /[02468]$/.test(kept) ? kept : size.toFixed(precision);
}

interface Directive {
  flags: string;
  width: number;
  precision?: number;
  verb: string;
}

function pad(text: string, { flags, width }: Directive): string {
  const gap = Math.max(0, width - [...text].length);
  return flags.includes("-") ? text + " ".repeat(gap) : (flags.includes("0") ? "0" : " ").repeat(gap) + text;
}

function signed(negative: boolean, digits: string, directive: Directive): string {
  const { flags, width, verb } = directive;
  const sign = negative ? "-" : flags.includes("+") && verb !== "v" ? "+" : flags.includes(" ") ? " " : "";
  const zeroed = flags.includes("0") && !flags.includes("-");
  return zeroed ? sign + digits.padStart(width - sign.length, "0") : pad(sign + digits, directive);
}

function unsupported(what: string): UnknowableError {
  return new UnknowableError(`Sluice does not evaluate ${what} in printf`);
}

const RADIX: Record<string, number> = { d: 10, v: 10, x: 16, o: 8, b: 2 };

/** Undefined when the verb does not suit the value. */
function formatSuited(value: unknown, directive: Directive): string | undefined {
  const { verb, precision } = directive;
  if (typeof value === "boolean") return "tv".includes(verb) ? pad(String(value), directive) : undefined;
  if (typeof value === "string") {
    const text = [...value].slice(0, precision).join("");
    if (verb !== "x")
      return "svq".includes(verb) ? pad(verb === "q" ? quote(text) : text, directive) : undefined;
    if (directive.flags.includes(" ")) throw unsupported("% x");
    const bytes = [...bytesOf(value)].slice(0, precision);
    return pad(bytes.map((byte) => byte.toString(16).padStart(2, "0")).join(""), directive);
  }
  const integer = integerOf(value);
  if (integer !== undefined) {
    const radix = RADIX[verb];
    if (verb === "q" || precision !== undefined) throw unsupported(`this %${verb} of an integer`);
    return radix ? signed(integer < 0, integer.toString(radix).replace("-", ""), directive) : undefined;
  }
  const float = floatOf(value) ?? NaN;
  const size = Math.abs(float);
  if (!"vfxb".includes(verb)) return undefined;
  const plain = verb === "v" && precision === undefined;
  if (!(size < 1e21) || !(plain || (verb === "f" && (precision ?? 6) < 50)))
    throw unsupported(`this %${verb} of a float`);
  return signed(
    float < 0 || Object.is(float, -0),
    plain ? formatFloat(size) : fixed(size, precision ?? 6),
    directive,
  );
}

function formatOperand(operand: unknown, directive: Directive): string {
  const { verb, flags } = directive;
  if (!"vsdqtfxobT".includes(verb) || flags.includes("#") || (verb === "q" && flags.includes("+")))
    throw unsupported(`%${flags}${verb}`);
  if (isNil(operand)) return "vT".includes(verb) ? pad("<nil>", directive) : `%!${verb}(<nil>)`;
  if (verb === "T") return formatSuited(goType(operand), { ...directive, verb: "s" }) ?? "";
  return formatWith(operand, (leaf) => {
    const suited = formatSuited(leaf, directive);
    if (suited !== undefined) return suited;
    if (flags.includes("+")) throw unsupported(`%+${verb} of a ${goType(leaf)}`);
    return `%!${verb}(${goType(leaf)}=${formatSuited(leaf, { ...directive, verb: "v" })})`;
  });
}

export function sprintf(format: string, operands: readonly unknown[]): string {
  let used = 0;
  let length = 0;
  const text = format.replace(
    /%([-+ 0#]*)(\d*)(?:\.(\d*))?(.?)/gsu,
    (_, flags: string, width: string, precision: string | undefined, verb: string) => {
      if (verb === "%") return "%";
      if (verb === "" && precision === undefined) return "%!(NOVERB)";
      if (verb === "" || "[*".includes(verb) || width.length > 3) throw unsupported("this directive");
      if (used >= operands.length) return `%!${verb}(MISSING)`;
      const digits = precision === undefined ? undefined : Number(precision);
      const piece = formatOperand(operands[used++], { flags, width: Number(width), precision: digits, verb });
      limitLength((length += piece.length));
      return piece;
    },
  );
  const extra = operands
    .slice(used)
    .map((value) => (isNil(value) ? "<nil>" : `${goType(value)}=${formatValue(value)}`));
  return extra.length > 0 ? `${text}%!(EXTRA ${extra.join(", ")})` : text;
}
