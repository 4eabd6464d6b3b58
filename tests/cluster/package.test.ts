// Sluice away from the checkout: as npm installs it, and as the image holds it.
import { execFile } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { ask } from "@/tests/support/http";
import { Program } from "@/tests/support/process";
import { isolatedEnv } from "@/tests/support/sluice";
import { findTool, ROOT } from "@/tests/support/tools";
import manifest from "@/package.json";

const run = promisify(execFile);
const folder = mkdtempSync(join(tmpdir(), "sluice-package-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** With `history`, a path, it must also record there. */
async function expectToWork([file, ...args]: string[], flags: string[], env = {}, history?: string) {
  const { stdout } = await run(file, [...args, "triage", "--demo", "-o", "json"], { env: isolatedEnv() });
  expect(JSON.parse(stdout).findings.length).toBeGreaterThan(0);

  const program = new Program(
    file,
    [...args, "--demo", "--port=0", ...flags],
    isolatedEnv({ ...env, SLUICE_HISTORY: history ?? "off" }),
  );
  onTestFinished(async () => void (await program.stop()));
  await program.until(() => /serving the demo at \S+\n/.test(program.output));
  const url = /serving the demo at (\S+)/.exec(program.output)![1];
  expect((await ask(url, "/api/v1/findings")).json.findings.length).toBeGreaterThan(0);
  const page = await ask(url, "/objects");
  expect(page.status).toBe(200);
  for (const [, script] of page.body.matchAll(/<script src="(.+?)"/g)) {
    expect((await ask(new URL(url).origin, script)).status).toBe(200);
  }
  if (history) {
    const state = async () => (await ask(url, "/api/v1/summary")).json.source.history;
    await expect.poll(state, { timeout: 100_000 }).toEqual({ state: "recording" });
  }
  expect(await program.stop("SIGTERM")).toBe(0);
  if (history) {
    const read = [...args, "incidents", `--history=${history}`, "-o", "json"];
    const recorded = await run(file, read, { env: isolatedEnv(), maxBuffer: 2 ** 26 });
    expect(JSON.parse(recorded.stdout).incidents.length).toBeGreaterThan(0);
  }
}

/** A copy of what packing reads. Its `build` copies the `dist/` that this run has built already. */
function checkout(name: string, changes: object = {}) {
  const path = join(folder, name);
  for (const part of ["scripts", ".gitignore", ...manifest.files.filter((one) => one !== "dist")])
    cpSync(join(ROOT, part), join(path, part), { recursive: true });
  const build = `cp -R ${JSON.stringify(join(ROOT, "dist"))} . && rm -f dist/.sluice-build`;
  const text = JSON.stringify({ ...manifest, scripts: { ...manifest.scripts, build }, ...changes });
  writeFileSync(join(path, "package.json"), text);
  return { path, isUnchanged: () => readFileSync(join(path, "package.json"), "utf8") === text };
}

/** Installs into a new project, checks how much came, and returns its folder of commands. */
async function installLightly(name: string, what: string) {
  const project = join(folder, name);
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), "{}");
  await run("npm", ["install", "--prefer-offline", "--no-audit", `--prefix=${project}`, what], {
    cwd: project,
  });
  const installed = JSON.parse(readFileSync(join(project, "node_modules/sluice/package.json"), "utf8"));
  expect(
    Object.keys({ ...installed.dependencies, ...installed.optionalDependencies }).length,
  ).toBeLessThanOrEqual(5);
  const { stdout } = await run("du", ["-sk", "node_modules"], { cwd: project });
  expect(parseInt(stdout) * 1024).toBeLessThan(60e6);
  return join(project, "node_modules/.bin");
}

describe("installed from its tarball", () => {
  let source: ReturnType<typeof checkout>;
  let commands: string;
  const npm = (...args: string[]) => run("npm", [...args, `--prefix=${source.path}`], { cwd: source.path });

  beforeAll(async () => {
    source = checkout("packed");
    // npm would copy each of these into the tarball, if package.json let it.
    for (const name of [...manifest.bundleDependencies, "tsx", "modern-tar"]) {
      mkdirSync(dirname(join(source.path, "node_modules", name)), { recursive: true });
      symlinkSync(join(ROOT, "node_modules", name), join(source.path, "node_modules", name));
    }
    const { stdout } = await npm("pack", "--silent", "--pack-destination=..");
    commands = await installLightly("from-tarball", join(folder, stdout.trim()));
  });

  it("works, with history", () =>
    expectToWork([join(commands, "sluice")], [], {}, join(folder, "tarball.db")));

  it("leaves package.json as it was, also when packing fails", async () => {
    await expect(npm("pack", "--pack-destination=nowhere")).rejects.toThrow("ENOENT");
    expect(source.isUnchanged()).toBe(true);
  });

  it("is a plugin of kubectl, which takes its flags and says what it was called", async () => {
    const env = isolatedEnv({ PATH: commands + delimiter + process.env.PATH });
    const kubectl = async (line: string) =>
      (await run(await findTool("kubectl"), line.split(" "), { env })).stdout;
    const help = await kubectl("sluice fix --help");
    expect(help).toMatch(/^Usage: kubectl sluice fix /);
    expect(help).not.toMatch(/(?<!kubectl )sluice /);
    const saved = `--snapshot ${join(ROOT, "tests/released/snapshot-v1.json")}`;
    expect(await kubectl(`sluice triage -A ${saved}`)).toContain("(for kubectl sluice fix)");
    const impact = await kubectl(
      `sluice -n=platform-data impact kustomization/platform-data -o=json ${saved}`,
    );
    expect(JSON.parse(impact).deleted).toContainEqual(
      expect.objectContaining({ ref: expect.objectContaining({ name: "postgres-operator" }) }),
    );
  });
});

it("works when installed from a git URL", async () => {
  // npm installs these in its own clone, for a build that here needs none. What the user gets does not depend on them.
  const tools = [...manifest.bundleDependencies, "tsx"].map((name) => [name, "file:empty"]);
  const { path, isUnchanged } = checkout("repository", { devDependencies: Object.fromEntries(tools) });
  mkdirSync(join(path, "empty"));
  writeFileSync(join(path, "empty/package.json"), "{}");
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "."], [...author, "commit", "--message=Sluice"]])
    await run("git", args, { cwd: path, env: isolatedEnv() });
  const commands = await installLightly("from-git", `git+${pathToFileURL(path)}`);
  await expectToWork([join(commands, "sluice")], [], {}, join(folder, "git.db"));
  expect(readdirSync(commands)).toContain("kubectl-sluice");
  expect(isUnchanged()).toBe(true);
});

it("works as the Dockerfile lays it out, and writes only to the temporary folder and its history", async () => {
  const dockerfile = readFileSync(join(ROOT, "deploy/Dockerfile"), "utf8");
  const image = join(folder, "image");
  for (const [, from, to] of dockerfile.matchAll(/^COPY --from=build \/src\/(\S+) (\S+)$/gm)) {
    cpSync(join(ROOT, from), join(image, to), { recursive: true, verbatimSymlinks: true });
  }
  const [, script] = JSON.parse(/^ENTRYPOINT (.+)$/m.exec(dockerfile)![1]);
  const TMPDIR = join(image, "tmp");
  mkdirSync(TMPDIR);
  const files = () => readdirSync(image, { recursive: true });
  const before = files();
  await expectToWork([process.execPath, join(image, script)], [], { TMPDIR: join(image, "none") });
  await expectToWork(
    [process.execPath, join(image, script)],
    ["--base-path=/ops/sluice"],
    { TMPDIR },
    join(folder, "image.db"),
  );
  expect(files()).toEqual(before);
});
