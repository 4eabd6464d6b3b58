// Runs the built command, as a user would.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { freePort, Program } from "./process";
import { ROOT } from "./tools";

/** The variable is for measuring another build, such as the last release. */
export const COMMAND = process.env.SLUICE_TEST_COMMAND ?? join(ROOT, "dist/sluice.js");

/** Each Sluice keeps its history in a folder of its own, in here. */
const STATE = mkdtempSync(join(tmpdir(), "sluice-state-"));
process.once("exit", () => rmSync(STATE, { recursive: true, force: true }));

/** A test must never reach the cluster that its developer happens to be signed in to. */
export function isolatedEnv(env: Record<string, string> = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(?:SLUICE_|KUBECONFIG|KUBERNETES_)/.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    HOME: join(ROOT, ".cache/no-home"),
    XDG_STATE_HOME: join(STATE, randomUUID()),
    ...env,
  } as unknown as NodeJS.ProcessEnv;
}

function requireBuild() {
  if (!existsSync(COMMAND)) throw new Error("Sluice is not built. Run `npm run build`.");
}

export interface SluiceOptions {
  env?: Record<string, string>;
  port?: number;
  /** Whether to wait for the first sync. Default: yes. */
  ready?: boolean;
  /** Whether `--demo` records its day of history, which takes seconds. Default: only with `--history`. */
  demoDay?: boolean;
}

export class Sluice {
  /** With the base path, and no trailing slash. */
  url = "";
  program!: Program;

  constructor(
    private readonly args: string[],
    private readonly options: SluiceOptions,
  ) {}

  /** Starts it at the same address, stopping it first if it runs. */
  async restart() {
    await this.stop();
    const program = new Program(
      process.execPath,
      [COMMAND, "serve", ...this.args],
      isolatedEnv(this.options.env),
    );
    this.program = program;
    await program.until(() =>
      Boolean((this.url = /^Sluice is serving .* at (\S+)$/m.exec(program.output)?.[1] ?? "")),
    );
    if (this.options.ready !== false) await program.until(async () => (await fetch(`${this.url}/readyz`)).ok);
  }

  /** The JSON at a path under `/api/v1/`. Any status but 200 fails. */
  async api(path: string, headers: Record<string, string> = {}) {
    const response = await fetch(`${this.url}/api/v1/${path}`, { headers });
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return response.json();
  }

  /** Resolves with the exit code, or the signal that ended it. */
  async stop(signal: NodeJS.Signals = "SIGTERM") {
    return this.program?.stop(signal);
  }
}

/** `sluice serve` with these flags, on a free loopback port. */
export async function startSluice(args: string[], options: SluiceOptions = {}) {
  requireBuild();
  // A later flag wins.
  const history = args.some((arg) => arg.startsWith("--demo")) && !options.demoDay ? ["--history=off"] : [];
  const port = String(options.port ?? (await freePort()));
  const sluice = new Sluice(["--port", port, ...history, ...args], options);
  await sluice.restart();
  return sluice;
}

/** Any other command, to its end. */
export async function runSluice(args: string[], { env = {}, input = "" as string | Buffer } = {}) {
  requireBuild();
  const child = spawn(process.execPath, [COMMAND, ...args], { env: isolatedEnv(env) });
  // It may exit without reading its input.
  child.stdin.on("error", () => undefined).end(input);
  const ended = new Promise<number | null>((resolve) => child.once("close", resolve));
  const [stdout, stderr, code] = await Promise.all([text(child.stdout), text(child.stderr), ended]);
  return { stdout, stderr, code };
}
