import { expect, test } from "vitest";
import { carriedOver, clusterShownAt, placed } from "@/components/live/place";
import { findingOfKey } from "@/lib/api/fleet/keys";

const ARN = "arn:aws:eks:eu-west-1:111122223333:cluster/prod";
const FLEET = ["staging", ARN];

function partsOf(address: string) {
  const { pathname, searchParams } = new URL(address, "http://localhost");
  return [pathname, searchParams] as const;
}

test.each([
  ["/", FLEET, undefined],
  ["/?key=staging/x", FLEET, undefined],
  ["/?finding=x", FLEET, "staging"],
  ["/layers", FLEET, "staging"],
  [placed("/layers?q=a", { cluster: ARN }), FLEET, ARN],
  [placed("/", { cluster: "a&at=1 #" }), FLEET, "a&at=1 #"],
  ["/fleet?cluster=staging", FLEET, undefined],
  ["/layers", ["staging"], undefined],
  ["/layers?cluster=staging", ["staging"], undefined],
  ["/layers?cluster=prod", ["staging"], "prod"],
])("%s among %j shows %s", (address, names, shown) => {
  expect(clusterShownAt(...partsOf(address), names)).toBe(shown);
});

test.each([
  ["/timeline?window=7d&incident=i1&cluster=staging", "prod", "/timeline?window=7d"],
  ["/objects?kind=HelmRelease&selected=a&offset=100", "prod", "/objects?kind=HelmRelease"],
  ["/object?ref=HelmRelease/a/b&tab=logs&pod=b-1", "prod", "/object?ref=HelmRelease/a/b&tab=logs"],
  ["/?severity=critical&finding=x&cluster=staging", undefined, "/?severity=critical"],
  ["/layers?q=web", undefined, "/"],
  ["/fleet?tab=versions", "prod", "/"],
])("switching %s to %s keeps %s", (address, cluster, kept) => {
  expect(carriedOver(...partsOf(address), cluster)).toBe(kept);
});

test("a row's key tells its cluster, though names hold slashes and begin alike", () => {
  const names = ["eks", "eks/prod"];
  expect(findingOfKey("eks/prod/a/b", names)).toEqual({ cluster: "eks/prod", id: "a/b" });
  expect(findingOfKey("eks/a/b", names)).toEqual({ cluster: "eks", id: "a/b" });
  expect(findingOfKey("0123456789abcdef", names)).toBeUndefined();
});
