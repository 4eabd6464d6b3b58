// The copies of an ArtifactGenerator, as source-watcher makes them.
import { posix } from "node:path";
import { textAt, textsAt } from "@/lib/base/fields";
import { globSource, matcherOf } from "./glob";
import { gapAt, isUnder, mapped, overlaid, type Tree, withinRoot } from "./tree";

const isGlob = (text: string): boolean => /[*?[\]]/.test(text);

/** It tries a file and each folder above it: whole, from the folder that is copied, and by name. */
function excluderOf(globs: readonly string[], base: string): (path: string) => boolean {
  const matchers = globs.map((glob) =>
    matcherOf(`${glob.includes("/") ? "" : "(?:.*/)?"}${globSource(glob)}(?:/.*)?`),
  );
  return (path) => matchers.some((fits) => fits(path) || fits(posix.relative(base, path)));
}

function copied(source: Tree, pattern: string, to: string, excludes: readonly string[], sofar: Tree): Tree {
  const segments = pattern.split("/");
  const base = withinRoot(
    isGlob(pattern) ? segments.slice(0, segments.findIndex(isGlob)).join("/") : pattern,
  );
  const isExcluded = excluderOf(excludes, base);
  // In `from`, `**` is only `*`. It goes deep because a folder that matches is copied whole.
  const fits = isGlob(pattern)
    ? matcherOf(`${globSource(pattern.replaceAll("**", "*"))}(?:/.*)?`)
    : (path: string) => isUnder(path, base);
  const isFolder =
    to === "" || to.endsWith("/") || [...sofar.files.keys()].some((path) => path.startsWith(`${to}/`));
  const destinationOf = (path: string): string => {
    if (isGlob(pattern)) return posix.join(to, pattern === `${base}/**` ? posix.relative(base, path) : path);
    return path === base && !isFolder ? to : posix.join(to, posix.basename(base), posix.relative(base, path));
  };
  const above = [...source.gaps].filter(([gap]) => isUnder(base, gap)).map(([, why]) => gapAt(to, why));
  return overlaid([
    mapped(source, (path) => (fits(path) && !isExcluded(path) ? destinationOf(path) : undefined)),
    ...above,
  ]);
}

/** `sources`: by alias, those that come from the checkout. A text says why the generator would fail. */
export function generatedTree(copies: readonly unknown[], sources: ReadonlyMap<string, Tree>): Tree | string {
  let tree = overlaid([]);
  for (const copy of copies) {
    const [from = "", alias = "", pattern = ""] = /^@([^/]+)\/(.*)$/.exec(textAt(copy, "from") ?? "") ?? [];
    const to = (textAt(copy, "to") ?? "").replace(/^@artifact\//, "");
    const strategy = textAt(copy, "strategy");
    const source = sources.get(alias);
    if (!source || strategy === "Extract") {
      tree = overlaid([
        tree,
        gapAt(to, source ? "is unpacked from an archive" : `is copied from another source, @${alias}`),
      ]);
      continue;
    }
    const added = copied(source, pattern, to, textsAt(copy, "exclude"), tree);
    if (
      added.files.size + added.gaps.size === 0 &&
      (isGlob(pattern) || !source.files.has(withinRoot(pattern)))
    )
      return `no files match ${from}`;
    const merged = strategy === "Merge" ? [...added.files.keys()].filter((path) => tree.files.has(path)) : [];
    tree = overlaid([tree, added, ...merged.map((path) => gapAt(path, "is merged from several files"))]);
  }
  return tree;
}
