import { posix } from "node:path";
import { flagAt, listAt, textAt, textsAt } from "@/lib/base/fields";
import { sourcesOf } from "@/lib/flux/graph/declared";
import { findFlux, type FluxObject, fluxObjects } from "@/lib/flux/model";
import { twinKey } from "@/lib/flux/sources";
import type { Cluster } from "@/lib/store/cluster";
import { KINDS } from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import { named, refId } from "@/lib/store/ref";
import { generatedTree } from "./generator";
import { withoutIgnored } from "./source-ignore";
import { gapAt, isUnder, mapped, overlaid, type Tree, withinRoot } from "./tree";

/** What a source would hold, or why it would fail. Sources that would hold the same have the same key. */
export type Artifact = { key: string } & ({ tree: Tree } | { error: string });

/** The artifacts that come, wholly or in part, from the checkout. */
export class Artifacts {
  private readonly made = new Map<string, Artifact>();
  private readonly ids: Set<string>;
  private readonly twins: Set<string>;

  constructor(
    sources: readonly FluxObject[],
    private readonly checkout: { plain: Tree; withSubmodules: Tree },
  ) {
    this.ids = new Set(sources.map(({ id }) => id));
    this.twins = new Set(sources.map(twinKey).filter(Boolean));
  }

  /** Undefined for a source that has nothing of the checkout. */
  of(cluster: Cluster, ref: Ref | undefined, through: readonly string[] = []): Artifact | undefined {
    if (!ref || through.includes(refId(ref))) return undefined;
    const inner = (other: Ref | undefined): Artifact | undefined =>
      this.of(cluster, other, [...through, refId(ref)]);
    if (ref.kind === "ExternalArtifact" && !this.ids.has(refId(ref)))
      return this.generated(cluster, ref, inner);
    const source = findFlux(cluster, ref);
    return source && this.fetched(source, inner);
  }

  private once(inputs: unknown, make: () => Tree | string): Artifact {
    const key = JSON.stringify(inputs);
    const known = this.made.get(key);
    if (known) return known;
    const made = make();
    const artifact = typeof made === "string" ? { key, error: made } : { key, tree: made };
    this.made.set(key, artifact);
    return artifact;
  }

  private fetched(source: FluxObject, inner: (ref: Ref) => Artifact | undefined): Artifact | undefined {
    const { id, ref, object } = source;
    const isOurs = this.ids.has(id) || this.twins.has(twinKey(source));
    const includes = listAt(object, "spec", "include").map((entry) => {
      const name = textAt(entry, "repository", "name") ?? "";
      const [from, to] = [withinRoot(textAt(entry, "fromPath") ?? ""), textAt(entry, "toPath") || name];
      return { name, from, to, artifact: inner({ ...ref, name }) };
    });
    if (!isOurs && !includes.some(({ artifact }) => artifact)) return undefined;
    const ignore = textAt(object, "spec", "ignore");
    const sparse = textsAt(object, "spec", "sparseCheckout").map(withinRoot);
    const recurses = flagAt(object, "spec", "recurseSubmodules") ?? ref.kind !== "GitRepository";
    const keys = includes.map(({ artifact, ...rest }) => [rest, artifact?.key]);
    return this.once([isOurs || id, ignore, sparse, recurses, keys], () => {
      const whole = recurses ? this.checkout.withSubmodules : this.checkout.plain;
      const own = isOurs
        ? mapped(whole, (path) =>
            sparse.length === 0 || sparse.some((one) => isUnder(path, one)) ? path : undefined,
          )
        : gapAt("", `is in another repository, that of ${named(ref)}`);
      const included = includes.map(({ name, from, to, artifact }) =>
        artifact && "tree" in artifact
          ? mapped(artifact.tree, (path) =>
              isUnder(path, from) ? posix.join(to, posix.relative(from, path)) : undefined,
            )
          : gapAt(to, `is included from GitRepository ${name}`),
      );
      return withoutIgnored(overlaid([own, ...included]), ignore);
    });
  }

  private generated(
    cluster: Cluster,
    ref: Ref,
    inner: (ref: Ref | undefined) => Artifact | undefined,
  ): Artifact | undefined {
    const outputOf = ({ object }: FluxObject): unknown =>
      listAt(object, "spec", "artifacts").find((entry) => textAt(entry, "name") === ref.name);
    const maker = findFlux(cluster, findFlux(cluster, ref)?.source);
    const generator =
      fluxObjects(cluster, [KINDS.ArtifactGenerator]).find(
        (one) => one.ref.namespace === ref.namespace && outputOf(one),
      ) ?? (maker && textAt(maker.object, "spec", "pathPattern") ? maker : undefined);
    if (!generator) return undefined;
    const refs = sourcesOf(cluster, generator);
    const inputs = listAt(generator.object, "spec", "sources").flatMap((entry, at) => {
      const artifact = inner(refs[at]);
      return artifact && "tree" in artifact ? { alias: textAt(entry, "alias") ?? "", ...artifact } : [];
    });
    const copies = listAt(outputOf(generator), "copy");
    const isUsed = ({ alias }: { alias: string }): boolean =>
      copies.length === 0 || copies.some((copy) => textAt(copy, "from")?.startsWith(`@${alias}/`));
    if (!inputs.some(isUsed)) return undefined;
    return this.once([generator.id, copies, inputs.map(({ alias, key }) => [alias, key])], () => {
      if (copies.length === 0) return gapAt("", `is made by the pathPattern of ${named(generator.ref)}`);
      const tree = generatedTree(copies, new Map(inputs.map(({ alias, tree }) => [alias, tree])));
      return typeof tree === "string"
        ? `${named(generator.ref)} cannot make artifact ${ref.name}: ${tree}`
        : tree;
    });
  }
}
