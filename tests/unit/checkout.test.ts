// These run the real flux CLI.
import { symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { OPERATIONS } from "@/lib/api/registry";
import { readRendered } from "@/lib/preview/input";
import { parseRef, refId } from "@/lib/store/ref";
import { type CheckoutOptions, renderCheckout } from "@/server/checkout/render";
import { gitRepository, KUSTOMIZATION, kustomization } from "@/tests/support/manifests";
import { repository } from "@/tests/support/repository";
import { sceneOf } from "@/tests/support/scene";
import { findTool } from "@/tests/support/tools";
import { applying, object } from "@/tests/unit/layers/builders";

beforeAll(
  async () => void vi.stubEnv("PATH", dirname(await findTool("flux")) + delimiter + process.env.PATH),
);
afterAll(() => void vi.unstubAllEnvs());

const source = (spec = {}, place = "a/repo") =>
  gitRepository(place, { spec: { url: "https://git.example.com/fleet", ...spec } });
const settings = (name: string, data = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace: "a", name },
  data,
});
const layer = (name: string, spec = {}) => ({
  ...KUSTOMIZATION,
  metadata: { namespace: "a", name },
  spec: kustomization(`a/${name}`, { spec }).spec,
});
const kustomize = (fields: object) => JSON.stringify(fields);

async function render(folder: string, live: object[], options: Partial<CheckoutOptions> = {}) {
  const scene = sceneOf(live);
  const { incomplete, ...request } = await renderCheckout(scene.cluster, {
    folder,
    sources: [],
    remoteBases: false,
    ...options,
  });
  const namesIn = (text: string) =>
    readRendered({ name: "", text })
      .map(({ object }) => object.metadata.name)
      .sort();
  const built = Object.fromEntries(
    request.builds.map((one) => [one.for.name, "error" in one ? one.error : namesIn(one.manifests)]),
  );
  const skipped = Object.fromEntries(request.notRendered.map(({ ref, reason }) => [ref.name, reason]));
  const preview = OPERATIONS.preview.answer(scene, request);
  return {
    built,
    skipped,
    incomplete,
    preview,
    gone: [...preview.deleted, ...preview.unknown].map(({ ref }) => refId(ref)),
  };
}

test("builds each child as its parent's new build declares it, and leaves the checkout as it was", async () => {
  const { folder, git, write, commit } = repository();
  const spared = { annotations: { "kustomize.toolkit.fluxcd.io/prune": "disabled" } };
  const root = layer("root");
  write({
    "a/root/layers.yaml": [root, layer("web", { path: "./moved", namePrefix: "new-" }), layer("added")],
    "moved/kustomization.yaml": kustomize({ resources: ["one.yaml"] }),
    "moved/one.yaml": [settings("one")],
  });
  commit("first");
  write({
    "a/added/uncommitted.yaml": [settings("two")],
    "a/added/local.yaml": [settings("local")],
    ".gitignore": "local.yaml",
  });
  const before = git("status", "--porcelain", "--ignored");
  const children = [
    kustomization("a/web", { parent: "a/root" }),
    kustomization("a/removed", { parent: "a/root" }),
    kustomization("a/spared", { parent: "a/root", metadata: spared }),
  ];
  const other = [gitRepository("b/repo"), kustomization("b/other")];
  const { built, gone } = await render(join(folder, "moved"), [
    source(),
    applying("a/root", [root, ...children], { parent: "a/root" }),
    ...children,
    ...other,
  ]);
  expect(built).toEqual({
    root: ["added", "root", "web"],
    web: ["new-one"],
    added: ["two"],
    spared: expect.stringContaining("path not found"),
  });
  expect(gone).toEqual(["Kustomization/a/removed"]);
  expect(git("status", "--porcelain", "--ignored")).toBe(before);
});

test("an unchanged checkout raises nothing, also for a kind of which Sluice keeps only some fields", async () => {
  const { folder, write } = repository();
  const gateway = (spec: object) => object("gateway.networking.k8s.io/v1", "Gateway/a/edge", {}, { spec });
  write({
    "a/root/all.yaml": [gateway({ gatewayClassName: "edge", listeners: [{ name: "http", port: 80 }] })],
  });
  const live = gateway({ gatewayClassName: "edge" });
  const { preview } = await render(folder, [source(), applying("a/root", [live]), live]);
  expect(preview).toMatchObject({ findings: [], added: [], changed: [], deleted: [], unknown: [] });
});

test("a root that moves itself is judged by its first pass, if that prunes", async () => {
  const { folder, write } = repository();
  const root = layer("root", { path: "./next" });
  write({ "a/root/sync.yaml": [root], "next/all.yaml": [root, settings("one")] });
  const { gone } = await render(folder, [
    source(),
    applying("a/root", [root, settings("one")], { parent: "a/root" }),
  ]);
  expect(gone).toEqual(["ConfigMap/a/one"]);
});

