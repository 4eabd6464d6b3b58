export interface Revision {
  /** The branch, tag or chart version. */
  name?: string;
  /** The commit or content hash, without its algorithm. */
  digest?: string;
}

/** Reads `main@sha1:abc`, `sha256:abc`, a bare hash, the pre-GA `main/abc`, and a chart version. */
export function parseRevision(text: string): Revision {
  const match =
    /^(?:(.+)@)?[a-z0-9]{1,32}:([0-9a-f]{7,})$/.exec(text) ?? /^(?:(.+)\/)?([0-9a-f]{40,256})$/.exec(text);
  return match ? { name: match[1], digest: match[2] } : { name: text };
}

/** A chart's tag and its Chart.yaml may disagree on the `v`, and a tag has `_` for `+`. */
const asChartVersion = (text: string): string =>
  /^v?\d+\.\d+\.\d[\w.+-]*$/.test(text) ? text.replace(/^v/, "").replace("_", "+") : text;

export function sameRevision(left: string | undefined, right: string | undefined): boolean {
  if (left === undefined || right === undefined) return false;
  if (left === right || asChartVersion(left) === asChartVersion(right)) return true;
  const { digest } = parseRevision(left);
  return digest !== undefined && digest === parseRevision(right).digest;
}

/** `main@7a47584`. */
export function shortRevision(text: string): string {
  const { name, digest } = parseRevision(text);
  return [name, digest?.slice(0, 7)].filter(Boolean).join("@");
}
