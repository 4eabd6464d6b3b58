import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { OPERATIONS } from "@/lib/api/registry";
import { graphOf } from "@/lib/flux/graph/graph";
import { type Link, schedule } from "@/lib/flux/graph/waves";
import { ingest } from "@/lib/store/ingest";
import { refId } from "@/lib/store/ref";
import { Store } from "@/lib/store/store";
import {
  failing,
  gitRepository,
  helmChart,
  helmRelease,
  helmRepository,
  kustomization,
  ownedBy,
} from "@/tests/support/manifests";
import { sceneOf } from "@/tests/support/scene";
import { after, applying, controller, crd, hr, inventory, ks, object } from "./builders";
import { atOnce } from "@/lib/store/steps";

const nodesOf = (objects: unknown[]) =>
  Object.fromEntries(graphOf(sceneOf(objects).cluster).nodes.map((node) => [node.id, node]));
const orderOf = (objects: unknown[]) => OPERATIONS["layers/order"].answer(sceneOf(objects), {});

describe("any graph", () => {
  const scheduled = (size: number, links: Link[]) => atOnce(schedule(size, links));

  const SIZE = 9;
  const index = fc.nat(SIZE - 1);
  const type = fc.constantFrom<Link["type"]>("applies", "dependsOn", "source", "health");
  const graphs = fc.array(fc.record({ from: index, to: index, type }), { maxLength: 14 });
  const declared = (links: Link[]) => links.filter(({ type }) => type === "applies" || type === "dependsOn");
  const all = [...Array(SIZE).keys()];

  /** The slow and obvious way. */
  function reaches(links: Link[]) {
    const table = all.map((from) =>
      all.map((to) => links.some((link) => link.from === from && link.to === to)),
    );
    for (const via of all)
      for (const from of all)
        for (const to of all) table[from]![to] ||= table[from]![via]! && table[via]![to]!;
    return (from: number, to: number) => table[from]![to]!;
  }

  test("has no wave exactly in and behind its cycles, and names exactly their members", () => {
    fc.assert(
      fc.property(graphs, (links) => {
        const { waves, cycles } = scheduled(SIZE, links);
        const leadsTo = reaches(declared(links));
        const members = all.filter((node) => leadsTo(node, node));
        expect(cycles.flat().sort()).toEqual(members);
        for (const cycle of cycles) expect(cycle.every((node) => leadsTo(cycle[0]!, node))).toBe(true);
        expect(waves.map((wave) => wave === null)).toEqual(
          all.map((node) => members.some((member) => leadsTo(member, node))),
        );
      }),
      { numRuns: 400 },
    );
  });

  test("rises along applies and dependsOn", () => {
    fc.assert(
      fc.property(graphs, (links) => {
        const { waves } = scheduled(SIZE, links);
        for (const { from, to } of declared(links))
          if (waves[to] !== null) expect(waves[from]).toBeLessThan(waves[to]!);
      }),
      { numRuns: 400 },
    );
  });

  test("starts each node as early as its declared order allows, in whatever order the links come", () => {
    fc.assert(
      fc.property(graphs, (given) => {
        const links = declared(given);
        const { waves } = scheduled(SIZE, links);
        for (const node of all.filter((one) => waves[one] !== null)) {
          const before = links.filter(({ to }) => to === node).map(({ from }) => waves[from]!);
          expect(waves[node]).toBe(Math.max(-1, ...before) + 1);
        }
        expect(scheduled(SIZE, given.toReversed()).waves).toEqual(scheduled(SIZE, given).waves);
      }),
    );
  });

  test("may be a chain or a cycle of any length", () => {
    const links = Array.from({ length: 19_999 }, (_, from): Link => ({
      from,
      to: from + 1,
      type: "dependsOn",
    }));
    expect(scheduled(20_000, links).chainTo(19_999)).toHaveLength(20_000);
    expect(scheduled(20_000, [...links, { from: 19_999, to: 0, type: "applies" }]).cycles[0]).toHaveLength(
      20_000,
    );
  });
});

describe("waves", () => {
  test("a bootstrapped root applies itself and its source, and still comes first", () => {
    const objects = [
      kustomization("a/root", { parent: "a/root" }),
      gitRepository("a/repo", { parent: "a/root" }),
    ];
    const { nodes, edges } = OPERATIONS.layers.answer(sceneOf(objects), {});
    expect(nodes[0]).toMatchObject({ id: ks("a/root"), wave: 0, marks: ["self-applied"], prune: true });
    expect(edges.map(({ from, type, to }) => `${from.name} ${type} ${to.name}`)).toEqual([
      "root applies root",
      "repo source root",
      "root applies repo",
    ]);
  });

  test.each([
    [{ wait: true }, 2],
    [{ healthChecks: [{ kind: "HelmRelease", namespace: "a", name: "db" }] }, 2],
    [{}, 1],
  ])("what depends on a layer with %j starts in wave %i", (spec, wave) => {
    const nodes = nodesOf([
      kustomization("a/infra", { spec }),
      helmRelease("a/db", { parent: "a/infra" }),
      kustomization("a/apps", { spec: after("infra") }),
    ]);
    expect(nodes[ks("a/apps")]!.wave).toBe(wave);
  });

  test("a layer cannot start before the layer that applies its source", () => {
    const nodes = nodesOf([
      kustomization("a/root"),
      gitRepository("b/repo", { parent: "a/root" }),
      kustomization("b/app"),
    ]);
    expect(nodes[ks("b/app")]!.wave).toBe(1);
  });

  test("a release reads its generated chart, and does not apply it", () => {
    const labels = ownedBy("a/db", "helm.toolkit.fluxcd.io");
    const nodes = nodesOf([
      helmRelease("a/db"),
      helmRepository("a/charts"),
      helmChart("a/a-db", { metadata: { labels } }),
    ]);
    expect(nodes[hr("a/db")]!.reads).toEqual(["HelmRepository/a/charts", "HelmChart/a/a-db"]);
    expect(nodes["HelmChart/a/a-db"]!.parent).toBeUndefined();
  });

  test("a page says how many there are, and carries the edges that lead to it", () => {
    const scene = sceneOf([kustomization("a/x"), kustomization("a/y", { spec: after("x", "x") })]);
    const { nodes, edges, total } = OPERATIONS.layers.answer(scene, { offset: "1", limit: "1" });
    expect([total, nodes.map(({ id }) => id), edges.map(({ from }) => refId(from))]).toEqual([
      2,
      [ks("a/y")],
      [ks("a/x")],
    ]);
  });
});

