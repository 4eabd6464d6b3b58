// kustomize-controller reads nothing outside its artifact. The flux CLI reads any file and fetches any URL that a
// kustomization.yaml names, so those names are looked at first.
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { closure } from "@/lib/base/closure";
import { listAt, textAt, textsAt } from "@/lib/base/fields";
import { readDocuments } from "@/lib/input/documents";
import { Unreadable } from "@/lib/input/file";
import { isUnder, type Tree } from "./tree";

export interface Reach {
  /** A path that leads out of the artifact. */
  outside?: string;
  remote?: string;
  /** What the build needs and the checkout lacks, as a clause. */
  gap?: string;
}

const KUSTOMIZATION_FILES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const PLUGINS = ["generators", "transformers", "validators"];
const LISTS = [
  "resources",
  "bases",
  "components",
  "crds",
  "configurations",
  "patchesStrategicMerge",
  "paths",
  "files",
  "envs",
];
const NESTED = ["patches", "patchesJson6902", "replacements", "configMapGenerator", "secretGenerator"];
const REMOTE = /^(?:[a-z][a-z\d+.-]*:\/\/|git::|[\w.-]+@[\w.-]+[:/]|github\.com[:/])/i;

/** What does not parse is left for flux to complain of. */
export function documentsIn(text: string): unknown[] {
  try {
    return readDocuments({ name: "", text }).map(({ value }) => value);
  } catch (error) {
    if (error instanceof Unreadable) return [];
    throw error;
  }
}

/** In a kustomization, or in the configuration of one of its plugins, which has the same fields. */
function namesIn(config: unknown): string[] {
  const inline = PLUGINS.flatMap((field) => textsAt(config, field)).filter((text) => text.includes("\n"));
  return [
    ...[...LISTS, ...PLUGINS].flatMap((field) =>
      textsAt(config, field).map((name) => (field === "files" ? name.replace(/^[^=]*=/, "") : name)),
    ),
    ...[["path"], ["env"], ["targetFilePath"], ["openapi", "path"]].flatMap(
      (path) => textAt(config, ...path) ?? [],
    ),
    ...[...NESTED.flatMap((field) => listAt(config, field)), ...inline.flatMap(documentsIn)].flatMap(namesIn),
  ].filter((name) => !name.includes("\n"));
}

/** What building this folder, with these components, would read that it should not or cannot. */
export function reachOf({ files, gaps }: Tree, folder: string, components: readonly string[]): Reach {
  const reach: Reach = {};
  const configIn = (path: string): string | undefined =>
    KUSTOMIZATION_FILES.map((name) => posix.join(path, name)).find((file) => files.has(file));
  const resolved = (from: string, name: string): string[] => {
    const path = posix.join(from, name).replace(/^\.$|\/$/, "");
    if (REMOTE.test(name)) reach.remote ??= name;
    else if (posix.isAbsolute(name) || isUnder(path, "..")) reach.outside ??= name;
    else return [path];
    return [];
  };
  const next = (path: string): string[] => {
    const real = files.get(path);
    const config = configIn(path);
    const gap = [...gaps].find(([one]) => isUnder(path, one) || (!config && isUnder(one, path)));
    if (gap) reach.gap ??= `${gap[0] || "its root"} ${gap[1]}`;
    if (!real) return config ? [config] : [];
    const text = readFileSync(real, "utf8");
    const isConfig = KUSTOMIZATION_FILES.includes(posix.basename(path));
    const configs = isConfig || text.includes("builtin") ? documentsIn(text) : [];
    return configs
      .filter((one) => isConfig || textAt(one, "apiVersion") === "builtin")
      .flatMap(namesIn)
      .flatMap((name) => resolved(posix.dirname(path), name));
  };
  // With no kustomization.yaml, Flux takes every manifest, and the uppermost folders that have one.
  const below = configIn(folder)
    ? []
    : [...files.keys()]
        .filter((path) => isUnder(path, folder) && KUSTOMIZATION_FILES.includes(posix.basename(path)))
        .map((path) => posix.dirname(path));
  const uppermost = below.filter((path) => !below.some((other) => other !== path && isUnder(path, other)));
  closure([folder, ...uppermost, ...components.flatMap((name) => resolved(folder, name))], next);
  return reach;
}
