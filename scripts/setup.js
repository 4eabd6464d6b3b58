// Makes a fresh clone ready: installs and builds, each only when its inputs have changed.
// Plain JavaScript, because it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packedManifest } from "./packed-manifest.js";

const BUILD_INPUTS = ["app", "components", "lib", "public", "server", "scripts", "next.config.js"];

function filesIn(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => filesIn(join(path, name)));
}

function fingerprint(paths) {
  const hash = createHash("sha256");
  for (const file of paths.filter(existsSync).flatMap(filesIn)) hash.update(file).update(readFileSync(file));
  return hash.digest("hex");
}

function npm(...args) {
  // Standard output belongs to whatever runs next, such as a report piped to jq.
  const { status } = spawnSync("npm", args, { stdio: ["ignore", 2, 2], shell: process.platform === "win32" });
  if (status !== 0) process.exit(status ?? 1);
}

function whenChanged(stamp, inputs, work) {
  const wanted = fingerprint(inputs);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  work();
  writeFileSync(stamp, wanted);
}

process.chdir(join(import.meta.dirname, ".."));
whenChanged("node_modules/.sluice-install", ["package-lock.json"], () => {
  const hasTools = ["next", "tsx"].every((name) => existsSync(join("node_modules", name)));
  if (process.env.npm_lifecycle_event === "prepare" && hasTools) return;
  // `npm install --global` of a git URL passes its settings down to here, where they would install nothing.
  npm("ci", "--ignore-scripts", "--include=dev", "--global=false", "--location=project", "--prefix=.");
});
whenChanged("dist/.sluice-build", ["package-lock.json", ...BUILD_INPUTS], () => npm("run", "build"));

// npm runs no `postpack` for a git URL. It packs a throwaway clone in its cache, whose manifest may be changed.
if (/[\\/]_cacache[\\/]tmp[\\/]git-clone[^\\/]*$/.test(process.cwd()))
  writeFileSync("package.json", packedManifest(readFileSync("package.json", "utf8")));
