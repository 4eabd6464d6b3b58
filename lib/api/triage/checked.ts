import { FLUX_OPERATOR_KINDS, isFluxOperator, SOURCE_KINDS } from "@/lib/flux/kinds";
import { WORKLOAD_KINDS } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import type { CoverageState } from "@/lib/store/coverage";
import { derived } from "@/lib/store/derived";
import { KINDS, type KnownKind } from "@/lib/store/kinds";

/** One group of checks, so that an empty inbox can say what was looked at and what could not be. */
export interface CheckedArea {
  area: string;
  objects: number;
  /** The kinds that could not be read in full. A kind that is not installed hides nothing, and is not listed. */
  gaps: { kind: string; state: CoverageState | "some-namespaces" }[];
}

export type Checked = CheckedArea[];

const AREAS: [string, readonly KnownKind[]][] = [
  ["Kustomizations and HelmReleases", [KINDS.Kustomization, KINDS.HelmRelease]],
  ["Sources", SOURCE_KINDS.filter((kind) => !isFluxOperator(kind))],
  ["Flux Operator", FLUX_OPERATOR_KINDS],
  ["Image automation", [KINDS.ImageRepository, KINDS.ImagePolicy, KINDS.ImageUpdateAutomation]],
  ["Workloads and controllers", WORKLOAD_KINDS],
  ["Pods and volume claims", [KINDS.Pod, KINDS.PersistentVolumeClaim]],
  ["Admission webhooks", [KINDS.ValidatingWebhookConfiguration, KINDS.MutatingWebhookConfiguration]],
  ["Tenants", [KINDS.Tenant]],
  ["Events", [KINDS.Event]],
];

function gapIn(cluster: Cluster, kind: KnownKind): CheckedArea["gaps"] {
  const { state, namespaces } = cluster.statusOf(kind);
  if (state === "not-installed") return [];
  if (state !== "synced") return [{ kind: kind.kind, state }];
  return namespaces === undefined ? [] : [{ kind: kind.kind, state: "some-namespaces" }];
}

export const whatWasChecked = derived((cluster: Cluster): Checked =>
  AREAS.map(([area, kinds]) => ({
    area,
    objects: kinds.reduce((sum, kind) => sum + cluster.count(kind), 0),
    gaps: kinds.flatMap((kind) => gapIn(cluster, kind)),
  })),
);
