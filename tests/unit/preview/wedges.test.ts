import { describe, expect, test } from "vitest";
import { buildFailed, failing, gitRepository, helmRepository } from "@/tests/support/manifests";
import {
  after,
  ask,
  buildsOf,
  claim,
  configMap,
  crd,
  deployment,
  layer,
  liveObjects,
  namespace,
  object,
  preview,
  release,
  told,
} from "./estate";

const [WEB, DB] = [deployment("shop/web"), configMap("shop/db")];
const rootWith = (...layers) => [namespace("shop"), ...layers];
const SHOP = { root: rootWith(layer("shop"), layer("db")), shop: [WEB], db: [DB] };
const WIDGET = object("example.com/v1", "Widget", "shop/one");
const CHARTS = helmRepository("shop/charts");
const KS = "Kustomization/flux/";
const NO_CRD = `warning crd-missing ${KS}shop`;

describe("what will stop", () => {
  // prettier-ignore
  test.each([
    ["a missing dependency", { root: rootWith(layer("shop", after("dbb")), layer("db")) }, `warning dependency-missing ${KS}shop`],
    ["a missing source", { root: [...SHOP.root, layer("new", { sourceRef: { kind: "GitRepository", name: "other" } })] }, `warning source-missing ${KS}new`],
    ["a cycle", { root: rootWith(layer("shop", after("db")), layer("db", after("shop"))) }, `critical dependency-cycle ${KS}db`],
    ["a wait deadlock", { root: rootWith(layer("shop", { wait: true }), layer("db")), shop: [WEB, layer("child", after("shop"))] }, `critical wait-deadlock ${KS}shop`],
    ["an unknown kind", { shop: [WEB, WIDGET] }, NO_CRD],
    ["a CRD from a layer that comes later", { root: rootWith(layer("shop"), layer("db", after("shop"))), shop: [WEB, WIDGET], db: [DB, crd("Widget")] }, `critical crd-missing ${KS}shop`],
    ["a release beside objects of its kinds", { shop: [WEB, CHARTS, release("shop/example"), WIDGET] }, NO_CRD],
    ["a missing Namespace", { shop: [WEB, configMap("shpo/settings")] }, `warning namespace-missing ${KS}shop`],
    ["no namespace", { shop: [configMap("settings"), WEB] }, `warning namespace-not-set ${KS}shop`],
    ["two owners", { db: [DB, WEB] }, `warning two-owners ${KS}db`],
    ["an immutable field", { shop: [deployment("shop/web", { app: "www" })] }, `warning immutable-field ${KS}shop`],
    ["a name that the API server refuses", { shop: [WEB, configMap("shop/Web_Settings")] }, `warning manifest-invalid ${KS}shop`],
    ["missing values", { shop: [WEB, CHARTS, release("shop/cache", { valuesFrom: [{ kind: "ConfigMap", name: "values" }] })] }, "warning helm-values-unresolved HelmRelease/shop/cache"],
    ["an encrypted Secret without a key", { shop: [WEB, object("v1", "Secret", "shop/key", { data: { a: "KipTT1BTKio=" } })] }, `warning decryption-failed ${KS}shop`],
    ["a CRD from a layer that it does not wait for", { shop: [WEB, WIDGET], db: [DB, crd("Widget")] }, `info converges-by-retrying ${KS}shop`],
    ["a kind that a chart may bring", { root: rootWith(layer("shop", after("db")), layer("db")), shop: [WEB, WIDGET], db: [DB, CHARTS, release("shop/operator")] }, `info not-confirmed ${KS}shop`],
  ])("%s", (_, change, finding) => {
    expect(told(preview(SHOP, change))).toEqual([finding]);
  });

  // prettier-ignore
  test.each([
    ["a new image", { shop: [deployment("shop/web", { image: "web:2" })] }],
    ["a Role with a colon in its name", { shop: [WEB, object("rbac.authorization.k8s.io/v1", "Role", "shop/web:Reader")] }],
    ["its own CRD and Namespace", { shop: [WEB, WIDGET, crd("Widget"), namespace("new"), claim("new/data")] }],
    ["a CRD from a dependency", { root: rootWith(layer("shop", after("db")), layer("db")), shop: [WEB, WIDGET], db: [DB, crd("Widget")] }],
    ["a new app with its source", { root: [...SHOP.root, namespace("new"), gitRepository("flux/new"), layer("new", { ...after("db"), wait: true, sourceRef: { kind: "GitRepository", name: "new" } })], new: [deployment("new/web")] }],
    ["a new release", { shop: [WEB, CHARTS, release("shop/cache", { targetNamespace: "cache", install: { createNamespace: true } })] }],
  ])("%s is harmless", (_, change) => {
    expect(told(preview(SHOP, change))).toEqual([]);
  });

  test("a viewer who cannot see the live object is told so, and nothing of it", () => {
    const scope = { key: "flux", list: () => new Set(["flux"]), patch: () => new Set() };
    const builds = buildsOf({ shop: [deployment("shop/web", { app: "www" })] });
    const reply = ask(liveObjects(SHOP, [deployment("shop/ledger")]), { builds }, { scope });
    expect([told(reply), reply.changed]).toEqual([[], []]);
    expect(reply.incomplete).toContain("you may not list Deployment shop/web");
    expect(JSON.stringify(reply)).not.toContain("ledger");
  });

  test.each([
    ["shop", "db"],
    ["db", "shop"],
  ])("a cycle is blamed on the entry that the change adds: %s on %s", (from, to) => {
    const today = { ...SHOP, root: rootWith(layer(from), layer(to, after(from))) };
    const reply = preview(today, { root: rootWith(layer(from, after(to)), layer(to, after(from))) });
    expect(reply.findings[0].fix[0].text).toContain(`adds that of flux/${from} on flux/${to}.`);
  });

  test("a command that deletes is for after the merge", () => {
    const [step] = preview(SHOP, { shop: [deployment("shop/web", { app: "www" })] }).findings[0].fix;
    expect([step.command, step.text]).toEqual([
      "kubectl -n shop delete deployment web",
      expect.stringMatching(/only after the merge\.$/),
    ]);
  });

  test("a dropped dependency stops a layer that is not in the input", () => {
    const today = { ...SHOP, root: rootWith(layer("shop", after("db")), layer("db")) };
    const reply = preview(today, { root: rootWith(layer("shop", after("db"))) });
    expect(told(reply)).toEqual([`warning dependency-missing ${KS}shop`]);
  });

  test("every fault of a layer is told, although Flux stops at the first", () => {
    const reply = preview(SHOP, {
      shop: [deployment("shop/web", { app: "www" }), WIDGET, configMap("shpo/a")],
    });
    expect(reply.findings.map(({ code }) => code).sort()).toEqual([
      "crd-missing",
      "immutable-field",
      "namespace-missing",
    ]);
  });

  test("a failed build is a finding that deletes nothing and quotes no Secret", () => {
    const error =
      'kustomize build failed: missing metadata.name in object {"kind":"Secret","stringData":{"a":"hunter2"}}';
    const reply = ask(liveObjects(SHOP), { builds: [{ for: `${KS}shop`, error }] });
    expect([told(reply), reply.deleted, reply.unknown]).toEqual([[`warning build-failed ${KS}shop`], [], []]);
    expect(JSON.stringify(reply)).not.toContain("hunter2");
  });

  test("a source that a policy generates is missing only if the new Namespace lacks the label", () => {
    const team = (name, labels) => ({ ...namespace(name), metadata: { name, labels } });
    const generated = gitRepository("blog/repo", {
      metadata: { labels: { "generate.kyverno.io/policy-name": "sources" } },
    });
    const add = (labels) => {
      const app = { ...layer("app"), metadata: { namespace: "new", name: "app" } };
      return told(
        preview(SHOP, { root: [...SHOP.root, team("new", labels), app] }, [
          team("blog", { flux: "on" }),
          generated,
        ]),
      );
    };
    expect([add({ flux: "on" }), add({})]).toEqual([
      [],
      ["warning namespace-label-missing Kustomization/new/app"],
    ]);
  });
});

