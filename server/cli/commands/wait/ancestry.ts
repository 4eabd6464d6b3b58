import type { Params } from "@/lib/api/address";
import { BadInput } from "@/lib/base/errors";
import { revisionKey } from "@/lib/flux/graph/revision-order";
import { parseRevision } from "@/lib/flux/revision";
import { Git } from "@/server/checkout/git";
import { writeText } from "@/server/cli/terminal";

// They travel in a URL, and an old commit is on every branch of a busy repository.
const MOST_BRANCHES = 100;

/** What the Git checkout that the command runs in knows of a revision. Outside one it knows nothing. */
export class Ancestry {
  private readonly contains = new Map<string, boolean | undefined>();
  private readonly fetchedFor = new Set<string>();
  private addresses: string[] = [];
  private branches: string[] = [];

  private constructor(
    /** As given, but a name that moves, such as `HEAD`, has become its commit. */
    readonly revision: string,
    private readonly checkout?: { git: Git; commit: string; mayFetch: boolean },
  ) {}

  static async of(text: string, folder: string, mayFetch: boolean): Promise<Ancestry> {
    const git = await Git.at(folder);
    if (!git && mayFetch) throw new BadInput("--fetch needs a Git checkout, and this folder is none.");
    const name = parseRevision(text).digest ?? text;
    if (mayFetch && !(await git?.commitOf(name))) await git?.fetch();
    const commit = await git?.commitOf(name);
    if (!git || !commit) {
      if (/^HEAD\b/.test(text))
        throw new BadInput(`${text} names no commit here. Run it in a Git checkout, or give a hash.`);
      return new Ancestry(text);
    }
    const ancestry = new Ancestry((await git.isTag(text)) ? text : commit, { git, commit, mayFetch });
    ancestry.addresses = await git.addresses();
    const branches = await git.branchesContaining(commit);
    ancestry.branches = branches.sort((left, right) => left.length - right.length).slice(0, MOST_BRANCHES);
    ancestry.contains.set(revisionKey(commit), true);
    return ancestry;
  }

  get isKnownToGit(): boolean {
    return this.checkout !== undefined;
  }

  /** Asks Git about those of these commits that are new to it. */
  async learn(commits: readonly string[]): Promise<void> {
    const open = commits.filter((one) => !this.contains.has(one));
    if (!this.checkout || open.length === 0) return;
    const { git, commit, mayFetch } = this.checkout;
    let present = await git.commitsAmong(open);
    if (mayFetch && open.some((one) => !present.includes(one) && !this.fetchedFor.has(one))) {
      for (const one of open) this.fetchedFor.add(one);
      const problem = await git.fetch();
      if (problem) writeText(process.stderr, `sluice: git fetch failed: ${problem}`);
      present = await git.commitsAmong(open);
    }
    for (const one of present) this.contains.set(one, await git.contains(one, commit));
  }

  /** For `layers/rollout`. */
  params(): Params {
    const those = (answer: boolean): string =>
      [...this.contains].flatMap(([commit, contains]) => (contains === answer ? commit : [])).join();
    const { revision, addresses, branches } = this;
    return {
      revision,
      containing: those(true),
      lacking: those(false),
      addresses: addresses.join(),
      branches: branches.join(),
    };
  }
}
