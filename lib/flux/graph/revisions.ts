import { groupBy } from "@/lib/base/collections";
import { textAt } from "@/lib/base/fields";
import { earliest, formatTimeIfAny } from "@/lib/base/time";
import { compareText } from "@/lib/base/words";
import type { FluxObject } from "@/lib/flux/model";
import { parseRevision, shortRevision } from "@/lib/flux/revision";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import { originOf } from "./declared";
import { graphObjects } from "./graph";

const ORIGIN_REVISION = "org.opencontainers.image.revision";
export const VERSIONED_KINDS = new Set(["GitRepository", "OCIRepository", "Bucket"]);

/** The commit that an OCI artifact says it was built from. */
export function originOfArtifact({ object }: FluxObject): string[] {
  const origin = textAt(object, "status", "artifact", "metadata", ORIGIN_REVISION);
  return origin ? [origin] : [];
}

/** The last hash in a word, as in a link, `main@abc1234` or `old..new`. A short one must end the word. */
function hashIn(word: string): string | undefined {
  const parts = (word.split("#")[0] ?? "")
    .toLowerCase()
    .split(/[^0-9a-z]+/)
    .filter(Boolean);
  return parts
    .map((part) => /^g?([0-9a-f]{4,64})$/.exec(part)?.[1])
    .findLast((hash, index) => hash !== undefined && (hash.length >= 7 || index === parts.length - 1));
}

/** Takes a hash or its first digits, a revision as Flux writes it, a tag, a link, or what Git prints about a commit. */
export function matcherFor(pasted: string): (revision: string) => boolean {
  const text = pasted
    .trim()
    .replace(/^(?:commit|tag)\s+/i, "")
    .replace(/^["'`]|["'`]$/g, "");
  const hashes = text.split(/\s+/).map(hashIn);
  // In a sentence, short words such as "added" and "2026" look like hashes too.
  const hash = hashes.find((one) => one !== undefined && one.length >= 7) ?? hashes[0];
  const tag = text.split(/\/tags?\//).at(-1);
  return (revision) => {
    const { name, digest } = parseRevision(revision);
    if (revision === text || name === text || name === tag || name === `refs/tags/${tag}`) return true;
    return hash !== undefined && digest !== undefined && (digest.startsWith(hash) || hash.startsWith(digest));
  };
}

export const versionedSources = derived((cluster: Cluster) =>
  graphObjects(cluster).filter(({ ref }) => VERSIONED_KINDS.has(ref.kind)),
);

export interface HeldRevision {
  id: string;
  short: string;
  origin: string;
  sources: number;
  firstSeen?: string;
}

/** What the sources hold now, newest first. */
export const heldRevisions = derived((cluster: Cluster): HeldRevision[] =>
  [...groupBy(versionedSources(cluster), ({ revision }) => revision)]
    .map(([id, holders]) => ({
      id,
      short: shortRevision(id),
      origin: originOf(holders[0].object) ?? "",
      sources: holders.length,
      firstSeen: formatTimeIfAny(earliest(holders.map(({ fetchedAt }) => fetchedAt))),
    }))
    .sort(
      (left, right) =>
        compareText(right.firstSeen ?? "", left.firstSeen ?? "") || compareText(left.id, right.id),
    ),
);
