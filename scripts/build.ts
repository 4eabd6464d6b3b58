// Builds `dist/`, which is all that Sluice needs at run time: the command, and the pages under `dist/web`.
// `--command-only` skips the pages, for quick work on the reports.
import { execFileSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { build } from "esbuild";

async function buildCommand(): Promise<void> {
  rmSync("dist/chunks", { recursive: true, force: true });
  await build({
    entryPoints: { sluice: "server/cli/main.ts" },
    outdir: "dist",
    bundle: true,
    // A report on a snapshot then never loads the Kubernetes client or the web server.
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    format: "esm",
    platform: "node",
    target: "node20",
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
  });
}

function buildPages(): void {
  execFileSync(process.execPath, ["node_modules/next/dist/bin/next", "build"], {
    stdio: "inherit",
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: "1" },
  });
  rmSync("dist/web", { recursive: true, force: true });
  cpSync(".next/standalone", "dist/web", { recursive: true, dereference: true });
  cpSync(".next/static", "dist/web/.next/static", { recursive: true });
  cpSync("public", "dist/web/public", { recursive: true });
}

await buildCommand();
if (!process.argv.includes("--command-only")) buildPages();
