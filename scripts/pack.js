// The build bundles all but the native packages, so what is installed needs almost none of package.json.
// npm packs that file as it stands. So this rewrites the tarball's copy afterwards, and never the checkout's.
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { packTar, unpackTar } from "modern-tar";
import { packedManifest } from "./packed-manifest.js";

const { npm_command, npm_config_dry_run, npm_execpath, INIT_CWD } = process.env;

async function rewrite(tarball) {
  const entries = await unpackTar(gunzipSync(readFileSync(tarball)));
  const manifest = entries.find(({ header }) => header.name === "package/package.json");
  manifest.data = Buffer.from(packedManifest(Buffer.from(manifest.data).toString()));
  manifest.header.size = manifest.data.length;
  writeFileSync(tarball, gzipSync(await packTar(entries)));
}

// A dry run and `npm publish` write no file.
if (npm_command === "pack" && npm_config_dry_run !== "true") {
  const { name, version } = JSON.parse(readFileSync("package.json", "utf8"));
  const ask = [npm_execpath, "config", "get", "pack-destination"];
  const folder = execFileSync(process.execPath, ask, { cwd: INIT_CWD, encoding: "utf8" }).trim();
  await rewrite(resolve(INIT_CWD, folder, `${name}-${version}.tgz`));
  console.error("The tarball's package.json was shortened, so its checksum is not the one that npm prints.");
}
