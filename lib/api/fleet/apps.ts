// What runs in one cluster, for comparing it with others.
import { z } from "zod";
import { matcher, searchParam } from "@/lib/api/filter";
import { defineView } from "@/lib/api/view";
import { joined } from "@/lib/base/collections";
import { listAt, textAt } from "@/lib/base/fields";
import { sortedDistinct } from "@/lib/base/words";
import { parentOf } from "@/lib/flux/links";
import { type FluxObject, readFlux } from "@/lib/flux/model";
import { isRemote } from "@/lib/flux/progress";
import { targetNamespaceOf } from "@/lib/flux/release";
import { shortRevision } from "@/lib/flux/revision";
import type { FluxState } from "@/lib/flux/state";
import { targetClusterOf } from "@/lib/flux/target";
import { imagesOf } from "@/lib/kube/images";
import { LONG_RUNNING_KINDS } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import { derivedEach } from "@/lib/store/each";
import { indexBy } from "@/lib/store/indexes";
import { type Kind, KINDS } from "@/lib/store/kinds";
import { refId } from "@/lib/store/ref";
import { type Standing, standingOf } from "./standing";

/** What an app runs. A part that is absent is unknown or does not apply, and is not compared. */
export interface Version {
  /** The last that a Kustomization applied with success, as `main@7a47584`. */
  revision?: string;
  /** The deployed one of a HelmRelease, as `podinfo 6.5.0`. */
  chart?: string;
  /** What its Deployments, StatefulSets and DaemonSets ask for. */
  images?: string[];
}

export interface App extends Version {
  /** `Kind/namespace/name` */
  id: string;
  state: FluxState;
  /** The cluster that it applies to, if that is another. */
  target?: string;
}

export interface AppsReply {
  standing: Standing;
  apps: App[];
  /** Whether it has any, whatever `q` is. */
  hasApps: boolean;
  /** By kind, the namespaces in which an app that is not listed does not exist. */
  seen: Record<string, "all" | string[]>;
}

const APP_KINDS = [KINDS.Kustomization, KINDS.HelmRelease];

const workloadsByLayer = indexBy(LONG_RUNNING_KINDS, (workload) => {
  const layer = parentOf(workload);
  return layer && refId(layer);
});

function imagesRunBy(cluster: Cluster, app: FluxObject): string[] | undefined {
  const namespace = targetNamespaceOf(app);
  if (isRemote(app.object) || !LONG_RUNNING_KINDS.every((kind) => cluster.isComplete(kind, namespace)))
    return undefined;
  const images = workloadsByLayer.at(cluster, app.id).flatMap((workload) => [...imagesOf(workload).values()]);
  return sortedDistinct(images.flatMap((image) => image ?? []));
}

function chartOf({ object, revision }: FluxObject): string | undefined {
  const name =
    textAt(listAt(object, "status", "history")[0], "chartName") ??
    textAt(object, "spec", "chart", "spec", "chart");
  return revision && [name, revision].filter(Boolean).join(" ");
}

function appOf(cluster: Cluster, app: FluxObject): App {
  return {
    id: app.id,
    state: app.state,
    ...(app.ref.kind === "HelmRelease"
      ? { chart: chartOf(app) }
      : { revision: app.revision && shortRevision(app.revision) }),
    images: imagesRunBy(cluster, app),
    target: targetClusterOf(app.object),
  };
}

const appsIn = derivedEach(
  (cluster: Cluster) => joined(APP_KINDS.map((kind) => cluster.list(kind))),
  (cluster, object) => [appOf(cluster, readFlux(object))],
);

function whereSeen(cluster: Cluster, kind: Kind): "all" | string[] {
  const grant = cluster.grantOf(kind);
  if (grant === "all") return cluster.isComplete(kind) ? "all" : [];
  return [...grant].filter((namespace) => cluster.isComplete(kind, namespace));
}

export const appsView = defineView(z.object({ q: searchParam }), (context, { q }): AppsReply => {
  const matches = matcher(q);
  return {
    standing: standingOf(context),
    apps: appsIn(context.cluster).filter(({ id }) => matches(id.toLowerCase())),
    hasApps: appsIn(context.cluster).length > 0,
    seen: Object.fromEntries(APP_KINDS.map((kind) => [kind.kind, whereSeen(context.cluster, kind)])),
  };
});
