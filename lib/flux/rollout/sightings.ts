import { uniqueBy } from "@/lib/base/collections";
import { BadInput } from "@/lib/base/errors";
import { textAt } from "@/lib/base/fields";
import { listInWords, sortedDistinct } from "@/lib/base/words";
import { branchesOf } from "@/lib/flux/graph/branches";
import { type Sighting, sightingOn } from "@/lib/flux/graph/commit";
import { revisionKey } from "@/lib/flux/graph/revision-order";
import { matcherFor, originOfArtifact } from "@/lib/flux/graph/revisions";
import type { FluxObject } from "@/lib/flux/model";
import { parseRevision, shortRevision } from "@/lib/flux/revision";
import { addressOf, effectiveRef } from "@/lib/flux/sources";
import type { Cluster } from "@/lib/store/cluster";
import { mapInSteps, resumably, type Steps } from "@/lib/store/steps";

/** A revision, with what Git and other clusters know of it. Commits are given as `revisionKey` writes them. */
export interface Wanted {
  revision: string;
  /** Commits that contain it. */
  containing: readonly string[];
  /** Commits of its repository that do not. */
  lacking: readonly string[];
  /** Its repository, as `addressOf` writes it. */
  addresses: readonly string[];
  /** The Git branches that contain it. */
  branches: readonly string[];
  /** The keys of branches on which it has been seen. */
  seenOn: readonly string[];
}

const majorOf = (version = ""): string | undefined => /^v?(\d+)\.\d/.exec(version)?.[1];

/** Whether a source that has not fetched the revision is going to. */
function isExpectedAt(source: FluxObject, { revision, lacking, addresses, branches }: Wanted): boolean {
  const [held = ""] = [...originOfArtifact(source), source.revision];
  const address = addressOf(textAt(source.object, "spec", "url") ?? "");
  // A mirror, or an artifact built from the repository, has another address and the same commits.
  if (!addresses.includes(address) && !lacking.includes(revisionKey(held))) return false;
  const [field, value = ""] = effectiveRef(source).split(" ");
  const { name = "" } = parseRevision(held);
  if (field === "semver") {
    const major = majorOf(revision);
    const isOpen = /^[>*]/.test(value) && !effectiveRef(source).includes("<");
    return major !== undefined && (isOpen || major === majorOf(parseRevision(source.revision ?? "").name));
  }
  if (source.ref.kind === "GitRepository") return field === "branch" && branches.includes(value);
  // Any other tag may be moved by hand, as a promotion.
  const builtFrom = name.replace(/^refs\/heads\//, "");
  return field === "tag" && (value === "latest" || value === builtFrom) && branches.includes(builtFrom);
}

/** A name that moves would match what was there before the change, and pass at once. */
function refuseAmbiguous(sightings: readonly Sighting[], text: string): void {
  const isWanted = matcherFor(text);
  const distinct = (some: readonly Sighting[]): string[] =>
    uniqueBy([...new Set(some.flatMap(({ hits }) => hits))].filter(isWanted), revisionKey);
  const isBranch = sightings.some(({ branch }) =>
    branch.sources.some((source) => effectiveRef(source) === `branch ${text}`),
  );
  if (isBranch || text === "latest")
    throw new BadInput(`"${text}" moves, so it does not say what to wait for. Give a commit or a digest.`);
  // One tag may well be on several repositories, but a hash is one thing.
  const byHash = distinct(sightings).filter((hit) =>
    parseRevision(hit).digest?.startsWith(text.toLowerCase()),
  );
  const several = [byHash, ...sightings.map((one) => distinct([one]))].find(({ length }) => length > 1);
  if (several)
    throw new BadInput(
      `"${text}" fits ${listInWords(several.map(shortRevision))}. Give a longer hash or a digest.`,
    );
}

/** The branches that have the revision, or are going to. */
export function* sightingsOf(cluster: Cluster, wanted: Wanted): Steps<Sighting[]> {
  const matches = matcherFor(wanted.revision);
  const counts = (one: string): boolean => matches(one) || wanted.containing.includes(revisionKey(one));
  const all = yield* mapInSteps(yield* resumably(() => branchesOf(cluster)), (branch) =>
    sightingOn(branch, counts),
  );
  refuseAmbiguous(all, wanted.revision);
  return all.filter(
    ({ branch, hits }) =>
      hits.length > 0 ||
      wanted.seenOn.includes(branch.key) ||
      branch.sources.some((source) => isExpectedAt(source, wanted)),
  );
}

/** The commits that sources hold and layers run or try: those that are worth asking Git about. */
export function commitsInUse(cluster: Cluster): string[] {
  const revisions = branchesOf(cluster).flatMap(({ sources, readers }) => [
    ...sources.flatMap((source) =>
      source.ref.kind === "GitRepository" ? source.revision : originOfArtifact(source),
    ),
    ...readers.flatMap(({ root, layer, trail: { running } }) =>
      root && root.ref.kind !== "GitRepository"
        ? running?.origin
        : [running?.origin, running?.revision, layer.attemptedRevision],
    ),
  ]);
  const commits = [...new Set(revisions)].flatMap((one) =>
    one && parseRevision(one).digest ? revisionKey(one) : [],
  );
  return sortedDistinct(commits);
}
