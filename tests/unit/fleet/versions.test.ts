import { expect, test } from "vitest";
import { KINDS } from "@/lib/store/kinds";
import type { Scope } from "@/lib/store/scope";
import {
  behind,
  childOf,
  deployment,
  git,
  layer,
  NEW,
  object,
  type Patch,
  release,
  sceneWith,
  spec,
  status,
} from "@/tests/unit/triage/world";
import { gather } from "./fleet";

const running = (name: string, image: string) => [
  layer(`shop/${name}`),
  deployment(
    `shop/${name}`,
    childOf(`shop/${name}`),
    spec({ template: { spec: { containers: [{ name, image }] } } }),
  ),
];
const charted = (chartVersion: string) =>
  release("shop/cache", status({ history: [{ status: "deployed", chartName: "redis", chartVersion }] }));
const others = ["StatefulSet", "DaemonSet"].map((kind) => object("apps/v1", kind, "other/thing"));
const estate = (...objects: Patch[]) => [git(), ...others, ...objects];

const staging = estate(
  ...running("web", "a.example.com/web:2"),
  ...running("same", "a.example.com/same:1"),
  charted("7.0.0"),
  layer("shop/new"),
  layer("bank/config"),
);
const prod = estate(
  ...running("web", "a.example.com/web:1"),
  ...running("same", "mirror.example.com/same:1"),
  charted("6.0.0"),
  layer("bank/config", behind),
);

test("differences come first, the most telling on top, and a mirror is none", async () => {
  const { items, differing } = await gather("fleet/versions", {
    staging,
    prod,
    spoke: [deployment("shop/web")],
  });
  expect(items.map(({ id, differences, absent }) => [id, ...differences, ...absent].join(" "))).toEqual([
    "Kustomization/shop/web images",
    "HelmRelease/shop/cache chart",
    "Kustomization/shop/new presence prod",
    "Kustomization/bank/config revision",
    "Kustomization/shop/same",
  ]);
  expect(differing).toBe(4);
  expect(items[1]!.variants.map(({ chart, clusters }) => [chart, clusters])).toEqual([
    ["redis 7.0.0", ["staging"]],
    ["redis 6.0.0", ["prod"]],
  ]);
});

test("what a viewer may not see is neither absent nor different", async () => {
  const list: Scope["list"] = (kind) => new Set(kind.id === KINDS.Deployment.id ? [] : ["shop"]);
  const narrow = sceneWith(prod, { key: "shop", list, patch: list });
  const { items } = await gather("fleet/versions", { staging, prod: narrow }, { differing: true });
  expect(items.map(({ id }) => id)).toEqual(["HelmRelease/shop/cache", "Kustomization/shop/new"]);
});

test("a commit is traced in each cluster", async () => {
  const { clusters } = await gather("fleet/commit", { staging, prod }, { revision: NEW.slice(-9) });
  expect(
    clusters.map(({ name, commit }) => [name, commit!.layers.counts.here, commit!.layers.counts.behind]),
  ).toEqual([
    ["staging", 4, 0],
    ["prod", 2, 1],
  ]);
});
