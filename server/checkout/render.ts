import { statSync } from "node:fs";
import { BadInput } from "@/lib/base/errors";
import { valueAt } from "@/lib/base/fields";
import { listInWords } from "@/lib/base/words";
import { inventoryHas } from "@/lib/flux/inventory";
import { declaredSourceOf } from "@/lib/flux/links";
import { isRemote } from "@/lib/flux/progress";
import { type TextFile, Unreadable } from "@/lib/input/file";
import { readRendered } from "@/lib/preview/input";
import type { NotRendered } from "@/lib/preview/unrendered";
import type { Cluster } from "@/lib/store/cluster";
import type { Ref } from "@/lib/store/object";
import { named, refOf } from "@/lib/store/ref";
import { Artifacts } from "./artifacts";
import { buildFieldsOf, buildLayer } from "./build";
import { FluxBuilder } from "./flux";
import { Git } from "./git";
import { type Choice, matchSources } from "./match";
import { idOf, planAfter, type Planned, type Result, type Setting } from "./plan";
import { folderOf, placedAs } from "./specs";
import { treeOfFolder } from "./tree";

export interface CheckoutOptions extends Choice {
  folder: string;
  remoteBases: boolean;
}

/** All but `incomplete` is for the request of `preview`. */
export interface RenderedCheckout {
  builds: ({ for: Ref; manifests: string; atOldPath?: string | null } | { for: Ref; error: string })[];
  /** Of Kustomizations that are applied by hand. */
  manifests: TextFile[];
  notRendered: NotRendered[];
  /** Why having no finding would prove nothing. */
  incomplete?: string;
}

type Output = Pick<Result, "built" | "objects">;

/** One for each generation of Kustomizations, and a few for sources and variables that builds change. */
const MOST_ROUNDS = 30;

const keyOf = ({ layer, artifact, variables }: Planned): string =>
  JSON.stringify([
    idOf(layer),
    buildFieldsOf(layer),
    valueAt(layer, "spec", "decryption"),
    typeof artifact === "string" ? artifact : artifact.key,
    variables,
  ]);

async function outputOf(
  flux: FluxBuilder,
  { artifact, ...job }: Planned,
  mayFetch: boolean,
): Promise<Output> {
  if (typeof artifact === "string") return { built: { skipped: artifact }, objects: [] };
  if ("error" in artifact) return { built: { error: artifact.error }, objects: [] };
  const built = await buildLayer(flux, { ...job, tree: artifact.tree, mayFetch });
  try {
    const text = "manifests" in built ? built.manifests : "";
    return { built, objects: readRendered({ name: "build", text }).map(({ object }) => object) };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return { built: { skipped: `Its build cannot be read: ${error.reason}` }, objects: [] };
  }
}

/**
 * A root that applies itself runs once with its old spec, and only then with the new one. The first pass stands if it
 * prunes what the second would keep.
 */
function afterBothPasses(first: Result | undefined, second: Result): Result {
  const { live } = second;
  if (!first || !live || !first.objects.some((object) => idOf(object) === idOf(live))) return second;
  if (folderOf(first.layer) === folderOf(second.layer)) return second;
  const kept = new Set(first.objects.map(idOf));
  const prunes = second.objects.some(
    (object) => inventoryHas(live, refOf(object)) && !kept.has(idOf(object)),
  );
  const caveat = "It changes its own path. This is its first pass, which still builds the old path.";
  if (prunes) return { ...first, caveat };
  // Its new spec stays in force, even if nothing can be built with it.
  return "manifests" in second.built ? second : { ...first, built: second.built };
}

