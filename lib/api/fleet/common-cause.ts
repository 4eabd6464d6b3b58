// What makes findings in different clusters one cause. Only what lies outside a cluster can: a repository, a
// registry, a chart or an image. Two Nodes or two webhooks of one name are two causes, so their codes are not here.
import { textAt } from "@/lib/base/fields";
import { failureOf } from "@/lib/flux/failure";
import { findFlux, type FluxObject } from "@/lib/flux/model";
import { sourceChainOf } from "@/lib/flux/plan";
import { shortRevision } from "@/lib/flux/revision";
import { addressOf, effectiveRef } from "@/lib/flux/sources";
import { imagesOf } from "@/lib/kube/images";
import { refName } from "@/lib/store/ref";
import type { CauseCode } from "@/lib/triage/catalogue";
import type { Finding } from "@/lib/triage/finding";
import type { Scene } from "@/lib/triage/scene";
import { sharedKeyOf } from "@/lib/triage/triage";

export interface Common {
  /** Findings with one code and key are one cause. */
  key: string;
  /** What they share, such as "chart podinfo 6.5.0". */
  what: string;
  /** The revision that failed here, where that may differ between clusters with the same cause. */
  revision?: string;
}

type Sharing = (scene: Scene, finding: Finding) => Common | undefined;

const hostOf = (address: string): string => address.split("/", 1)[0] ?? address;

/** A Service's name means another server in each cluster. */
const isInsideCluster = (address: string): boolean =>
  /^[^.]*$|\.(?:svc|cluster\.local)\.?(?::\d+)?$/.test(hostOf(address));

/** The source that a Flux object reads in the end, and where that connects to. */
function originOf(
  { cluster }: Scene,
  { subject }: Finding,
): { flux: FluxObject; root: FluxObject; address: string } | undefined {
  const flux = findFlux(cluster, subject);
  if (!flux) return undefined;
  const [root = findFlux(cluster, flux.source) ?? flux] = sourceChainOf(cluster, flux);
  const [url] = ["url", "endpoint", "image"].flatMap((field) => textAt(root.object, "spec", field) ?? []);
  const address =
    url && [addressOf(url), textAt(root.object, "spec", "bucketName")].filter(Boolean).join("/");
  return address && !isInsideCluster(address) ? { flux, root, address } : undefined;
}

const LONGEST_COMPARED = 2000;

// Temporary folders, hashes, Helm's release numbers, addresses and durations.
const PASSING =
  /kustomization-\d+|\b[0-9a-f]{7,64}\b|\.v\d+\b|\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|\b\d[\d.hm]{0,20}m?s\b/g;

/** What an object says of its failure, less what differs from run to run and the names that each cluster gives it. */
function wordsOf({ cluster }: Scene, flux: FluxObject, path?: string): string {
  const said = failureOf(cluster, flux)?.message ?? "";
  // Only whole segments, so that `apps/b` leaves `apps/base` alone.
  const without = (word: string, name: string | undefined): string =>
    name ? `${word}/`.replace(`${name}/`, "/").slice(0, -1) : word;
  return said
    .slice(-LONGEST_COMPARED)
    .replace(PASSING, "")
    .replace(/[\w./-]+/g, (word) => without(without(word, path), refName(flux.ref)));
}

const sameHost: Sharing = (scene, finding) => {
  const origin = originOf(scene, finding);
  return origin && { key: hostOf(origin.address), what: `host ${hostOf(origin.address)}` };
};

const sameRepository: Sharing = (scene, finding) => {
  const origin = originOf(scene, finding);
  return (
    origin && {
      key: `${origin.address} ${wordsOf(scene, origin.flux)}`,
      what: `repository ${origin.address}`,
    }
  );
};

const sameRefWanted: Sharing = (scene, finding) => {
  const origin = originOf(scene, finding);
  const what = origin && `${effectiveRef(origin.root)} of ${origin.address}`;
  return what ? { key: what, what } : undefined;
};

/**
 * Every cluster of a repository is at its latest commit, whatever broke and when, so the error must be the same too.
 * Each reaches a shared base through an overlay of its own, whose path is left out unless the path is what is wrong.
 */
const sameManifests: Sharing = (scene, finding) => {
  const origin = originOf(scene, finding);
  if (!origin) return undefined;
  const { flux, root, address } = origin;
  if (flux.ref.kind === "HelmRelease") return sameChart(scene, finding);
  const path =
    finding.code === "path-not-found"
      ? undefined
      : textAt(flux.object, "spec", "path")?.replace(/^\.?\/?|\/$/g, "");
  const revision = flux.attemptedRevision ?? root.revision;
  return {
    key: `${address} ${wordsOf(scene, flux, path)}`,
    what: `repository ${address}`,
    revision: revision && shortRevision(revision),
  };
};

const sameChart: Sharing = (scene, finding) => {
  const origin = originOf(scene, finding);
  if (!origin) return undefined;
  const { flux, address } = origin;
  const spec = flux.ref.kind === "HelmChart" ? ["spec"] : ["spec", "chart", "spec"];
  const chart = textAt(flux.object, ...spec, "chart") ?? address.split("/").at(-1);
  const asked = textAt(flux.object, ...spec, "version");
  const version = finding.code === "chart-version-missing" ? asked : (flux.attemptedRevision ?? asked);
  const what = ["chart", chart, version].filter(Boolean).join(" ");
  return { key: `${address} ${what} ${wordsOf(scene, flux)}`, what };
};

/** The rule has told a registry's fault from a missing tag, and its key begins with the one or the other. */
const samePull: Sharing = (scene, finding) => {
  const key = sharedKeyOf(scene, finding);
  if (!key || (/^[^/ ]+[.:]/.test(key) && /\.(?:svc|cluster\.local)\b/.test(hostOf(key)))) return undefined;
  const [first, reason] = key.replace(/^the default registry/, "").split(" ", 2);
  return { key, what: reason ? `registry ${first}`.trim() : `image ${first}` };
};

const sameImage: Sharing = ({ cluster }, { subject }) => {
  const workload = cluster.find(subject);
  const images = workload ? [...imagesOf(workload).values()].join(", ") : "";
  return images ? { key: `${subject.kind}/${subject.name} ${images}`, what: `image ${images}` } : undefined;
};

const SHARINGS: [Sharing, CauseCode[]][] = [
  [sameHost, ["source-unreachable", "source-rate-limited", "source-certificate", "source-host-key"]],
  [
    sameRepository,
    ["source-credentials", "source-url", "source-signature", "source-too-large", "source-layer-wrong"],
  ],
  [sameRefWanted, ["source-ref-missing"]],
  [
    sameManifests,
    [
      "build-failed",
      "path-not-found",
      "substitution-failed",
      "decryption-failed",
      "manifest-invalid",
      "immutable-field",
      "namespace-not-set",
      "api-version-not-served",
      "expression-invalid",
      "health-check-target-missing",
      "reconcile-failed",
    ],
  ],
  [
    sameChart,
    [
      "chart-version-missing",
      "chart-unusable",
      "helm-render-failed",
      "helm-release-failed",
      "helm-retries-spent",
      "helm-rollback-loop",
      "helm-release-too-large",
      "helm-hook-failed",
      "helm-test-failed",
    ],
  ],
  [samePull, ["image-pull"]],
  [sameImage, ["crash-loop", "out-of-memory"]],
];

const SHARING_BY_CODE = new Map<string, Sharing>(
  SHARINGS.flatMap(([sharing, codes]) => codes.map((code) => [code, sharing])),
);

export const commonCauseOf: Sharing = (scene, finding) => SHARING_BY_CODE.get(finding.code)?.(scene, finding);
