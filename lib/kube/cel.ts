import { Environment } from "@marcbachmann/cel-js";
import { type Fields, isFields, isList } from "@/lib/base/fields";
import { readPattern } from "@/lib/base/pattern";
import { derived } from "@/lib/store/derived";

const environment = new Environment({
  enableOptionalTypes: true,
  homogeneousAggregateLiterals: false,
  unlistedVariablesAreDyn: true,
}).registerFunction("string.matchesInGo(string): bool", (text: string, source: string) => {
  const pattern = readPattern(source);
  if (pattern.error) throw new Error(pattern.error.reason);
  return pattern.finds(text);
});

// The library's own `matches` uses RegExp, which reads patterns differently and can take exponential time.
const STRING_OR_MATCHES =
  /\b[rR](?:"[^"]*"|'[^']*')|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|\.\s*matches\b(?=\s*\()/g;

/** CEL tells integers from doubles, and an absent key from an undefined one. */
function forCel(value: unknown): unknown {
  if (typeof value === "number") return Number.isInteger(value) ? BigInt(value) : value;
  if (isList(value)) return value.map(forCel);
  if (!isFields(value)) return value;
  const present = Object.entries(value).filter(([, field]) => field !== undefined);
  return new Map(present.map(([key, field]) => [key, forCel(field)]));
}

const variablesOf = derived((variables: Fields) =>
  Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, forCel(value)])),
);

/** As Kubernetes and Flux would evaluate it. It throws where they would fail, and for a function that the library lacks. */
export function evaluateCel(expression: string, variables: Fields): unknown {
  const inGo = expression.replace(STRING_OR_MATCHES, (found) =>
    found.startsWith(".") ? ".matchesInGo" : found,
  );
  return environment.evaluate(inGo, variablesOf(variables));
}
