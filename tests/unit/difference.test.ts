import fc from "fast-check";
import { expect, test } from "vitest";
import { carriedOver, differenceOf } from "@/lib/base/difference";

const list = fc.array(fc.nat(9), { maxLength: 40, size: "max" });
const without = (items: number[], places: number[]) => items.filter((_, at) => !places.includes(at));

test("two lists are the same but for what is gone and come, repeated items included", () => {
  const property = fc.property(list, list, (before, after) => {
    const { gone, come } = differenceOf(before, after);
    expect(without(before, gone)).toEqual(without(after, come));
    expect(gone).toEqual([...before.keys()].filter((at) => gone.includes(at)));
    expect(come).toEqual([...after.keys()].filter((at) => come.includes(at)));
  });
  fc.assert(property, { numRuns: 500 });
});

test("while the order stays, only what was taken out or put in is named", () => {
  const some = fc.subarray([...Array(80).keys()]);
  const property = fc.property(some, some, (before, after) => {
    const { gone, come } = differenceOf(before, after);
    expect(gone.map((at) => before[at])).toEqual(before.filter((item) => !after.includes(item)));
    expect(come.map((at) => after[at])).toEqual(after.filter((item) => !before.includes(item)));
  });
  fc.assert(property);
});

test("each item that stays keeps its own entry, and only one that has come gets a new one", () => {
  const property = fc.property(list, list, (before, after) => {
    const difference = differenceOf(before, after);
    const entries = before.map((item, at) => ({ item, at }));
    const carried = carriedOver(
      entries,
      difference,
      difference.come.map((at) => ({ item: after[at]!, at: -1 })),
    );
    const places = carried.map(({ at }) => at);
    expect(carried.map(({ item }) => item)).toEqual(after);
    expect(without(places, difference.come)).toEqual(without([...before.keys()], difference.gone));
    expect(places.filter((at) => at < 0)).toHaveLength(difference.come.length);
  });
  fc.assert(property, { numRuns: 500 });
});
