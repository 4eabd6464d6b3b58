/**
 * package.json as an installed Sluice has it: without what the build has bundled, and without scripts.
 *
 * For a git URL, npm resolves dependencies from the repository's own file before any script runs.
 * `bundleDependencies` keeps it from fetching those. They are also in `devDependencies`, which keeps `npm pack`
 * from copying their folders into the tarball.
 */
export function packedManifest(text) {
  const manifest = JSON.parse(text);
  for (const name of manifest.bundleDependencies ?? []) delete manifest.dependencies[name];
  for (const field of ["bundleDependencies", "devDependencies", "scripts", "prettier"])
    delete manifest[field];
  return `${JSON.stringify(manifest, null, 2)}\n`;
}
