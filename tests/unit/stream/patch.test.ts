import fc from "fast-check";
import { expect, test } from "vitest";
import { applyPatch, diff } from "@/lib/stream/patch";

const wire = (value: unknown) => JSON.parse(JSON.stringify(value));

// Few keys and values, so that two random documents have much in common.
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, 0, 1, "a", "b", true),
    fc.array(tie("value"), { maxLength: 5 }),
    fc.dictionary(
      fc.constantFrom("id", "name", "ref", "set", "items", "__proto__"),
      fc.option(tie("value"), { nil: undefined }),
    ),
  ),
}));

test("a patch turns any document into any other", () => {
  fc.assert(
    fc.property(value, value, (before, after) => {
      const patch = diff(before, after);
      expect(patch ? applyPatch(wire(before), wire(patch)) : wire(before)).toEqual(wire(after));
      expect(diff(after, wire(after))).toBeUndefined();
    }),
    { numRuns: 3000 },
  );
});

test("a new first row costs only itself, and the other rows stay the same objects", () => {
  const rows = Array.from({ length: 1000 }, (_, id) => ({ id: `row ${id}`, text: "x".repeat(100) }));
  const patch = diff({ rows }, wire({ rows: [{ id: "new" }, ...rows.slice(0, -1)] }));
  expect(patch).toEqual({ fields: [["rows", { items: [{ set: { id: "new" } }, { from: 0, count: 999 }] }]] });
  expect((applyPatch({ rows }, patch) as { rows: unknown[] }).rows[500]).toBe(rows[499]);
});
