import type { Check } from "./verdict";

const DEMANDS = new Map(
  Object.entries({
    exists: "be set",
    equals: "be",
    prefix: "start with",
    suffix: "end with",
    contains: "contain",
    regex: "match",
    in: "be one of",
    gt: "be above",
    lt: "be below",
    gte: "be at least",
    lte: "be at most",
    between: "be between",
    unique: "be unique",
    firedWithin: "have fired within",
  }),
);

/** What a check demands, in words that its wanted value completes: "must not start with". */
export function requirementOf({ operator, negate = false }: Pick<Check, "operator" | "negate">): string {
  const opposite = /^not[A-Z]/.test(operator) ? operator.slice(3).toLowerCase() : "";
  const isOpposite = DEMANDS.has(opposite);
  const demand = operator.startsWith("type") ? "be of type" : DEMANDS.get(isOpposite ? opposite : operator);
  return `must ${isOpposite === negate ? "" : "not "}${demand ?? operator}`;
}
