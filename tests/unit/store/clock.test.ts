import fc from "fast-check";
import { expect, test } from "vitest";
import { isWithin, MINUTE } from "@/lib/base/time";
import { isRecent } from "@/lib/store/clock";
import type { Cluster } from "@/lib/store/cluster";
import { derivedEach } from "@/lib/store/each";
import { Store } from "@/lib/store/store";

const time = fc.oneof(
  fc.nat(5 * MINUTE),
  fc.nat(5).map((whole) => whole * MINUTE),
  fc.nat(300 * MINUTE),
);

test("as the clock moves either way, a result is worked out again just when its deadline is crossed", () => {
  const property = fc.property(
    fc.array(fc.record({ span: time, since: time }), { minLength: 1 }),
    fc.array(time, { minLength: 5 }),
    (waits, times) => {
      const cluster = new Store().cluster();
      let looks = 0;
      const young = derivedEach(
        () => waits,
        (scene: { cluster: Cluster; now: number }, { span, since }) => {
          looks++;
          return [isRecent(scene, span, since)];
        },
      );
      let last: boolean[] = [];
      for (const now of times) {
        const expected = waits.map(({ span, since }) => isWithin(span, since, now));
        looks = 0;
        expect(young({ cluster, now })).toEqual(expected);
        expect(looks).toBe(expected.filter((one, at) => one !== last[at]).length);
        last = expected;
      }
    },
  );
  fc.assert(property, { numRuns: 300 });
});
