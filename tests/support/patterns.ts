// Finds regular expressions whose time can grow with the square of a text's length, without running them.
import { type AST, RegExpParser } from "@eslint-community/regexpp";

/** A repetition of at most this many is taken to cost a constant. */
const FEW = 4000;

// One character for each class that a pattern can tell apart, near enough.
const ALPHABET = [...Array.from({ length: 128 }, (_, code) => String.fromCharCode(code)), "é", "…"];

type Characters = ReadonlySet<string>;
const union = (sets: Characters[]): Characters => new Set(sets.flatMap((set) => [...set]));
const overlap = (left: Characters, right: Characters) => [...left].some((one) => right.has(one));

/** Every character that a part can consume. */
function charactersOf(node: AST.Node, flags: string): Characters {
  if (node.type === "Assertion") return new Set();
  if (node.type === "Backreference") return new Set(ALPHABET);
  if (node.type === "Quantifier") return charactersOf(node.element, flags);
  if (node.type === "Alternative") return union(node.elements.map((one) => charactersOf(one, flags)));
  if ("alternatives" in node) return union(node.alternatives.map((one) => charactersOf(one, flags)));
  const single = new RegExp(`^(?:${node.raw})$`, flags.replace(/[gym]/g, ""));
  return new Set(ALPHABET.filter((one) => single.test(one)));
}

const isOptional = (node: AST.Node): boolean =>
  node.type === "Quantifier"
    ? node.min === 0 || isOptional(node.element)
    : (node.type === "Group" || node.type === "CapturingGroup") &&
      node.alternatives.some(({ elements }) => elements.every(isOptional));

/** Whether each match of a part has a character that is not among these. */
function needsOtherThan(node: AST.Node, characters: Characters, flags: string): boolean {
  if (node.type === "Assertion" || node.type === "Backreference") return false;
  if (node.type === "Quantifier") return node.min > 0 && needsOtherThan(node.element, characters, flags);
  if ("alternatives" in node)
    return node.alternatives.every(({ elements }) =>
      elements.some((one) => needsOtherThan(one, characters, flags)),
    );
  return !overlap(charactersOf(node, flags), characters);
}

/** The parts that come before a part, nearest first, and those that follow it. */
function around(node: AST.Node): { before: AST.Node[]; after: AST.Node[] } {
  const { parent } = node;
  if (!parent) return { before: [], after: [] };
  const { before, after } = around(parent);
  if (parent.type === "Assertion") return { before, after: [parent, ...after] };
  if (parent.type !== "Alternative") return { before, after };
  const at = parent.elements.indexOf(node as AST.Element);
  return {
    before: [...parent.elements.slice(0, at).reverse(), ...before],
    after: [...parent.elements.slice(at + 1), ...after],
  };
}

function repetitionsIn(node: AST.Node): AST.Quantifier[] {
  if (node.type === "Quantifier") return [...(node.max > FEW ? [node] : []), ...repetitionsIn(node.element)];
  if (node.type === "Alternative") return node.elements.flatMap(repetitionsIn);
  return "alternatives" in node && node.type !== "ClassStringDisjunction"
    ? node.alternatives.flatMap(repetitionsIn)
    : [];
}

/** Whether only one attempt can enter each run of the characters that a repetition takes. */
function isEnteredOnce(repetition: AST.Quantifier, flags: string) {
  const taken = charactersOf(repetition, flags);
  const word = new Set(ALPHABET.filter((one) => /\w/.test(one)));
  const isWithin = (others: Characters) => [...taken].every((one) => others.has(one));
  const { before } = around(repetition);
  // As in `BEGIN(?:(?!BEGIN).)*`, it stops where the next attempt starts.
  const stopsAt = /^\(\?:\(\?!([\w-]+)\)/.exec(repetition.raw)?.[1];
  if (
    stopsAt &&
    before
      .map(({ raw }) => raw)
      .reverse()
      .join("")
      .startsWith(stopsAt)
  )
    return true;
  for (const [at, part] of before.entries()) {
    if (needsOtherThan(part, taken, flags)) return true;
    // An earlier repetition gives it a new start with each character that it gives back, unless something parts the two.
    const feeds = (other: Characters) =>
      overlap(other, taken) && !before.slice(0, at).some((one) => needsOtherThan(one, other, flags));
    if (repetitionsIn(part).some((other) => feeds(charactersOf(other, flags)))) return false;
    if (part.type !== "Assertion") continue;
    if (part.kind === "start") return !flags.includes("m") || !taken.has("\n");
    if (part.kind === "word" && !part.negate && isWithin(word)) return true;
    if (part.kind === "lookbehind" && part.negate)
      if (isWithin(union(part.alternatives.map((one) => charactersOf(one, flags))))) return true;
  }
  return flags.includes("y");
}

/** The unbounded repetitions that many attempts can each run through, only to fail after them. */
export function slowPartsOf({ source, flags }: Pick<RegExp, "source" | "flags">): string[] {
  const pattern = new RegExpParser().parsePattern(source, 0, source.length, { unicode: flags.includes("u") });
  const cannotFail = (one: AST.Quantifier) =>
    around(one).after.every(
      (part) => isOptional(part) || (part.raw === "$" && charactersOf(one, flags).size === ALPHABET.length),
    );
  return repetitionsIn(pattern)
    .filter((one) => !cannotFail(one) && !isEnteredOnce(one, flags))
    .map(({ raw }) => raw);
}
