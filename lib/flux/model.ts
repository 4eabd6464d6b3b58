import { joined } from "@/lib/base/collections";
import { listAt, textAt } from "@/lib/base/fields";
import { MINUTE, parseDuration, parseTime, SECOND } from "@/lib/base/time";
import { type Condition, conditionOf } from "@/lib/kube/conditions";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import type { Lookup } from "@/lib/store/indexes";
import { knownKindOf } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refId, refOf } from "@/lib/store/ref";
import { FLUX_KINDS, isFlux } from "./kinds";
import { declaredSourceOf, dependenciesOf, generatedChartOf, parentOf } from "./links";
import { intervalOf, isSuspended, timeoutOf } from "./settings";
import { type FluxState, stateOf } from "./state";

/** What all Flux kinds have in common, read once per version of an object. Anything rarer is in `object`. */
export interface FluxObject {
  id: string;
  ref: Ref;
  object: KubeObject;
  state: FluxState;
  suspended: boolean;
  ready?: Condition;
  /** The layer whose labels it carries. A bootstrapped root names itself. */
  parent?: Ref;
  /** The source as declared: for `spec.chart`, the repository. */
  source?: Ref;
  /** For `spec.chart`: the generated HelmChart between the release and its repository. */
  chart?: Ref;
  dependsOn: Ref[];
  interval?: number;
  retryInterval?: number;
  timeout: number;
  /** What a source holds, or what a layer last applied with success. */
  revision?: string;
  attemptedRevision?: string;
  /** When a source first saw its revision. */
  fetchedAt?: number;
}

function defaultTimeout(kind: string, interval: number | undefined): number {
  if (kind === "HelmRelease") return 5 * MINUTE;
  if (kind === "Kustomization") return Math.max(30 * SECOND, (interval ?? 0) - 30 * SECOND);
  return MINUTE;
}

/** The entry of a HelmRelease's history that is deployed. */
export const deployedEntryOf = (release: KubeObject): unknown =>
  listAt(release, "status", "history").find((entry) => textAt(entry, "status") === "deployed");

function revisionOf(object: KubeObject): string | undefined {
  return (
    textAt(object, "status", "artifact", "revision") ??
    textAt(deployedEntryOf(object), "chartVersion") ??
    textAt(object, "status", "lastAppliedRevision") ??
    textAt(object, "status", "lastExportedRevision")
  );
}

export const readFlux = derived((object: KubeObject): FluxObject => {
  const ref = refOf(object);
  const interval = parseDuration(intervalOf(object));
  return {
    id: refId(ref),
    ref,
    object,
    state: stateOf(object),
    suspended: isSuspended(object),
    ready: conditionOf(object, "Ready"),
    parent: parentOf(object),
    source: declaredSourceOf(object),
    chart: generatedChartOf(object),
    dependsOn: dependenciesOf(object),
    interval,
    retryInterval: parseDuration(textAt(object, "spec", "retryInterval")) ?? interval,
    timeout: parseDuration(timeoutOf(object)) ?? defaultTimeout(object.kind, interval),
    revision: revisionOf(object),
    attemptedRevision: textAt(object, "status", "lastAttemptedRevision"),
    fetchedAt: parseTime(textAt(object, "status", "artifact", "lastUpdateTime")),
  };
});

export function fluxObjects(cluster: Cluster, kinds = FLUX_KINDS): FluxObject[] {
  return joined(kinds.map((kind) => cluster.list(kind))).map((object) => readFlux(object));
}

/** What `read` makes of a Flux object. Whoever asks is worked out again only if that changes, and not on each write. */
export function askFlux<Value>(
  cluster: Cluster,
  ref: Ref,
  read: (flux: FluxObject) => Value,
): Value | undefined {
  return cluster.askAbout(ref, reading(ref, read));
}

const reading =
  <Value>(ref: Ref, read: (flux: FluxObject) => Value) =>
  (real: Cluster): Value | undefined => {
    const flux = findFlux(real, ref);
    return flux && read(flux);
  };

export function findFlux(cluster: Lookup, ref: Ref | undefined): FluxObject | undefined {
  const kind = ref && isFlux(ref) ? knownKindOf(ref) : undefined;
  const object = ref && kind && cluster.get(kind, ref.namespace, ref.name);
  return object && readFlux(object);
}
