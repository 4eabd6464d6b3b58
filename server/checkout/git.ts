import { BadInput } from "@/lib/base/errors";
import { MINUTE } from "@/lib/base/time";
import { addressOf } from "@/lib/flux/sources";
import { type Ran, run } from "./run";

/** As `addressOf`, and also for `git@host:path`, which Git takes and Flux does not. */
export const remoteAddress = (url: string): string =>
  addressOf(url.replace(/^([^/:]+):(?!\/\/)\/?/, "ssh://$1/"));

const branchName = (ref: string): string => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "");

/** Questions to the `git` command about one checkout. Only `fetch` writes, and never to the working tree. */
export class Git {
  private constructor(readonly root: string) {}

  /** The checkout that holds a folder, if there is one and Git is installed. */
  static async at(folder: string): Promise<Git | undefined> {
    const [root] = await new Git(folder).lines("rev-parse", "--show-toplevel");
    return root ? new Git(root) : undefined;
  }

  private run(args: readonly string[], input?: string): Promise<Ran> {
    // A partial clone would otherwise ask its remote for every commit that it lacks.
    const env = { ...process.env, GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1" };
    return run("git", args, { cwd: this.root, timeout: MINUTE, env, input });
  }

  private async lines(...args: string[]): Promise<string[]> {
    const { exit, stdout } = await this.run(args);
    return exit === 0 ? stdout.split("\n").filter(Boolean) : [];
  }

  /** Where its remotes are, as `addressOf` writes it. */
  async addresses(): Promise<string[]> {
    const urls = (await this.lines("remote", "-v")).map((line) => line.split(/\s+/)[1] ?? "");
    return [...new Set(urls.map(remoteAddress))];
  }

  async commitOf(name: string): Promise<string | undefined> {
    return (await this.lines("rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`))[0];
  }

  async isTag(name: string): Promise<boolean> {
    return (await this.commitOf(`refs/tags/${name}`)) !== undefined;
  }

  /** Those of these hashes that are commits here. */
  async commitsAmong(hashes: readonly string[]): Promise<string[]> {
    const { stdout } = await this.run(["cat-file", "--batch-check=%(objecttype)"], `${hashes.join("\n")}\n`);
    const types = stdout.split("\n");
    return hashes.filter((_, index) => types[index] === "commit");
  }

  /** Undefined when the history is cut too short to tell. */
  async contains(commit: string, ancestor: string): Promise<boolean | undefined> {
    const ask = async (...pair: string[]): Promise<Ran["exit"]> =>
      (await this.run(["merge-base", "--is-ancestor", "--end-of-options", ...pair])).exit;
    const exit = await ask(ancestor, commit);
    if (exit !== 1) return exit === 0 || undefined;
    const [isShallow] = await this.lines("rev-parse", "--is-shallow-repository");
    return isShallow === "true" && (await ask(commit, ancestor)) !== 0 ? undefined : false;
  }

  /** Local and remote branches alike, by their plain names. */
  async branchesContaining(commit: string): Promise<string[]> {
    const refs = await this.lines(
      "for-each-ref",
      "--format=%(refname)",
      `--contains=${commit}`,
      "refs/heads",
      "refs/remotes",
    );
    return [...new Set(refs.map(branchName))];
  }

  /** The branch that is checked out, then the remote's default. */
  async likelyBranches(): Promise<string[]> {
    const refs = await Promise.all(
      ["HEAD", "refs/remotes/origin/HEAD"].map((ref) => this.lines("symbolic-ref", "--quiet", ref)),
    );
    return refs.flat().map(branchName);
  }

  /** Tracked files and new ones that are not ignored, relative to a folder. `sparse`: those that may not be on disk. */
  async filesIn(folder: string): Promise<{ paths: string[]; sparse: Set<string> }> {
    const { exit, stdout, stderr } = await this.run([
      "-C",
      folder,
      "ls-files",
      "-z",
      "-t",
      "--cached",
      "--others",
      "--exclude-standard",
    ]);
    if (exit !== 0) throw new BadInput(`git cannot list the files of ${folder}. ${stderr}`);
    const entries = stdout.split("\0").filter(Boolean);
    const pathOf = (entry: string): string => entry.slice(2);
    return {
      paths: entries.map(pathOf),
      sparse: new Set(entries.filter((entry) => entry.startsWith("S")).map(pathOf)),
    };
  }

  /** What went wrong, if anything did. */
  async fetch(): Promise<string | undefined> {
    const { exit, stderr } = await this.run(["fetch", "--quiet", "--no-write-fetch-head"]);
    return exit === 0 ? undefined : stderr.trim() || "it ran out of time";
  }
}
