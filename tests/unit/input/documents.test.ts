import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { dump } from "js-yaml";
import { readDocuments } from "@/lib/input/documents";
import { checkSize, decodeFile, Unreadable } from "@/lib/input/file";

const read = (text: string, options = {}) =>
  readDocuments({ name: "in.yaml", text }, options).map(({ value }) => value);
const plain = (value: unknown) => JSON.parse(JSON.stringify(value));

const objects = fc.array(
  fc
    .record(
      { apiVersion: fc.constant("v1"), kind: fc.string(), spec: fc.jsonValue({ maxDepth: 2 }) },
      { noNullPrototype: true },
    )
    .map(plain),
  { minLength: 1, maxLength: 5 },
);
const writers = fc.constantFrom<(value: unknown) => string>(
  (value) => dump(value),
  (value) => `--- # next\n${dump(value)}`,
  (value) => `${dump(value)}...\n`,
  (value) => `# a comment\n---\n---\n${dump(value)}`.replaceAll("\n", "\r\n"),
  (value) => ["```yaml", dump(value), "```\n"].join("\n"),
  (value) => `\uFEFF${dump(value)}`,
  (value) => `${JSON.stringify(value)}\n`,
  (value) => `${JSON.stringify(value, null, 4)}\n`,
);

describe("documents", () => {
  test("come back whole, however they were written and appended", () => {
    fc.assert(
      fc.property(objects, fc.infiniteStream(writers), (values, write) => {
        expect(read(values.map((value) => write.next().value(value)).join(""))).toEqual(values);
      }),
      { numRuns: 300 },
    );
  });

  test("any text is either read or refused with a line that exists", () => {
    const pieces = [
      "---",
      "...",
      "\n",
      "\n",
      " ",
      "{",
      "}",
      "[",
      "]",
      '"',
      "'",
      "\\",
      "a:",
      "kind: ",
      "- ",
      "&a ",
      "*a",
      "#",
      "%",
      "|",
      "<<: ",
      "!!x ",
      ",",
    ];
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 25 }), (text) => {
        try {
          read(text);
        } catch (error) {
          expect(error).toBeInstanceOf(Unreadable);
          expect((error as Unreadable).line).toBeLessThanOrEqual(text.split("\n").length + 1);
        }
      }),
      { numRuns: 3000 },
    );
  });

  test("a separator inside a block of text separates nothing", () => {
    expect(read("data: |\n  ---\n  kind: x\nkind: y\n")).toEqual([{ data: "---\nkind: x\n", kind: "y" }]);
  });

  test("timestamps and the key `on` stay text, and merge keys work", () => {
    expect(read("a: &a {on: 2026-01-01T00:00:00Z}\nb: {<<: *a, n: 1}")[0]).toMatchObject({
      b: { on: "2026-01-01T00:00:00Z", n: 1 },
    });
  });

  test("scalars can be kept as written", () => {
    expect(read("a: [1.10, 010, true, null]", { scalarsAsText: true })).toEqual([
      { a: ["1.10", "010", "true", null] },
    ]);
  });

  test.each([
    ["a YAML error in a later document", "a: 1\n---\nb: 1\n c: 2\n", /in\.yaml, line 4: bad indentation/],
    ["a JSON error", '{\n"a": 1,\n"b" 2\n}', /in\.yaml, line 3: /],
    [
      "JSON that was cut short",
      '\n{"items": [\n{"a": 1},\n',
      /line 3: the JSON that begins on line 2 is never closed/,
    ],
    ["deep JSON", "[".repeat(100_000) + "]".repeat(100_000), /line 1: it nests deeper than the limit of 200/],
    ["deep YAML", `a: ${"[".repeat(100_000)}`, /line 1: it nests deeper than the limit of 200/],
    ["an alias that holds itself", "a: &a [*a]", /aliases expand past the limit/],
    [
      "aliases that multiply",
      Array.from({ length: 30 }, (_, n) => `k${n}: &k${n} [${n ? Array(9).fill(`*k${n - 1}`) : "x"}]`).join(
        "\n",
      ),
      /aliases expand past the limit/,
    ],
  ])("%s is refused with its place", (_name, text, message) => {
    expect(() => read(text)).toThrow(message);
  });
});

describe("files", () => {
  const text = "kind: Ünïcode\n";
  test.each([
    ["UTF-8 with a mark", Buffer.from(`\uFEFF${text}`)],
    ["UTF-16LE with a mark", Buffer.from(`\uFEFF${text}`, "utf16le")],
    ["UTF-16BE with a mark", Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
    ["UTF-16LE", Buffer.from(text, "utf16le")],
    ["UTF-16BE", Buffer.from(text, "utf16le").swap16()],
  ])("%s is decoded", (_name, bytes) => {
    expect(decodeFile("f", bytes).text).toBe(text);
  });

  test("binary, compressed and oversized files say what they are", () => {
    expect(() => decodeFile("f", Buffer.from("a: 1\nb\0"))).toThrow("f, line 2: it holds binary data");
    expect(() => decodeFile("f", Buffer.from([0x1f, 0x8b, 8]))).toThrow("gunzip");
    expect(() => checkSize("f", 501 * 2 ** 20)).toThrow("f is over the limit of 500 MB");
  });
});

test.each([
  ["alone", "", 1],
  ["after an empty line", "\n", 1],
  ["twice", "", 2],
])("JSON on one line keeps a value that looks like a typed command: %s", (_, before, times) => {
  const value = { hint: "$ kubectl get pods", kind: "Note" };
  const text = before + `${JSON.stringify(value)}\n`.repeat(times);
  const values = readDocuments({ name: "note.json", text }).map((one) => one.value);
  expect(values).toEqual(Array(times).fill(value));
});
