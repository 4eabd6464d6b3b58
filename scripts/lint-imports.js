// An ESLint rule for the import table in docs/architecture.md. Plain JavaScript, because ESLint loads it.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path/posix";
import ts from "typescript";

const ROOT = join(import.meta.dirname, "..");
const SOURCES = ["app", "components", "lib", "server"];

const STORE = ["lib/base", "lib/store"];
const KUBE = [...STORE, "lib/input", "lib/snapshot", "lib/kube"];
const SYSTEMS = [...KUBE, "lib/flux", "lib/tenants", "lib/operators"];

/** What each folder may import, besides itself. The first row that holds a file counts. */
const TABLE = {
  "lib/base": [],
  "lib/store": ["lib/base"],
  "lib/input": STORE,
  "lib/snapshot": [...STORE, "lib/input"],
  "lib/kube": KUBE,
  "lib/flux": KUBE,
  "lib/tenants": KUBE,
  "lib/operators": KUBE,
  "lib/triage/engine": [...KUBE, "lib/triage"],
  "lib/triage": SYSTEMS,
  "lib/actions": [...SYSTEMS, "lib/triage"],
  "lib/preview": [...SYSTEMS, "lib/triage"],
  "lib/history": [...SYSTEMS, "lib/triage"],
  "lib/alerts": [...SYSTEMS, "lib/triage", "lib/history"],
  "lib/stream": ["lib/base"],
  "lib/api": [
    ...SYSTEMS,
    "lib/triage",
    "lib/actions",
    "lib/preview",
    "lib/history",
    "lib/alerts",
    "lib/stream",
  ],
  server: ["lib", "package.json"],
  components: ["lib"],
  app: SOURCES,
};

const RULES = "lib/triage/rules";

const isIn = (path, folder) => `${path}/`.startsWith(`${folder}/`);

/** The project file that an import names, without its extension. A package has none. */
function targetOf(file, specifier) {
  if (!/^(@\/|\.)/.test(specifier)) return undefined;
  const path = specifier.startsWith("@/") ? specifier.slice(2) : join(dirname(file), specifier);
  return statSync(join(ROOT, path), { throwIfNoEntry: false })?.isDirectory() ? `${path}/index` : path;
}

/** The two folders, side by side, that an import leads from and to. */
function siblingsOf(file, target) {
  const [from, to] = [file, target].map((path) => dirname(path).split("/"));
  const depth = from.findIndex((name, index) => name !== to[index]);
  return depth < 0 || !to[depth] ? [] : [from, to].map((names) => names.slice(0, depth + 1).join("/"));
}

function readFolderGraph() {
  const graph = new Map();
  const files = SOURCES.flatMap((top) =>
    readdirSync(join(ROOT, top), { recursive: true }).map((name) => join(top, name)),
  );
  for (const file of files.filter((name) => /\.tsx?$/.test(name))) {
    for (const { fileName } of ts.preProcessFile(readFileSync(join(ROOT, file), "utf8")).importedFiles) {
      const target = targetOf(file, fileName);
      const [from, to] = target ? siblingsOf(file, target) : [];
      if (from) graph.set(from, (graph.get(from) ?? new Set()).add(to));
    }
  }
  return graph;
}

let folderGraph;

function leadsTo(start, end) {
  folderGraph ??= readFolderGraph();
  const reached = new Set([start]);
  for (const folder of reached) for (const next of folderGraph.get(folder) ?? []) reached.add(next);
  return reached.has(end);
}

function problemWith(file, target) {
  const folder = Object.keys(TABLE).find((row) => isIn(file, row));
  if (!folder) return `Add ${dirname(file)} to the import table in scripts/lint-imports.js.`;
  if (![folder, ...TABLE[folder]].some((allowed) => isIn(target, allowed)))
    return `${folder} may not import ${target}.`;
  const [from, to] = siblingsOf(file, target);
  if (from && dirname(from) === RULES) return `One folder of rules may not import another: ${from}, ${to}.`;
  if (from && leadsTo(to, from)) return `${from} and ${to} depend on each other.`;
}

export const importTable = {
  meta: { type: "problem", schema: [] },
  create(context) {
    const file = relative(ROOT, context.filename);
    const check = ({ source }) => {
      const target = typeof source?.value === "string" && targetOf(file, source.value);
      const message = target && problemWith(file, target);
      if (message) context.report({ node: source, message });
    };
    return { "ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration": check };
  },
};