describe("what will not land", () => {
  const CHANGE = { shop: [deployment("shop/web", { image: "web:2" })] };
  const broken = (one, status = buildFailed()) => ({ ...one, status: { ...one.status, ...status } });

  test("behind a suspension, which is only a note if nothing is seen to change", () => {
    const today = { ...SHOP, root: rootWith(layer("shop", { suspend: true }), layer("db")) };
    expect(told(preview(today, CHANGE))).toEqual([`warning will-not-land ${KS}shop`]);
    expect(told(preview(today, { shop: SHOP.shop }))).toEqual([`info will-not-land ${KS}shop`]);
    expect(
      told(preview(today, { ...CHANGE, root: rootWith(layer("shop", { suspend: false }), layer("db")) })),
    ).toEqual([]);
  });

  test("behind a failing dependency, unless the change may be its fix", () => {
    const today = { ...SHOP, root: rootWith(layer("shop", after("db")), broken(layer("db"))) };
    expect(told(preview(today, CHANGE))).toEqual([`warning will-not-land ${KS}db`]);
    expect(told(preview(today, { db: [DB, configMap("shop/more")] }))).toEqual([
      `info will-not-land ${KS}db`,
    ]);
  });

  test("behind a failing source", () => {
    const objects = liveObjects(SHOP).map((one) =>
      one.kind === "GitRepository"
        ? broken(one, failing("GitOperationFailed", "authentication required"))
        : one,
    );
    expect(told(ask(objects, { builds: buildsOf(CHANGE) }))).toEqual([
      "warning will-not-land GitRepository/flux/repo",
    ]);
  });

  test("in a Kustomization that is applied by hand, or an object that Flux skips", () => {
    const manifests = JSON.stringify(layer("root", { interval: "1m" }));
    expect(told(ask(liveObjects(SHOP), { manifests }))).toEqual([`warning applied-by-hand ${KS}root`]);
    const annotations = { "kustomize.toolkit.fluxcd.io/reconcile": "disabled" };
    const today = { ...SHOP, shop: [{ ...WEB, metadata: { ...WEB.metadata, annotations } }] };
    expect(told(preview(today, CHANGE))).toEqual(["warning apply-skipped Deployment/shop/web"]);
  });
});
