import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { previewAsMarkdown } from "@/lib/api/preview/markdown";
import { OPERATIONS } from "@/lib/api/registry";
import { submittedWithoutSecrets, withoutSecrets } from "@/lib/preview/input";
import { readSubmitted } from "@/lib/tenants/admit/request";
import { sceneOf } from "@/tests/support/scene";
import * as tenancy from "@/tests/support/tenancy";
import {
  after,
  ask,
  buildsOf,
  claim,
  configMap,
  crd,
  deployment,
  GUARD,
  idsOf,
  layer,
  liveObjects,
  namespace,
  object,
  preview,
  rendered,
  told,
} from "./estate";

const SHOP = "Kustomization/flux/shop";
const estateWith = (spec, shop) => liveObjects({ root: [namespace("shop"), layer("shop", spec)], shop });
const plain = (...manifests) => ({ for: SHOP, manifests: JSON.stringify(manifests) });
const LIVE = estateWith({}, [claim("shop/data")]);

describe("the input", () => {
  test("of kustomize gets the Kustomization's namespace, and a cluster-scoped kind loses it", () => {
    const issuer = object("example.com/v1", "Issuer", "main");
    const live = estateWith({ targetNamespace: "shop" }, [claim("shop/data"), issuer]);
    const reply = ask(live, plain(claim("data"), issuer, configMap("other/settings")));
    expect([told(reply), reply.deleted, reply.unknown, idsOf(reply.added)]).toEqual([
      [],
      [],
      [],
      ["ConfigMap/shop/settings"],
    ]);
  });

  test.each([
    ["as kustomize leaves it", plain(claim("shop/data-${env}"))],
    ["as a dry run of flux leaves it", { manifests: rendered({ shop: [claim("shop/data-")] }) }],
  ])("with a variable in a name, %s, deletes nothing that it may stand for", (_, params) => {
    const postBuild = { substituteFrom: [{ kind: "Secret", name: "variables" }] };
    const reply = ask(estateWith({ postBuild }, [claim("shop/data-prod"), configMap("shop/old")]), params);
    expect([told(reply), idsOf(reply.deleted), reply.added]).toEqual([[], ["ConfigMap/shop/old"], []]);
    expect(reply.notRendered.map(({ ref }) => ref.kind)).toContain("PersistentVolumeClaim");
  });

  test.each([
    [{ for: SHOP, manifests: "# nothing\n" }, "There is no manifest in the input"],
    [
      { manifests: JSON.stringify(claim("shop/data")) },
      "line 1: PersistentVolumeClaim shop/data has no owner labels",
    ],
    [{ ...plain(claim("shop/data")), for: "Kustomization/flux-system/shop" }, "Did you mean flux/shop?"],
    [{ ...plain(claim("shop/data")), for: "HelmRelease/flux/shop" }, "is not a Kustomization"],
    [plain({ apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization" }), "input for kustomize"],
    [plain(claim("shop/data"), claim("shop/data", { volumeMode: "Block" })), "is given twice"],
    [{ ...plain(claim("shop/data")), dryRun: true }, "A dry-run needs a live cluster"],
  ])("is refused: %j", (params, words) => {
    expect(() => ask(LIVE, params)).toThrow(words);
  });

  test("is refused where only Flux can name its objects", () => {
    expect(() => ask(estateWith({ namePrefix: "a-" }, []), plain(claim("shop/data")))).toThrow(
      "spec.namePrefix",
    );
  });

  test("loses a Secret's values and keeps its lines, and an error quotes none", () => {
    const secret = "apiVersion: v1\nkind: Secret\nmetadata: { name: key }\nstringData:\n  password: ";
    const { text } = withoutSecrets({ name: "a.yaml", text: `${secret}hunter2\n---\n${secret}hunter2` });
    expect(text).not.toContain("hunter2");
    expect(text.split("\n").flatMap((line, at) => (line ? at + 1 : []))).toEqual([1, 7]);
    expect(() => withoutSecrets({ name: "a.yaml", text: `${secret}*hunter2` })).toThrow(
      /^a.yaml, line 5: a value begins with \* or !, and is not quoted.$/,
    );
  });

  test("loses a Secret's values for admit too, and keeps all else", () => {
    const secret = "apiVersion: v1\nkind: Secret\nmetadata: { name: key }\nstringData: { password: hunter2 }";
    const pod =
      "apiVersion: v1\nkind: Pod\nmetadata: { name: web, finalizers: [a] }\nspec: { hostPID: true }";
    const sent = submittedWithoutSecrets([
      { name: "a.yaml", text: `${secret}\n---\n${pod}` },
      { name: "empty.yaml", text: "" },
    ]);
    expect(JSON.stringify(sent)).not.toContain("hunter2");
    expect(readSubmitted(sent)).toMatchObject([
      { file: "a.yaml", line: 1, object: { kind: "Secret", metadata: { name: "key" } } },
      { line: 6, object: { metadata: { finalizers: ["a"] }, spec: { hostPID: true } } },
    ]);
  });

  test("cannot be judged without a status, or without the claims of a Namespace that goes", () => {
    const bare = LIVE.map((one) => ({ ...one, status: undefined }));
    expect(ask(bare, plain(configMap("shop/a"))).unread).toContain("has no status");
    expect(preview({ root: [namespace("shop")] }, { root: [] }).incomplete).toBe(
      "the claims in Namespace shop could not be read.",
    );
  });
});

test("a tenant rule refuses a manifest, unless the same change allows it", () => {
  const tenant = (allowed) => tenancy.tenant("shop", { storageClasses: { allowed } });
  const installed = [
    ...tenancy.operator(),
    tenancy.dynamic("tenant-storage"),
    tenancy.namespace("shop", "shop"),
  ];
  const today = { root: [tenant(["fast"]), layer("shop")], shop: [claim("shop/data")] };
  const shop = [...today.shop, claim("shop/logs", { storageClassName: "slow" })];
  const refused = preview(today, { shop }, installed);
  expect(told(refused)).toEqual([`critical tenant-rule-denied ${SHOP}`]);
  expect(refused.findings[0].fix[0].text).toContain("allowed value (fast)");
  expect(told(preview(today, { shop, root: [tenant(["fast", "slow"]), layer("shop")] }, installed))).toEqual(
    [],
  );
});

test("Markdown keeps a manifest's text as text, and fits into a comment", () => {
  const many = Array.from({ length: 900 }, (_, at) => configMap(`shop/${"x".repeat(240)}-${at}`));
  const reply = ask(
    estateWith({}, many),
    plain(configMap("<img src=x>@all/a"), ...many.map(({ metadata }) => configMap(`shop/y${metadata.name}`))),
  );
  const text = previewAsMarkdown(reply, "prod");
  expect(text.length).toBeLessThan(65_536);
  expect(text.replace(/`[^`]*`/g, "")).not.toMatch(/(?<!\\)<img|@all/);
});

describe("for any repository", () => {
  const NAMES = ["a", "b", "c", "d"];
  const settings = fc.record({
    prune: fc.boolean(),
    wait: fc.boolean(),
    force: fc.boolean(),
    needs: fc.subarray(NAMES),
  });
  const thing = fc.record({ make: fc.nat(3), owner: fc.constantFrom(...NAMES), isGuarded: fc.boolean() });
  const repositories = fc
    .tuple(fc.array(settings, { minLength: 4, maxLength: 4 }), fc.array(thing, { maxLength: 12 }))
    .map(([layers, things]) => {
      const makers = [
        (at, guard) => claim(at, {}, guard),
        configMap,
        (at) => deployment(at),
        (at) => object("example.com/v1", "Widget", at),
      ];
      const made = things.map(({ make, isGuarded }, at) =>
        makers[make](`shop/thing-${at}`, isGuarded ? GUARD : undefined),
      );
      return {
        root: [
          namespace("shop"),
          crd("Widget"),
          ...layers.map(({ needs, ...spec }, at) => layer(NAMES[at], { ...spec, ...after(...needs) })),
        ],
        ...Object.fromEntries(NAMES.map((name) => [name, made.filter((_, at) => things[at].owner === name)])),
      };
    });
  const holds = (property) => fc.assert(property, { numRuns: 40 });

  test("what is applied today, given again, raises nothing and deletes nothing, even with cycles", () => {
    holds(
      fc.property(repositories, (today) => {
        const { findings, deleted, unknown, kept, added, changed, moved, graph } = preview(today, today);
        expect([findings, deleted, unknown, kept, added, changed, moved, graph].flat()).toEqual([]);
      }),
    );
  });

  test("to drop one object is what impact --drop says, and data loss is always critical", () => {
    holds(
      fc.property(repositories, fc.constantFrom("root", ...NAMES), fc.nat(), (today, name, pick) => {
        const dropped = today[name][pick % today[name].length];
        fc.pre(dropped !== undefined);
        const reply = preview(today, { [name]: today[name].filter((one) => one !== dropped) });
        const ref = [dropped.kind, dropped.metadata.namespace, dropped.metadata.name]
          .filter(Boolean)
          .join("/");
        const impact = OPERATIONS.impact.answer(sceneOf(liveObjects(today)), { ref, drop: true });
        for (const fate of ["deleted", "unknown", "kept"])
          expect(idsOf(reply[fate])).toEqual(idsOf(impact[fate]));
        expect(told(reply).some((line) => line.startsWith("critical data-loss"))).toBe(
          impact.totals.dataLost > 0,
        );
      }),
    );
  });

  test("the order of the input does not matter, and the cluster is left as it was", () => {
    holds(
      fc.property(repositories, repositories, (today, change) => {
        const scene = sceneOf(liveObjects(today));
        const before = OPERATIONS.findings.answer(scene, {}).findings;
        const reversed = Object.fromEntries(
          Object.entries(change)
            .reverse()
            .map(([name, all]) => [name, all.toReversed()]),
        );
        const [one, other] = [change, reversed].map((builds) => {
          const { counts, deleted, unknown, moved, added } = OPERATIONS.preview.answer(scene, {
            builds: buildsOf(builds),
          });
          return [counts, ...[deleted, unknown, moved, added].map((list) => idsOf(list).sort())];
        });
        expect(one).toEqual(other);
        expect(OPERATIONS.findings.answer({ ...scene }, {}).findings).toEqual(before);
      }),
    );
  });
});