describe("marks", () => {
  test("keep a cycle's members apart from what waits behind it", () => {
    const nodes = nodesOf([
      kustomization("a/x", { spec: after("y") }),
      kustomization("a/y", { spec: after("x") }),
      kustomization("a/z", { spec: after("y") }),
    ]);
    expect(Object.values(nodes).map(({ marks, wave }) => [marks.at(-1), wave])).toEqual([
      ["cycle", null],
      ["cycle", null],
      ["behind-cycle", null],
    ]);
  });

  test("show a parent that waits for a child that depends on it", () => {
    const order = orderOf([
      kustomization("a/parent", { spec: { wait: true } }),
      kustomization("a/child", { parent: "a/parent", spec: after("parent") }),
      kustomization("a/sibling", { parent: "a/parent" }),
    ]);
    expect(order).toMatchObject({ cycles: [], deadlocks: [[ks("a/child"), ks("a/parent")]] });
  });

  test("call a reference dangling only when its target is known to be absent", () => {
    const { marks, unresolved } = nodesOf([kustomization("a/x", { spec: after("gone") })])[ks("a/x")]!;
    expect(marks).toContain("dangling");
    expect(unresolved!.map(({ presence }) => presence)).toEqual(["absent", "unknown"]);
    expect(nodesOf([kustomization("a/x")])[ks("a/x")]!.marks).toEqual(["hand-applied"]);
  });

  test("follow lockdown, which refuses a foreign source but not a foreign dependency", () => {
    const objects = [
      controller("--no-cross-namespace-refs", "--default-service-account=deployer"),
      kustomization("a/x", { spec: { sourceRef: { kind: "GitRepository", namespace: "b", name: "repo" } } }),
      kustomization("b/y", { spec: { dependsOn: [{ namespace: "a", name: "x" }] } }),
    ];
    expect(nodesOf(objects)[ks("a/x")]!.marks).toContain("refused");
    expect(nodesOf(objects)[ks("b/y")]).toMatchObject({ marks: ["hand-applied"], identity: "deployer" });
    expect(nodesOf(objects.slice(1))[ks("a/x")]!.marks).not.toContain("refused");
    expect(orderOf(objects).lockdown).toMatchObject([{ noCrossNamespaceRefs: true, noRemoteBases: false }]);
  });
});

test("the graph is rebuilt when a spec changes, and not when a status does", () => {
  const store = new Store();
  const graphAfter = (manifest: unknown) => {
    store.put(ingest(manifest));
    return graphOf(store.cluster());
  };
  graphAfter(kustomization("a/x"));
  const first = graphAfter(kustomization("a/y"));
  expect(graphAfter(kustomization("a/y", { status: failing("BuildFailed", "no") }))).toBe(first);
  expect(graphAfter(kustomization("a/y", { spec: after("x") })).nodes[1]!.wave).toBe(1);
});

describe("undeclared order", () => {
  const database = object("db.example.com/v1", "Database/a/main");
  const definition = crd("databases", "Database");
  const user = (spec = {}) => applying("a/app", [database], { spec: { retryInterval: "2m", ...spec } });
  const undeclared = (...objects: unknown[]) => orderOf(objects).undeclared.items;
  const operator = (parent: string) => helmRelease("a/operator", { parent, status: inventory(definition) });

  test("is found from inventories alone, with the cost of each retry", () => {
    expect(undeclared(applying("a/crds", [definition]), user())).toMatchObject([
      {
        user: ks("a/app"),
        provider: ks("a/crds"),
        kinds: ["Database"],
        converges: "by-retrying",
        retry: "2m",
      },
    ]);
  });

  test("is not reported along a path of any length, within a layer, or for another kind of the group", () => {
    const between = kustomization("a/between", { spec: after("crds") });
    expect(undeclared(applying("a/crds", [definition]), between, user(after("between")))).toEqual([]);
    expect(undeclared(applying("a/app", [definition, database]))).toEqual([]);
    expect(undeclared(applying("a/crds", [crd("databasebackups", "DatabaseBackup")]), user())).toEqual([]);
  });

  test("is not cured by depending on a layer that does not wait for its release", () => {
    const around = (spec: object) =>
      undeclared(kustomization("a/infra", { spec }), operator("a/infra"), user(after("infra")));
    expect(around({})).toMatchObject([{ provider: hr("a/operator") }]);
    expect(around({ wait: true })).toEqual([]);
  });

  test("never converges when the user applies the provider", () => {
    expect(undeclared(operator("a/app"), user())).toMatchObject([{ converges: "never" }]);
  });
});