test.each([
  ["is left with only a README", { "a/web/README.md": "Moved." }, {}, ["ConfigMap/a/one"]],
  ["is gone", {}, {}, []],
  ["keeps a copy", { "a/web/one.yaml": [settings("one")] }, {}, []],
  [
    "is not built again, as the child waits for its parent",
    { "a/web/README.md": "Moved." },
    { dependsOn: [{ name: "root" }] },
    [],
  ],
])("a child with a new path, whose old one %s", async (_, left, spec, lost) => {
  const { folder, write } = repository();
  const web = layer("web", { ...spec, path: "./next" });
  write({ "a/root/web.yaml": [web], "next/one.yaml": [settings("one")], ...left });
  const { gone, preview } = await render(folder, [
    source(),
    applying("a/root", [web]),
    applying("a/web", [settings("one")], { parent: "a/root", spec }),
  ]);
  expect([gone, preview.findings.map(({ code }) => code)]).toEqual([lost, lost.map(() => "recreated")]);
  expect(preview.notRendered.map(({ ref }) => ref.name)).not.toContain("web");
});

test("of a layer whose manifest is elsewhere, only the patches and variables are not rendered", async () => {
  const { folder, write } = repository();
  write({ "a/web/one.yaml": [settings("one")] });
  const { built, skipped } = await render(folder, [source(), applying("a/web", [settings("one")])]);
  expect([built, skipped]).toEqual([
    { web: ["one"] },
    { web: expect.stringMatching(/^Its patches and variables, if it has any\. The rest is built/) },
  ]);
});

test("a variable that cannot be read deletes nothing, and one from the checkout is used", async () => {
  const { folder, write } = repository();
  const from = (...names: string[]) =>
    names.map((name) => ({ kind: name === "hidden" ? "Secret" : "ConfigMap", name }));
  const web = layer("web", {
    postBuild: { substitute: { team: "shop" }, substituteFrom: from("hidden", "vars") },
  });
  const vars = settings("vars", { zone: "eu" });
  write({
    "a/root/all.yaml": [web, vars],
    "a/web/all.yaml": [settings("${team}${tier:=dev}"), settings("in-${zone}")],
  });
  const live = applying("a/web", [settings("shopprod"), settings("in-us")], {
    parent: "a/root",
    spec: web.spec,
  });
  const { built, gone } = await render(folder, [source(), applying("a/root", [web, vars]), live]);
  expect(built.web).toEqual(["in-eu", "shop${tier}"]);
  expect(gone).toEqual(["ConfigMap/a/in-us"]);
});

test("a root that is applied by hand takes its patches from its file, and an edit there is a finding", async () => {
  const { folder, write } = repository();
  const patches = [{ patch: JSON.stringify({ ...settings("two"), $patch: "delete" }) }];
  write({
    "a/root/all.yaml": [settings("one"), settings("two")],
    "bootstrap.yaml": [layer("root", { patches, interval: "1m" })],
  });
  const { built, preview } = await render(folder, [source(), applying("a/root", [settings("one")])]);
  expect(built.root).toEqual(["one"]);
  expect(preview.findings.map(({ code }) => code)).toEqual(["applied-by-hand"]);
});

test("a Secret that is generated from an encrypted file keeps its live name", async () => {
  const { folder, write } = repository();
  write({
    "a/root/kustomization.yaml": kustomize({
      namespace: "a",
      secretGenerator: [{ name: "login", envs: ["login.env"] }],
    }),
    "a/root/login.env": "password=ENC[AES256_GCM,data:abc]\nsops_version=3.9.0\n",
  });
  const live = applying("a/root", [object("v1", "Secret/a/login-7g2b5t9k4h")], {
    spec: { decryption: { provider: "sops" } },
  });
  expect(await render(folder, [source(), live])).toMatchObject({
    built: { root: ["login-7g2b5t9k4h"] },
    gone: [],
  });
});

test("builds from what the source would pack, and says what it would take from elsewhere", async () => {
  const { folder, write } = repository();
  write({
    ".sourceignore": "/*\n!/a/root\n",
    "a/root/one.yaml": [settings("one")],
    "a/root/drafts/two.yaml": [settings("two")],
    "a/root/inner/.sourceignore": "*.yaml",
    "a/root/inner/three.yaml": [settings("three")],
    "a/hidden/four.yaml": [settings("four")],
  });
  symlinkSync("../hidden/four.yaml", join(folder, "a/root/link.yaml"));
  const repo = source({
    ignore: "drafts/",
    include: [{ repository: { name: "shared" }, toPath: "a/mixed/shared" }],
  });
  const { built, skipped, incomplete } = await render(folder, [
    repo,
    ...["root", "hidden", "mixed"].map((name) => kustomization(`a/${name}`)),
  ]);
  expect(built).toEqual({ root: ["one"], hidden: expect.stringContaining("path not found") });
  expect(skipped.mixed).toContain("a/mixed/shared is included from GitRepository shared");
  expect(incomplete).toBe("Kustomization a/mixed could not be rendered.");
});

