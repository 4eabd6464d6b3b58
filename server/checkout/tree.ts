import { lstatSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { Git } from "./git";

/** The files of an artifact. Paths are relative to its root, with forward slashes. */
export interface Tree {
  /** Where each file is on this machine. */
  files: ReadonlyMap<string, string>;
  /** Paths whose contents the checkout cannot supply, each with a clause that says why. */
  gaps: ReadonlyMap<string, string>;
}

/** As Flux reads a path: one that climbs out of the root stays at the root, which is "". */
export const withinRoot = (path: string): string => posix.resolve("/", path).slice(1);

export const isUnder = (path: string, folder: string): boolean =>
  folder === "" || `${path}/`.startsWith(`${folder}/`);

/** A part of a tree, under other names. */
export function mapped({ files, gaps }: Tree, rename: (path: string) => string | undefined): Tree {
  const moved = (entries: ReadonlyMap<string, string>): Map<string, string> =>
    new Map(
      [...entries].flatMap(([path, value]) => {
        const name = rename(path);
        return name === undefined ? [] : [[withinRoot(name), value]];
      }),
    );
  return { files: moved(files), gaps: moved(gaps) };
}

/** Later files replace earlier ones. */
export const overlaid = (trees: readonly Tree[]): Tree => ({
  files: new Map(trees.flatMap(({ files }) => [...files])),
  gaps: new Map(trees.flatMap(({ gaps }) => [...gaps])),
});

export const gapAt = (path: string, why: string): Tree => ({
  files: new Map(),
  gaps: new Map([[withinRoot(path), why]]),
});

function filesUnder(root: string, folder: string): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = posix.join(folder, entry.name);
    return entry.name === ".git" ? [] : entry.isDirectory() ? filesUnder(root, path) : path;
  });
}

/** What would be committed from a folder, edits and new files included. Like source-controller, it leaves out symbolic links. */
export async function treeOfFolder(
  folder: string,
  git: Git | undefined,
  withSubmodules: boolean,
): Promise<Tree> {
  const root = realpathSync(folder);
  const listed = await git?.filesIn(root);
  const files = new Map<string, string>();
  const gaps = new Map<string, string>();
  // Git lists nothing in a folder that it ignores, such as one that holds a build.
  const pending = listed && listed.paths.length > 0 ? [...listed.paths] : filesUnder(root, "");
  for (const path of pending) {
    const real = join(root, path);
    const stats = lstatSync(real, { throwIfNoEntry: false });
    if (!stats && listed?.sparse.has(path)) gaps.set(path, "is left out of this sparse checkout");
    if (!stats || realpathSync(dirname(real)) !== dirname(real)) continue;
    if (stats.isFile()) files.set(path, real);
    if (!stats.isDirectory() || !withSubmodules) continue;
    const inner = filesUnder(root, path);
    if (inner.length === 0) gaps.set(withinRoot(path), "is a submodule that is not checked out");
    pending.push(...inner);
  }
  return { files, gaps };
}
