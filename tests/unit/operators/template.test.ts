import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { render, syntaxProblem } from "@/lib/operators/template/render";
import { DATA, NOTES, OUTPUTS, UNPARSABLE } from "./template-cases";

const TUESDAY_NOON = Date.parse("2026-12-01T12:00:00Z");
const scopeWith = (notes: Record<string, string> = NOTES) => ({
  data: DATA,
  now: TUESDAY_NOON,
  notes: new Map(Object.entries(notes)),
});

function outputOf(source: string) {
  const rendered = render(source, scopeWith());
  return rendered.type === "text" ? rendered.text : rendered.type === "error" ? null : rendered;
}

describe("as Go does", () => {
  test.each(OUTPUTS)("%j", (source, output) => expect(outputOf(source)).toBe(output));

  test.each(UNPARSABLE)("refuses %j", (source) =>
    expect(syntaxProblem(source, scopeWith())).toEqual(expect.any(String)),
  );

  test.each([
    ['{{ printf "%12.2T" .m.zz }}|', "<nil>|"],
    ["{{ slice .s .z }}", null],
    ["{{ slice .s (.n) }}", "lo World"],
    ["{{ .huge }} {{ .big }} {{ .tiny }}", "1.2345675e+06 12345678 1e-05"],
    ['{{ printf "%.0f" .f }}', "2"],
    ["{{ .missing }}", ""],
    ["{{ .missing.x }}", null],
    ["{{ (.missing).x }}", ""],
    ["{{ eq .n 3.0 }}", null],
    ['{{ eq .missing "a" }}', "false"],
    ["{{ toLower .missing }}", null],
    ["{{ or .t .missing.x }}", "true"],
    ["{{ broken }}", "pre"],
    ['{{ len (split .s " ") }}', "0"],
    ["{{ listHas .ln 1 }}", "false"],
  ])("the corner %j", (source, output) => expect(outputOf(source)).toBe(output));
});

test.each([
  ["{{ weekday }} {{ weekend }}", "true false"],
  [
    '{{ timeInWindow "12:00" "13:00" }} {{ timeInWindow "9:00" "12:00" }} {{ timeInWindow "22:00" "13:00" }}',
    "true false false",
  ],
  ['{{ timeSince "2026-12-01T11:00:00Z" }} {{ timeSince "soon" }}', "3600 0"],
  [
    '{{ isExpired "2026-10-31" "30d" }} {{ isExpired "2026-11-30T12:00:00Z" "1w" }} {{ isExpired .missing "1s" }}',
    "true false false",
  ],
])("reads the clock in %j", (source, output) => expect(outputOf(source)).toBe(output));

test("a function that Sluice lacks is unknown, even where it is not reached", () => {
  expect(outputOf("{{ or true (semverGt .s 1) }}")).toEqual({
    type: "unknown",
    reason: expect.stringContaining("semverGt"),
  });
});

test("never reaches a JavaScript prototype", () => {
  expect(outputOf("{{ .constructor }}{{ .m.__proto__ }}{{ index .m `toString` }}")).toBe("");
  expect(outputOf("{{ constructor }}")).toMatchObject({ type: "unknown" });
});

describe("limits", () => {
  const doubling = Object.fromEntries(
    Array.from({ length: 30 }, (_, n) => [`n${n}`, n ? `{{ or n${n - 1} n${n - 1} }}` : ""]),
  );

  test.each([
    ["notes that call each other", "{{ a }}", { a: "{{ b }}", b: "{{ a }}" }, /100 levels/],
    [
      "a template that calls itself",
      '{{ define "t" }}{{ template "t" }}{{ end }}{{ template "t" }}',
      {},
      /100 levels/,
    ],
    ["deep parentheses", `{{ ${"(".repeat(20_000)}1${")".repeat(20_000)} }}`, {}, /100 levels/],
    ["deep blocks", "{{ if 1 }}".repeat(10_000), {}, /100 levels/],
    ["a billion calls", "{{ n29 }}", doubling, /steps/],
    ["a long loop", "{{ range 1000000000 }}{{ end }}", {}, /steps/],
    ["a huge value", '{{ repeat "ab" 1000000000 }}', {}, /characters/],
    [
      "a value that doubles",
      '{{ $x := "a" }}{{ range 99 }}{{ $x = print $x $x }}{{ end }}',
      {},
      /characters/,
    ],
  ])("stop %s", (_, source, notes, reason) => {
    expect(render(source, scopeWith(notes))).toEqual({
      type: "unknown",
      reason: expect.stringMatching(reason),
    });
  });
});

test("any text gives a result, and what does not parse never renders", () => {
  const words =
    '{{ }} {{- -}} ( ) | := $x $ . .m .s.x " ` \\ \' if else end range with define 1 0x 1e printf "%5.2d" index eq nil /* */ ,';
  const piece = fc.oneof(
    { weight: 9, arbitrary: fc.constantFrom(...words.split(" ")) },
    { weight: 1, arbitrary: fc.string({ unit: "binary" }) },
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), fc.constantFrom(" ", ""), (pieces, gap) => {
      const source = `{{${pieces.join(gap)}}}`;
      const { type } = render(source, scopeWith());
      return syntaxProblem(source, scopeWith()) === undefined || type === "error";
    }),
    { numRuns: 3000 },
  );
});
