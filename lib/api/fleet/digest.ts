// What one cluster tells the fleet of its findings.
import { z } from "zod";
import { commitView } from "@/lib/api/layers/commit";
import { countBroken } from "@/lib/api/layers/statuses";
import {
  type FindingRow,
  findingsView,
  namespacesOf,
  rowOf,
  type SeverityCounts,
} from "@/lib/api/triage/findings";
import { defineView } from "@/lib/api/view";
import { tryParseJson } from "@/lib/base/fields";
import { clipMiddle } from "@/lib/base/words";
import { LAYER_KINDS } from "@/lib/flux/kinds";
import { isTimeout } from "@/lib/flux/messages";
import { findFlux } from "@/lib/flux/model";
import { targetClusterOf } from "@/lib/flux/target";
import { sameRef } from "@/lib/store/ref";
import { causesFor, type Waiter } from "@/lib/triage/elsewhere";
import type { Finding } from "@/lib/triage/finding";
import { namedUnhealthy } from "@/lib/triage/links/health-checks";
import type { Scene } from "@/lib/triage/scene";
import { type Common, commonCauseOf } from "./common-cause";
import { type Standing, standingOf } from "./standing";
import { KINDS } from "@/lib/store/kinds";
import { triage } from "@/lib/triage/triage";

export interface DigestFinding extends FindingRow {
  common?: Common;
  /** Set when its subject is a layer that applies to the cluster of this name. */
  waiter?: Waiter & { target: string };
}

export interface DigestReply {
  standing: Standing;
  findings: DigestFinding[];
  /** With `namespace`: the findings outside it that have a `waiter`, whose cause may lie in that namespace of another cluster. */
  waitingElsewhere?: DigestFinding[];
  counts: SeverityCounts;
  adviceTotal: number;
  isClosest: boolean;
  /** False if `namespace` names none that can be read here. */
  hasNamespace: boolean;
  /** Kustomizations, HelmReleases and their like. */
  layers: number;
  /** Layers and sources that are broken or held up. */
  broken: number;
  namespaces: string[];
}

export interface CausesReply {
  standing: Standing;
  causes: { finding: DigestFinding; holds: number[] }[];
}

// Waiters travel in an address, which proxies allow about 8 kB.
export const MOST_WAITERS = 3;
const MOST_AWAITED = 5;
const LONGEST_SAID = 600;

function waiterOf({ cluster }: Scene, { subject, evidence }: Finding): DigestFinding["waiter"] {
  const layer = findFlux(cluster, subject);
  const target = layer && targetClusterOf(layer.object);
  if (!layer || !target) return undefined;
  const own = evidence.filter(({ ref }) => sameRef(ref, subject)).map(({ text }) => text);
  const said = own.join("\n");
  const named = own.flatMap((text) => namedUnhealthy(cluster, layer, text)).map(({ ref }) => ref);
  const isWaiting =
    named.length > 0 ||
    layer.ready?.reason === "HealthCheckFailed" ||
    (layer.ref.kind === "HelmRelease" && isTimeout(said));
  return {
    target,
    layer: subject,
    said: clipMiddle(said, LONGEST_SAID),
    awaited: isWaiting ? named.slice(0, MOST_AWAITED) : undefined,
  };
}

export const digestView = defineView(
  findingsView.params.pick({ limit: true, namespace: true, q: true, advice: true, cap: true }),
  (context, { cap, ...filters }): DigestReply => {
    const { findings, counts, adviceTotal, namespaces, isClosest, noNamespace } = findingsView.answer(
      context,
      filters,
    );
    // A cluster without the namespace has nothing to hide there. One that will not show it may.
    const isAbsent = (name: string): boolean =>
      context.cluster.presenceOf({ kind: KINDS.Namespace.kind, name }) === "absent";
    const { namespace } = filters;
    const digestOf = (finding: Finding): DigestFinding => ({
      ...rowOf(finding, cap ?? Infinity),
      common: commonCauseOf(context, finding),
      waiter: waiterOf(context, finding),
    });
    return {
      standing: standingOf(context, namespace && !isAbsent(namespace) ? namespace : undefined),
      hasNamespace: !noNamespace,
      findings: findings.map(digestOf),
      waitingElsewhere: namespace
        ? triage(context)
            .filter((finding) => waiterOf(context, finding) && !namespacesOf(finding).includes(namespace))
            .slice(0, filters.limit)
            .map(digestOf)
        : undefined,
      counts,
      adviceTotal,
      isClosest,
      layers: LAYER_KINDS.reduce((sum, kind) => sum + context.cluster.count(kind), 0),
      broken: countBroken(context),
      namespaces,
    };
  },
);

const ref = z.object({
  apiVersion: z.string().optional(),
  kind: z.string(),
  namespace: z.string().optional(),
  name: z.string(),
});
const waiters = z
  .array(z.object({ layer: ref, said: z.string(), awaited: z.array(ref).max(MOST_AWAITED).optional() }))
  .max(MOST_WAITERS);

export const causesView = defineView(
  z.object({
    waiters: z
      .string()
      .transform(tryParseJson)
      .pipe(waiters)
      .describe("JSON: the `waiter` of findings in another cluster's digest."),
    cap: findingsView.params.shape.cap,
  }),
  (context, { waiters, cap }): CausesReply => ({
    standing: standingOf(context),
    causes: causesFor(context, waiters).map(({ finding, holds }) => ({
      finding: { ...rowOf(finding, cap ?? Infinity), common: commonCauseOf(context, finding) },
      holds,
    })),
  }),
);

export const clusterCommitView = defineView(commitView.params, (context, params) => {
  const { matched, sources, layers, unseenSources } = commitView.answer(context, params);
  return { standing: standingOf(context), matched, sources, layers, unseenSources };
});
