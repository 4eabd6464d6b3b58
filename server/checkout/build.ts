import { type Fields, fieldsAt, textAt, textsAt, valueAt } from "@/lib/base/fields";
import { clip } from "@/lib/base/words";
import { inventoryOf } from "@/lib/flux/inventory";
import type { KubeObject } from "@/lib/store/object";
import { redactText } from "@/lib/store/redact";
import { refOf } from "@/lib/store/ref";
import type { Built, FluxBuilder } from "./flux";
import { reachOf } from "./reach";
import { isUnder, type Tree, withinRoot } from "./tree";
import { placeholdersIn, type Variables } from "./variables";

export interface Job {
  layer: KubeObject;
  live?: KubeObject;
  tree: Tree;
  variables: Variables;
  mayFetch: boolean;
}

/** The fields that decide which objects a build holds. */
export const PLACING_FIELDS = ["path", "targetNamespace", "namePrefix", "nameSuffix", "components"];

// No others are passed on: a variable left in a duration or a switch would not parse.
const BUILD_FIELDS = [
  ...PLACING_FIELDS,
  "ignoreMissingComponents",
  "patches",
  "images",
  "commonMetadata",
  "buildMetadata",
];

export const buildFieldsOf = (layer: KubeObject): Fields =>
  Object.fromEntries(BUILD_FIELDS.map((field) => [field, valueAt(layer, "spec", field)]));

const HASH_SUFFIX = /-[a-z\d]{10}$/;

/** The controller hashes a generated Secret after decrypting it, and the CLI before. That is no new Secret. */
function withLiveSecretNames(manifests: string, live: KubeObject): string {
  const stemOf = (name: string): string => name.replace(HASH_SUFFIX, "");
  const applied = inventoryOf(live, "Secret")
    .map(({ name }) => name)
    .filter((name) => HASH_SUFFIX.test(name));
  const written = manifests
    .split(/^---$/m)
    .flatMap(
      (text) =>
        (/^kind: Secret$/m.test(text) && /^metadata:\n(?: .*\n)*? {2}name: (\S+)$/m.exec(text)?.[1]) || [],
    );
  return written.reduce((text, name) => {
    const same = applied.find((one) => !written.includes(one) && stemOf(one) === stemOf(name));
    return same && HASH_SUFFIX.test(name) && !applied.includes(name) ? text.replaceAll(name, same) : text;
  }, manifests);
}

async function substituted(
  flux: FluxBuilder,
  { layer, tree, variables }: Job,
  folder: string,
): Promise<Built> {
  const { known, areOpen } = variables;
  const build = (substitute?: Fields): Promise<Built> =>
    flux.build(tree, folder, refOf(layer), {
      ...buildFieldsOf(layer),
      postBuild: substitute && { substitute },
    });
  if (Object.keys(known).length === 0) return build();
  if (!areOpen) return build(known);
  const plain = await build();
  return "manifests" in plain ? build({ ...placeholdersIn(plain.manifests), ...known }) : plain;
}

/** What kustomize-controller would build for one Kustomization. */
export async function buildLayer(flux: FluxBuilder, job: Job): Promise<Built> {
  const { layer, live, tree, mayFetch } = job;
  const path = textAt(layer, "spec", "path") ?? "./";
  const folder = withinRoot(path);
  const { gap, outside, remote } = reachOf(tree, folder, textsAt(layer, "spec", "components"));
  if (gap) return { skipped: `It needs files that this checkout lacks: ${gap}.` };
  if (![...tree.files.keys()].some((file) => isUnder(file, folder)))
    return { error: `kustomization path not found: stat ${path}: no such file or directory` };
  if (outside) return { error: `kustomize build failed: ${outside} is outside the source's artifact` };
  const url = remote && clip(redactText(remote), 120);
  if (url && !mayFetch)
    return { skipped: `It has a remote base, ${url}. Give --remote-bases to let flux fetch it.` };

  const built = await substituted(flux, job, folder);
  const decrypts = fieldsAt(layer, "spec", "decryption") !== undefined;
  if ("manifests" in built)
    return decrypts && live ? { manifests: withLiveSecretNames(built.manifests, live) } : built;
  if (!("error" in built)) return built;
  if (decrypts && /ENC\[|\bsops\b/i.test(built.error))
    return { skipped: "It cannot be built without decrypting its files." };
  // The controller may reach what this machine cannot.
  return url && /\bgit\b|https?:/.test(built.error)
    ? { skipped: `A remote base could not be fetched: ${clip(built.error, 300)}` }
    : built;
}
