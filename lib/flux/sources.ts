import { textAt, textMapAt } from "@/lib/base/fields";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import { KINDS } from "@/lib/store/kinds";
import { type FluxObject, readFlux } from "./model";

/** `host/path`, the same however the repository is reached. */
export function addressOf(url: string): string {
  return url
    .toLowerCase()
    .replace(/^\w+:\/\/(?:[^@/]*@)?/, "")
    .replace(/^([^/:]+):(?:22|443)(?=\/)/, "$1")
    .replace(/\/$/, "")
    .replace(/\.git$/, "");
}

/** The fields of `spec.ref`. The first that is set counts. */
export const REF_FIELDS = ["commit", "digest", "name", "semver", "tag", "branch"];

/** The one field of `spec.ref` that counts, as `branch main` or `tag v1`. */
export function effectiveRef({ object }: FluxObject): string {
  const ref = textMapAt(object, "spec", "ref");
  const field = REF_FIELDS.find((candidate) => ref[candidate]);
  if (!field) return object.kind === "GitRepository" ? "branch master" : "tag latest";
  return `${field} ${ref[field]}${ref.semverFilter ?? ""}`
    .replace("name refs/heads/", "branch ")
    .replace("name refs/tags/", "tag ");
}

/** Equal for sources that should hold the same revision. A Helm index or a bucket has no such single revision. */
export const twinKey = derived((source: FluxObject): string => {
  const url = textAt(source.object, "spec", "url");
  const comparable = source.ref.kind === "GitRepository" || source.ref.kind === "OCIRepository";
  return url && comparable ? `${source.ref.kind} ${addressOf(url)} ${effectiveRef(source)}` : "";
});

/** The release for which a HelmChart was generated. Its name is `<namespace>-<name>`, and both may hold dashes. */
export function releaseOfChart(cluster: Cluster, { ref }: FluxObject): FluxObject | undefined {
  for (const { index } of ref.name.matchAll(/-/g)) {
    const release = cluster.get(KINDS.HelmRelease, ref.name.slice(0, index), ref.name.slice(index + 1));
    if (release && readFlux(release).chart?.namespace === ref.namespace) return readFlux(release);
  }
  return undefined;
}
