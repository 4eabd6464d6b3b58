import { BadInput } from "@/lib/base/errors";
import { textAt } from "@/lib/base/fields";
import { listInWords } from "@/lib/base/words";
import { revisionKey } from "@/lib/flux/graph/revision-order";
import { VERSIONED_KINDS } from "@/lib/flux/graph/revisions";
import { findFlux, type FluxObject, fluxObjects } from "@/lib/flux/model";
import { parseRevision } from "@/lib/flux/revision";
import { addressOf, effectiveRef } from "@/lib/flux/sources";
import type { NotRendered } from "@/lib/preview/unrendered";
import type { Cluster } from "@/lib/store/cluster";
import { KINDS } from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import { named, refId } from "@/lib/store/ref";
import { type Git, remoteAddress } from "./git";

export interface Choice {
  /** The sources that the checkout stands for, if the user named them. */
  sources: readonly Ref[];
  /** The branch that it is to be merged into. */
  branch?: string;
}

export interface Matched {
  sources: FluxObject[];
  /** Other sources of the same repository. */
  others: NotRendered[];
}

const NAME_IT = "Name the source that this checkout stands for: --source GitRepository/namespace/name.";
const ORIGIN_URL = "org.opencontainers.image.source";

function namedSource(cluster: Cluster, ref: Ref): FluxObject {
  const source = findFlux(cluster, cluster.resolve(ref));
  if (source && (VERSIONED_KINDS.has(source.ref.kind) || source.ref.kind === "ExternalArtifact"))
    return source;
  throw new BadInput(
    `--source: no GitRepository, OCIRepository, Bucket or ExternalArtifact can be seen at ${refId(ref)}.`,
  );
}

/** By address or, for a mirror or a host that spells its SSH paths otherwise, by the commit that they hold. */
async function sourcesOfRepository(
  cluster: Cluster,
  git: Git,
  addresses: readonly string[],
): Promise<FluxObject[]> {
  const all = fluxObjects(cluster, [KINDS.GitRepository]);
  const byAddress = all.filter(({ object }) =>
    addresses.includes(addressOf(textAt(object, "spec", "url") ?? "")),
  );
  if (byAddress.length > 0) return byAddress;
  const commitOf = ({ revision = "" }: FluxObject): string =>
    parseRevision(revision).digest ? revisionKey(revision) : "";
  const known = await git.commitsAmong(all.map(commitOf).filter(Boolean));
  return all.filter((source) => known.includes(commitOf(source)));
}

async function targetBranch(
  git: Git,
  followed: readonly string[],
  asked: string | undefined,
): Promise<string> {
  const guesses = followed.length === 1 ? followed : await git.likelyBranches();
  const branch = (asked ? [asked] : guesses).find((one) => followed.includes(one));
  if (branch) return branch;
  const choices = listInWords(followed, 8);
  if (followed.length === 0)
    throw new BadInput(`The sources of this repository follow tags or commits, and no branch. ${NAME_IT}`);
  throw new BadInput(
    asked
      ? `No source follows branch ${asked} of this repository, only ${choices}.`
      : `Sources follow the branches ${choices} of this repository. Say which this is merged into, with --branch.`,
  );
}

/** The sources that would hold this checkout once it is merged. */
export async function matchSources(cluster: Cluster, git: Git | undefined, choice: Choice): Promise<Matched> {
  if (choice.sources.length > 0)
    return { sources: choice.sources.map((ref) => namedSource(cluster, ref)), others: [] };
  if (!git) throw new BadInput(`That folder is no Git checkout, or git is not installed. ${NAME_IT}`);
  const addresses = await git.addresses();
  const candidates = await sourcesOfRepository(cluster, git, addresses);
  const packed = fluxObjects(cluster, [KINDS.OCIRepository]).filter(({ object }) =>
    addresses.includes(remoteAddress(textAt(object, "status", "artifact", "metadata", ORIGIN_URL) ?? "")),
  );
  if (candidates.length === 0) {
    const built = packed[0] ? ` ${named(packed[0].ref)} is built from it.` : "";
    throw new BadInput(
      `No GitRepository that can be seen reads ${listInWords(addresses) || "this checkout, which has no remote"}.${built} ${NAME_IT}`,
    );
  }
  const followed = candidates.flatMap((source) => /^branch (.+)/.exec(effectiveRef(source))?.[1] ?? []);
  const branch = await targetBranch(git, [...new Set(followed)], choice.branch);
  const sources = candidates.filter((source) => effectiveRef(source) === `branch ${branch}`);
  const others = [
    ...candidates
      .filter((source) => !sources.includes(source))
      .map((source) => ({
        ref: source.ref,
        reason: `It follows ${effectiveRef(source)}, so a merge into ${branch} does not reach what reads it.`,
      })),
    ...packed.map(({ ref }) => ({
      ref,
      reason:
        "It is built from this repository. To render what reads it, give the folder that is pushed, and name it with --source.",
    })),
  ];
  return { sources, others };
}
