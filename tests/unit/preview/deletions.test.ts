import { describe, expect, test } from "vitest";
import { helmRepository, ownedBy } from "@/tests/support/manifests";
import {
  after,
  ask,
  buildsOf,
  liveObjects,
  claim,
  configMap,
  deployment,
  GUARD,
  idsOf,
  layer,
  namespace,
  object,
  preview,
  release,
  told,
} from "./estate";

const [DATA, WEB, SETTINGS] = [claim("shop/data"), deployment("shop/web"), configMap("shop/settings")];
const CLAIM = "PersistentVolumeClaim/shop/data";
const LOSS = `critical data-loss ${CLAIM}`;
const rootWith = (...layers) => [namespace("shop"), ...layers];
const SHOP = {
  root: rootWith(layer("shop"), layer("db")),
  shop: [DATA, WEB, SETTINGS],
  db: [configMap("shop/db")],
};

describe("what is dropped", () => {
  test("a plain removal is listed, and is no finding", () => {
    const reply = preview(SHOP, { shop: [DATA, WEB] });
    expect([idsOf(reply.deleted), told(reply)]).toEqual([["ConfigMap/shop/settings"], []]);
  });

  test("a claim loses its data, unless the live one has a guard or the layer does not prune", () => {
    const change = { shop: [WEB, SETTINGS] };
    const reply = preview(SHOP, change);
    expect([idsOf(reply.deleted), told(reply)]).toEqual([[CLAIM, "PersistentVolume/pv-data"], [LOSS]]);
    for (const safe of [
      { shop: [claim("shop/data", {}, GUARD), WEB, SETTINGS] },
      { root: rootWith(layer("shop", { prune: false })) },
    ]) {
      const spared = preview({ ...SHOP, ...safe }, change);
      expect([idsOf(spared.kept), spared.deleted, told(spared)]).toEqual([[CLAIM], [], []]);
    }
  });

  test("prune: false in the same commit is a race, unless the layer waits for its parent", () => {
    const change = (spec) => ({
      root: rootWith(layer("shop", { ...spec, prune: false }), layer("db")),
      shop: [WEB, SETTINGS],
    });
    const racing = preview(SHOP, change({}));
    expect([idsOf(racing.unknown)[0], told(racing)]).toEqual([CLAIM, [LOSS]]);
    const ordered = { ...SHOP, root: rootWith(layer("shop", after("root")), layer("db")) };
    expect(told(preview(ordered, change(after("root"))))).toEqual([]);
  });

  test("a guard in the commit that removes the layer comes too late", () => {
    const reply = preview(SHOP, { root: rootWith(layer("db")), shop: [claim("shop/data", {}, GUARD), WEB] });
    expect(told(reply)).toEqual([LOSS]);
    expect(reply.deleted.find(({ ref }) => ref.name === "data").reason).toContain("comes too late");
  });

  test("a Namespace takes along what other layers apply, guarded or not, and they stop", () => {
    const guarded = { ...SHOP, shop: [claim("shop/data", {}, GUARD), WEB] };
    const reply = preview(guarded, { root: [layer("shop"), layer("db")] });
    expect(told(reply)).toEqual([LOSS, "critical namespace-missing Namespace/shop"]);
    expect(idsOf(reply.findings[1].blocked).sort()).toEqual([
      "Kustomization/flux/db",
      "Kustomization/flux/shop",
    ]);
  });

  test("a whole app can go, Namespace and all, without an alarm", () => {
    const app = { root: [namespace("blog"), layer("blog")], blog: [deployment("blog/web")] };
    const reply = preview(app, { root: [] });
    expect([reply.deleted.length, told(reply)]).toEqual([3, []]);
  });

  test("so can one with a release and a Secret, but not with an object that has a guard", () => {
    const made = deployment("blog/cache");
    made.metadata = { ...made.metadata, labels: ownedBy("blog/cache", "helm.toolkit.fluxcd.io") };
    const blog = [release("blog/cache"), object("v1", "Secret", "blog/key")];
    const drop = (...more) => {
      const objects = liveObjects({ root: [namespace("blog"), layer("blog")], blog: [...blog, ...more] }, [
        made,
      ]);
      return told(
        ask(
          objects.filter(({ kind }) => kind !== "Secret"),
          { builds: buildsOf({ root: [] }) },
        ),
      );
    };
    expect([drop(), drop(configMap("blog/kept", GUARD))]).toEqual([
      [],
      ["warning deletes-more Namespace/blog"],
    ]);
  });

  test("what a workload still mounts is needed, unless something makes it anew", () => {
    const web = deployment("shop/web", { volumes: [{ name: "key", secret: { secretName: "key" } }] });
    const today = { ...SHOP, shop: [web, object("v1", "Secret", "shop/key")] };
    expect(told(preview(today, { shop: [web] }))).toEqual(["warning deletes-needed Secret/shop/key"]);
    const sealed = object("bitnami.com/v1alpha1", "SealedSecret", "shop/key");
    expect(
      told(
        preview(today, { shop: [web, sealed] }, [
          object("bitnami.com/v1alpha1", "SealedSecret", "shop/other"),
        ]),
      ),
    ).toEqual([]);
  });

  test("a new path, without a build of the old one, is said not to be checked", () => {
    const root = rootWith(layer("shop", { path: "./next" }), layer("db"));
    const [{ ref, reason }] = preview(SHOP, { root, shop: SHOP.shop }).notRendered;
    expect([ref.name, reason]).toEqual(["shop", expect.stringContaining("may build its old path")]);
  });

  test("a layer that fails first prunes nothing yet", () => {
    const reply = preview(SHOP, { shop: [DATA, SETTINGS, { ...WEB, kind: "Deploymnet" }] });
    expect([reply.deleted, idsOf(reply.unknown)]).toEqual([[], ["Deployment/shop/web"]]);
    expect(told(reply)).toEqual(["warning api-version-not-served Kustomization/flux/shop"]);
  });
});