async function buildAll(setting: Setting, flux: FluxBuilder, mayFetch: boolean): Promise<Result[]> {
  const outputs = new Map<string, Promise<Output>>();
  let results = new Map<string, Result>();
  let last = "";
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const plan = planAfter(setting, results);
    const keys = plan.map(keyOf).sort().join();
    if (keys === last) return [...results.values()];
    last = keys;
    const built = plan.map(async (planned): Promise<[string, Result]> => {
      const [id, key] = [idOf(planned.layer), keyOf(planned)];
      const output = outputs.get(key) ?? outputOf(flux, planned, mayFetch);
      outputs.set(key, output);
      return [id, afterBothPasses(results.get(id), { ...planned, ...(await output) })];
    });
    results = new Map(await Promise.all(built));
  }
  throw new BadInput(
    "The Kustomizations in this checkout keep changing each other, so it cannot be rendered.",
  );
}

/** The commit wakes a Kustomization before its parent has given it the new path. Null: that pass fails, and prunes nothing. */
async function buildAtOldPath(
  { cluster, artifacts }: Setting,
  flux: FluxBuilder,
  result: Result,
  mayFetch: boolean,
): Promise<string | null | undefined> {
  const { live, layer } = result;
  if (!live || folderOf(live) === folderOf(layer)) return undefined;
  const artifact = artifacts.of(cluster, declaredSourceOf(live));
  // The commit is not in the source that it reads today.
  if (!artifact) return null;
  const { built } = await outputOf(flux, { ...result, layer: placedAs(layer, live), artifact }, mayFetch);
  return "manifests" in built ? built.manifests : "error" in built ? null : undefined;
}

function remarksOn({ layer, built, caveat, objects }: Result): NotRendered[] {
  const elsewhere = isRemote(layer) ? objects.filter((object) => object.kind === "Kustomization") : [];
  return [
    ...["skipped" in built ? built.skipped : caveat].flatMap((reason) =>
      reason ? { ref: refOf(layer), reason } : [],
    ),
    ...elsewhere.map((object) => ({
      ref: refOf(object),
      reason: `${named(refOf(layer))} applies it to another cluster.`,
    })),
  ];
}

/** Builds every Kustomization that reads a checkout, as it would be after the merge. The checkout is only read. */
export async function renderCheckout(
  cluster: Cluster,
  { folder, remoteBases, ...choice }: CheckoutOptions,
): Promise<RenderedCheckout> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new BadInput(`--checkout: ${folder} is not a folder.`);
  const git = await Git.at(folder);
  const { sources, others } = await matchSources(cluster, git, choice);
  const root = git && choice.sources.length === 0 ? git.root : folder;
  const [plain, withSubmodules] = await Promise.all([
    treeOfFolder(root, git, false),
    treeOfFolder(root, git, true),
  ]);
  const artifacts = new Artifacts(sources, { plain, withSubmodules });

  const flux = new FluxBuilder();
  const setting = { cluster, artifacts, checkout: withSubmodules };
  const builds: RenderedCheckout["builds"] = [];
  let results: Result[];
  try {
    results = await buildAll(setting, flux, remoteBases);
    for (const result of results) {
      const { layer, built } = result;
      if ("skipped" in built) continue;
      const atOldPath = await buildAtOldPath(setting, flux, result, remoteBases);
      builds.push({ for: refOf(layer), ...built, ...("manifests" in built && { atOldPath }) });
    }
  } finally {
    flux.close();
  }
  const notRendered = results.flatMap(remarksOn);
  if (builds.length === 0) {
    const [first] = notRendered;
    const why = first
      ? `${named(first.ref)}: ${first.reason}`
      : `No Kustomization that can be seen reads ${listInWords(sources.map(({ ref }) => named(ref)))}.`;
    throw new BadInput(`Nothing could be rendered. ${why}`);
  }
  const skipped = results.filter(({ built }) => "skipped" in built).map(({ layer }) => named(refOf(layer)));
  return {
    builds,
    manifests: results.flatMap(({ byHand }) =>
      byHand ? { name: byHand.path, text: JSON.stringify(byHand.object) } : [],
    ),
    notRendered: [...others, ...notRendered],
    incomplete: skipped.length > 0 ? `${listInWords(skipped)} could not be rendered.` : undefined,
  };
}
