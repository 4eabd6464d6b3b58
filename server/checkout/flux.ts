import {
  constants,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { BadInput } from "@/lib/base/errors";
import type { Fields } from "@/lib/base/fields";
import { MINUTE } from "@/lib/base/time";
import type { Ref } from "@/lib/store/object";
import { redactText } from "@/lib/store/redact";
import { run } from "./run";
import type { Tree } from "./tree";

/** `error`: the controller would fail too. `skipped`: why Sluice cannot say what it would build. */
export type Built = { manifests: string } | { error: string } | { skipped: string };

const LONGEST_BUILD = 2 * MINUTE;

/** Runs `flux build`. That edits the kustomization.yaml which it builds, so each run has a copy of the files to itself. */
export class FluxBuilder {
  private readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), "sluice-checkout-")));
  private readonly inTurn = pLimit(Math.min(4, availableParallelism()));
  private readonly idleCopies = new Map<Tree, string[]>();

  build(tree: Tree, folder: string, { name, namespace = "" }: Ref, spec: Fields): Promise<Built> {
    return this.inTurn(async () => {
      const idle = this.idleCopies.get(tree) ?? [];
      this.idleCopies.set(tree, idle);
      const copy = idle.pop() ?? this.copyOf(tree);
      const file = `${copy}.json`;
      const layer = {
        apiVersion: "kustomize.toolkit.fluxcd.io/v1",
        kind: "Kustomization",
        metadata: { name, namespace },
        spec,
      };
      writeFileSync(file, JSON.stringify(layer));
      const flags = [
        `--namespace=${namespace}`,
        `--path=${join(copy, folder)}`,
        `--kustomization-file=${file}`,
        "--dry-run",
      ];
      const { exit, stdout, stderr } = await run("flux", ["build", "kustomization", ...flags, "--", name], {
        cwd: copy,
        timeout: LONGEST_BUILD,
        // It needs no cluster, and gets no credentials for one.
        env: {
          ...process.env,
          KUBECONFIG: join(this.scratch, "none"),
          SLUICE_TOKEN: undefined,
          TMPDIR: this.scratch,
          GIT_TERMINAL_PROMPT: "0",
        },
      });
      if (exit === "missing")
        throw new BadInput(
          "--checkout renders with the flux CLI, which is not on the PATH. See https://fluxcd.io/flux/installation/",
        );
      if (exit === "stopped")
        return { skipped: "flux build could not be run, took over two minutes, or printed too much." };
      if (exit === 0) {
        idle.push(copy);
        return { manifests: stdout };
      }
      const error = redactText(
        stderr
          .replaceAll(`${copy}/`, "")
          .replaceAll(copy, ".")
          .replace(/^✗ | <nil>/gm, "")
          .trim(),
      );
      if (/^unknown (?:flag|command)/.test(error))
        throw new BadInput(`This flux CLI is too old for --checkout: ${error}`);
      return { error };
    });
  }

  private copyOf({ files }: Tree): string {
    const copy = mkdtempSync(join(this.scratch, "artifact-"));
    for (const [path, real] of files) {
      mkdirSync(dirname(join(copy, path)), { recursive: true });
      copyFileSync(real, join(copy, path), constants.COPYFILE_FICLONE);
    }
    return copy;
  }

  close(): void {
    this.inTurn.clearQueue();
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
