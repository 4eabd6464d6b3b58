import fc from "fast-check";
import { expect, test } from "vitest";
import { type Bucket, copyOf, NO_BUCKETS } from "@/lib/store/buckets";

const NAMESPACES = [...Array(40).keys()].map(String);

function bucketOf(isEmpty: boolean) {
  const bucket = copyOf();
  if (!isEmpty) bucket.set("one", { apiVersion: "v1", kind: "Pod", metadata: { name: "one" } });
  return bucket;
}

test("every version holds what a plain map would, and any two tell where they differ", () => {
  const write = fc.tuple(fc.constantFrom(...NAMESPACES), fc.boolean());
  fc.assert(
    fc.property(fc.array(fc.array(write, { maxLength: 3 }), { maxLength: 12 }), (batches) => {
      const versions = [{ buckets: NO_BUCKETS, plain: new Map<string, Bucket>() }];
      for (const batch of [NAMESPACES.slice(10).map((name) => [name, false] as const), ...batches]) {
        const written = new Map(batch.map(([name, isEmpty]) => [name, bucketOf(isEmpty)]));
        const { buckets, plain } = versions.at(-1)!;
        const held = [...new Map([...plain, ...written])].filter(([, bucket]) => bucket.size > 0);
        versions.push({ buckets: buckets.with(written), plain: new Map(held) });
      }
      for (const { buckets, plain } of versions) {
        expect([buckets.size, [...buckets.all().keys()].sort()]).toEqual([
          plain.size,
          [...plain.keys()].sort(),
        ]);
        expect(NAMESPACES.filter((name) => buckets.get(name) !== plain.get(name))).toEqual([]);
        for (const other of versions)
          expect(buckets.namespacesUnlike(other.buckets).sort()).toEqual(
            NAMESPACES.filter((name) => plain.get(name) !== other.plain.get(name)).sort(),
          );
      }
    }),
  );
});
