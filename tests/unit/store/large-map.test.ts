import fc from "fast-check";
import { expect, test } from "vitest";
import { LargeMap } from "@/lib/base/large-map";

test("it holds what a Map would, before and after it has spread", () => {
  const KEYS = [1, 2, ...[...Array(12).keys()].map((n) => `shop_web-${n}_apps_Deployment`)];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...KEYS), { maxLength: 60, size: "max" }), (toggled) => {
      const [large, plain] = [new LargeMap<string | number, number>(3), new Map<string | number, number>()];
      for (const [value, key] of [...toggled, ...toggled].entries()) {
        if (plain.delete(key)) large.delete(key);
        else large.add(key, plain.set(key, value).get(key)!);
        expect(KEYS.map((one) => large.get(one))).toEqual(KEYS.map((one) => plain.get(one)));
        expect(large.isEmpty()).toBe(plain.size === 0);
      }
    }),
  );
});
