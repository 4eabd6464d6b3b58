/**
 * package.json as an installed Sluice has it: without what the build has bundled, and without scripts.
 *
 * For a git URL, npm resolves dependencies from the repository's own file before any script runs.
 * `bundleDependencies` keeps it from fetching those. They are also in `devDependencies`, which keeps `npm pack`
 * from copying their folders into the tarball.
 */
export function packedManifest(text) {
  const manifest = JSON.parse(text);
  const dependencies = without(manifest.dependencies, manifest.bundleDependencies ?? []);
  const packed = without(manifest, ["bundleDependencies", "devDependencies", "scripts", "prettier"]);
  return `${JSON.stringify({ ...packed, dependencies }, null, 2)}\n`;
}

function without(fields, names) {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name)));
}
