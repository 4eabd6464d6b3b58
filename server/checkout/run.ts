import { execFile } from "node:child_process";
import { MEGABYTE } from "@/lib/input/limits";

export interface Ran {
  /** `missing`: there is no such program. `stopped`: it ran out of time, or printed too much. */
  exit: number | "missing" | "stopped";
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd: string;
  timeout: number;
  env?: NodeJS.ProcessEnv;
  input?: string;
}

/** Runs a program with no shell. It never throws. */
export function run(
  program: string,
  args: readonly string[],
  { input, ...options }: RunOptions,
): Promise<Ran> {
  return new Promise((resolve) => {
    const limits = { maxBuffer: 64 * MEGABYTE, killSignal: "SIGKILL" } as const;
    const child = execFile(program, args, { ...options, ...limits }, (error, stdout, stderr) => {
      const code = error ? error.code : 0;
      resolve({
        exit: typeof code === "number" ? code : code === "ENOENT" ? "missing" : "stopped",
        stdout,
        stderr,
      });
    });
    child.stdin?.on("error", () => undefined).end(input);
  });
}
