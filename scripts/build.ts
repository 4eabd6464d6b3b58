// Builds `dist/`, which is all that Sluice needs at run time: the command, and the pages under `dist/web`.
// `--command-only` skips the pages, for quick work on the reports.
import { execFileSync } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { copyWithBasePath, PLACEHOLDER, TEMPLATE_FOLDER } from "@/server/http/base-path";

async function buildCommand(): Promise<void> {
  rmSync("dist/chunks", { recursive: true, force: true });
  await build({
    entryPoints: { sluice: "server/cli/main.ts" },
    outdir: "dist",
    bundle: true,
    // A report on a snapshot then never loads the Kubernetes client or the web server.
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    // The source stays in memory, at twice its size if one comment has a wide character. Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: "linked",
    // Native readers of the trust store, each installed only on its own system.
    // SQLite is native too, and `pg-native` is never installed.
    external: [
      "win-export-certificate-and-key",
      "@mongodb-js/macos-export-certificate-and-key",
      "libsql",
      "pg-native",
    ],
    format: "esm",
    platform: "node",
    target: "node20",
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
  });
  // So that `dist/` also runs alone, as it does in the image.
  writeFileSync("dist/package.json", JSON.stringify({ type: "module" }));
}

/** 5 MB that no request reads: the metrics for next/font, and the lists of traced files. */
const UNUSED = /(?:font-utils\.js|capsize-font-metrics\.json|\.nft\.json)$/;

function buildPages(): void {
  execFileSync(process.execPath, ["node_modules/next/dist/bin/next", "build"], {
    stdio: "inherit",
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: "1", SLUICE_BASE_PATH: PLACEHOLDER },
  });
  rmSync("dist/web", { recursive: true, force: true });
  const template = `dist/web/${TEMPLATE_FOLDER}`;
  const copying = { recursive: true, dereference: true, filter: (path: string) => !UNUSED.test(path) };
  cpSync(".next/standalone/node_modules", "dist/web/node_modules", copying);
  cpSync(".next/standalone/.next", template, copying);
  cpSync(".next/static", `${template}/static`, { recursive: true });
  cpSync("public", "dist/web/public", { recursive: true });
  // Without a base path Sluice then starts from this copy, and writes no file at all.
  copyWithBasePath(template, "dist/web/.next", "");
}

await buildCommand();
if (!process.argv.includes("--command-only")) buildPages();
