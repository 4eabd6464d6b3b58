import { textAt } from "@/lib/base/fields";
import { MINUTE } from "@/lib/base/time";
import type { FluxObject } from "@/lib/flux/model";
import { hashOf, type World } from "@/server/demo/world";
import type { Hooks, Pass } from "./controller";
import { record, setFailed, setStatus } from "./status";

const LONGEST_BACKOFF = 15 * MINUTE;

export interface Commit {
  revision: string;
  subject: string;
}

function upstreamOf(
  { object }: FluxObject,
  head: Commit,
): { revision: string; reason: string; message: string } {
  if (object.kind === "HelmChart") {
    const revision = textAt(object, "spec", "version") ?? "";
    const message = `pulled '${textAt(object, "spec", "chart")}' chart with version '${revision}'`;
    return { revision, reason: "ChartPullSucceeded", message };
  }
  const tag = textAt(object, "spec", "ref", "tag");
  const digest = `${tag ? `${tag}@` : ""}sha256:${hashOf(tag ?? "index", 64)}`;
  const revision = object.kind === "GitRepository" ? head.revision : digest;
  return { revision, reason: "Succeeded", message: `stored artifact for revision '${revision}'` };
}

export function sourcePass(head: () => Commit, hooks: Hooks): Pass {
  return function* (world: World, source, request) {
    hooks.onPass(source, request);
    yield 600;
    const cause = hooks.failure(source);
    if (cause) {
      const reason = source.ref.kind === "OCIRepository" ? "OCIArtifactPullFailed" : "GitOperationFailed";
      setFailed(world, source.ref, reason, cause, {
        FetchFailed: ["True", reason, cause],
        ArtifactInStorage: ["True", "Succeeded", `stored artifact for revision '${source.revision}'`],
      });
      return LONGEST_BACKOFF;
    }
    const { revision, reason, message } = upstreamOf(source, head());
    const isNew = revision !== source.revision;
    setStatus(
      world,
      source.ref,
      { Ready: ["True", reason, message], ArtifactInStorage: ["True", reason, message] },
      {
        observedGeneration: source.object.metadata.generation,
        artifact: isNew ? { revision, lastUpdateTime: world.stamp } : undefined,
      },
    );
    if (isNew && source.ref.kind === "GitRepository") {
      record(world, source.ref, "Normal", "NewArtifact", `stored artifact for commit '${head().subject}'`);
    }
    // Each polls at its own pace, so a commit spreads through the estate instead of landing at once.
    return (source.interval ?? 0) * (0.9 + parseInt(hashOf(source.id, 2), 16) / 1280);
  };
}
