import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A Git checkout on branch `main`, for the length of one test. */
export function repository(remote = "git@git.example.com:fleet.git") {
  const folder = mkdtempSync(join(tmpdir(), "sluice-repository-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const settings = [
    "user.name=test",
    "user.email=test@example.com",
    "commit.gpgSign=false",
    "tag.gpgSign=false",
  ].flatMap((one) => ["-c", one]);
  const git = (...args: string[]) =>
    execFileSync("git", [...settings, ...args], { cwd: folder, encoding: "utf8", stdio: "pipe" }).trim();
  git("init", "--quiet", "--initial-branch=main");
  git("remote", "add", "origin", remote);

  /** A list is written as YAML documents. */
  function write(files: Record<string, string | object[]>) {
    for (const [path, contents] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(
        join(folder, path),
        typeof contents === "string" ? contents : contents.map((one) => JSON.stringify(one)).join("\n---\n"),
      );
    }
  }

  function commit(message: string) {
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", message);
    return git("rev-parse", "HEAD");
  }

  return { folder, git, write, commit };
}