test("follows the copies of an ArtifactGenerator", async () => {
  const { folder, write } = repository();
  write({
    "apps/base/one.yaml": [settings("one")],
    "apps/base/one.test.yaml": [settings("test")],
    "extra/two.yaml": [settings("two")],
    "three.yaml": [settings("three")],
  });
  const copy = [
    { from: "@git/apps/base/**", to: "@artifact/out/", exclude: ["*.test.yaml"] },
    { from: "@git/extra", to: "@artifact/out/" },
    { from: "@git/three.yaml", to: "@artifact/out/renamed.yaml" },
  ];
  const artifacts = [
    { name: "web", copy },
    { name: "lost", copy: [{ from: "@git/gone/**", to: "@artifact/" }] },
  ];
  const generator = object(
    "source.extensions.fluxcd.io/v1beta1",
    "ArtifactGenerator/a/split",
    {},
    {
      spec: { sources: [{ alias: "git", kind: "GitRepository", name: "repo" }], artifacts },
    },
  );
  const readers = artifacts.map(({ name }) =>
    kustomization(`a/${name}`, { spec: { path: "./out", sourceRef: { kind: "ExternalArtifact", name } } }),
  );
  const { built } = await render(folder, [source(), generator, ...readers]);
  expect(built).toEqual({
    web: ["one", "three", "two"],
    lost: expect.stringContaining("no files match @git/gone/**"),
  });
});

test("reads nothing outside the checkout, and fetches nothing unasked", async () => {
  const [{ folder, write }, elsewhere] = [repository(), repository()];
  elsewhere.write({ "private.yaml": [settings("private")] });
  write({
    "a/absolute/inner/kustomization.yaml": kustomize({
      configMapGenerator: [{ name: "x", files: [`key=${elsewhere.folder}/private.yaml`] }],
    }),
    "a/climbing/kustomization.yaml": kustomize({ resources: ["../../.."] }),
    "a/remote/kustomization.yaml": kustomize({ resources: ["http://127.0.0.1:1/base.yaml"] }),
    "a/broken/kustomization.yaml": kustomize({ resources: ["absent.yaml"] }),
  });
  const live = ["absolute", "climbing", "remote", "broken"].map((name) => kustomization(`a/${name}`));
  const { built, skipped, preview } = await render(folder, [
    source(),
    ...live,
    kustomization("a/above", { spec: { path: `../../..${elsewhere.folder}` } }),
  ]);
  const outside = expect.stringContaining("is outside the source's artifact");
  expect(built).toEqual({
    absolute: outside,
    climbing: outside,
    above: expect.stringContaining("path not found"),
    broken: expect.stringContaining("a/broken/absent.yaml: no such file"),
  });
  expect(skipped.remote).toContain("--remote-bases");
  expect(preview.findings.filter(({ subject }) => subject.name === "broken").map(({ code }) => code)).toEqual(
    ["build-failed"],
  );
});

test("finds its sources by remote and branch, or by name", async () => {
  const { folder, git, write } = repository("https://token@git.example.com/Fleet.git");
  write({ "a/web/one.yaml": [settings("one")], "b/next/two.yaml": [settings("two")] });
  git("checkout", "--quiet", "-b", "feature");
  const live = [
    source({ url: "ssh://git@git.example.com:22/fleet" }),
    kustomization("a/web"),
    source({ ref: { branch: "next" } }, "b/repo"),
    kustomization("b/next"),
  ];
  await expect(render(folder, live)).rejects.toThrow("Say which this is merged into, with --branch.");
  const { built, skipped } = await render(folder, live, { branch: "main" });
  expect([built, skipped.repo]).toEqual([{ web: ["one"] }, expect.stringContaining("follows branch next")]);

  const sourceRef = { kind: "OCIRepository", name: "repo" };
  const packed = [
    { ...gitRepository("a/repo"), kind: "OCIRepository" },
    kustomization("a/web", { spec: { path: "./web", sourceRef } }),
  ];
  await expect(render(folder, packed)).rejects.toThrow("--source");
  expect(
    (await render(join(folder, "a"), packed, { sources: [parseRef("OCIRepository/a/repo")] })).built,
  ).toEqual({ web: ["one"] });
});

test("says so when there is no flux to run", async () => {
  const { folder, write } = repository();
  write({ "a/web/one.yaml": [settings("one")] });
  const path = process.env.PATH;
  vi.stubEnv("PATH", folder);
  const rendering = render(folder, [source(), kustomization("a/web")], {
    sources: [parseRef("GitRepository/a/repo")],
  });
  await expect(rendering.finally(() => vi.stubEnv("PATH", path))).rejects.toThrow(
    "the flux CLI, which is not on the PATH",
  );
});