describe("a move", () => {
  const MOVE = { shop: [WEB, SETTINGS], db: [DATA, ...SHOP.db] };
  const fateOf = (reply) => ["deleted", "unknown", "kept"].find((fate) => idsOf(reply[fate]).includes(CLAIM));

  test.each([
    ["is a race between unordered layers", {}, {}, "unknown"],
    ["is lost if the new layer waits for the old", {}, after("shop"), "deleted"],
    ["is safe if the old layer waits for the new", after("db"), {}, "kept"],
    ["is safe from a layer that does not prune", { prune: false }, {}, "kept"],
    ["is lost to a suspended layer", {}, { suspend: true }, "deleted"],
  ])("%s", (_, from, to, fate) => {
    const reply = preview({ ...SHOP, root: rootWith(layer("shop", from), layer("db", to)) }, MOVE);
    expect(reply.moved.map(({ ref, from, to }) => [ref.name, from.name, to.name])).toEqual([
      ["data", "shop", "db"],
    ]);
    expect([fateOf(reply), told(reply).includes(LOSS), reply.added]).toEqual([fate, fate !== "kept", []]);
  });

  test.each([
    ["is a race", {}, "unknown"],
    ["is lost if that waits for the old", after("shop"), "deleted"],
  ])("to a new layer %s", (_, spec, fate) => {
    const root = [...SHOP.root, layer("data", spec)];
    const reply = preview(SHOP, { root, shop: [WEB, SETTINGS], data: [DATA] });
    expect([fateOf(reply), told(reply)]).toEqual([fate, [LOSS]]);
  });

  test("is not made safe by a dependsOn or a guard in the same commit, and gets the safe steps", () => {
    const root = rootWith(layer("shop", after("db")), layer("db"));
    const reply = preview(SHOP, { ...MOVE, root, db: [claim("shop/data", {}, GUARD), ...SHOP.db] });
    expect(told(reply)).toEqual([LOSS]);
    expect(reply.findings[0].fix[0].text).toMatch(
      /^In a pull request of its own, set prune: false on Kustomization flux\/shop/,
    );
  });

  test("to a second owner that is not in the input is a race, and stops nobody", () => {
    const shared = {
      root: [layer("shop"), layer("db")],
      db: [namespace("shop"), ...SHOP.db],
      shop: [namespace("shop"), WEB],
    };
    expect(told(preview(shared, { shop: [WEB] }))).toEqual(["warning move-race Kustomization/flux/shop"]);
  });

  test("is lost in any order if the new layer skips the object", () => {
    const once = claim("shop/data", {}, { "kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent" });
    const ordered = { ...SHOP, root: rootWith(layer("shop", after("db")), layer("db")) };
    expect(fateOf(preview(ordered, { ...MOVE, db: [once, ...SHOP.db] }))).toBe("deleted");
  });

  test("without data is a warning", () => {
    expect(told(preview(SHOP, { shop: [DATA, SETTINGS], db: [WEB, ...SHOP.db] }))).toEqual([
      "warning move-race Kustomization/flux/shop",
    ]);
  });

  test("into the parent that drops the layer is safe, since it applies before it prunes", () => {
    const reply = preview(SHOP, { root: [...rootWith(layer("db")), ...SHOP.shop] });
    expect([idsOf(reply.deleted), reply.moved.length, told(reply)]).toEqual([
      ["Kustomization/flux/shop"],
      3,
      [],
    ]);
  });

  test.each([[{ store: SHOP.shop }], [{}]])(
    "a rename is a deletion, with or without the new build",
    (build) => {
      const reply = preview(SHOP, {
        root: rootWith(layer("store", { path: "./flux/shop" }), layer("db")),
        ...build,
      });
      expect([fateOf(reply), reply.moved.length, told(reply)]).toEqual(["deleted", 3, [LOSS]]);
      expect(reply.findings[0].fix[0].text).toContain("deletionPolicy: Orphan");
    },
  );
});

describe("what stays in Git and is deleted all the same", () => {
  test("force deletes a claim whose class changes, guard or not", () => {
    const today = {
      ...SHOP,
      root: rootWith(layer("shop", { force: true })),
      shop: [claim("shop/data", {}, GUARD)],
    };
    const reply = preview(today, { shop: [claim("shop/data", { storageClassName: "slow" }, GUARD)] });
    expect([told(reply), reply.deleted[0].by]).toEqual([[LOSS], "force"]);
  });

  test("a release with another name is uninstalled first", () => {
    const annotations = { "meta.helm.sh/release-name": "cache" };
    const made = deployment("shop/cache");
    made.metadata = {
      ...made.metadata,
      annotations,
      labels: ownedBy("shop/cache", "helm.toolkit.fluxcd.io"),
    };
    const charts = helmRepository("shop/charts");
    const ask = (spec) =>
      preview(
        { ...SHOP, shop: [charts, release("shop/cache")] },
        { shop: [charts, release("shop/cache", spec)] },
        [made],
      );
    const reply = ask({ releaseName: "redis" });
    expect([told(reply), idsOf(reply.deleted)]).toEqual([
      ["warning recreated HelmRelease/shop/cache"],
      ["Deployment/shop/cache"],
    ]);
    expect(told(ask({ releaseName: "cache", targetNamespace: "shop" }))).toEqual([]);
  });
});
