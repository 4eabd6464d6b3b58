import type { z } from "zod";
import { planFor } from "@/lib/actions/plan";
import { planRequest } from "@/lib/actions/request";
import { MEGABYTE } from "@/lib/input/limits";
import { appsView } from "./fleet/apps";
import { clustersView, namesView } from "./fleet/clusters";
import { fleetCommitView } from "./fleet/commit";
import { causesView, clusterCommitView, digestView } from "./fleet/digest";
import { fleetFindingsView } from "./fleet/findings";
import { versionsView } from "./fleet/versions";
import { changesView } from "./history/changes";
import { incidentsView, incidentView } from "./history/incidents";
import { commitView, revisionsView } from "./layers/commit";
import { graphView, layersView } from "./layers/estate";
import { nodeView } from "./layers/node";
import { orderView } from "./layers/order";
import { impactView, protectionView, pruneView } from "./layers/prune";
import { rolloutView } from "./layers/rollout";
import { inventoryView } from "./objects/inventory";
import { k8sView } from "./objects/k8s";
import { logsView } from "./objects/logs";
import { objectView, readObjectView } from "./objects/object";
import { podsView } from "./objects/pods";
import { objectsView } from "./objects/table";
import { yamlView } from "./objects/yaml";
import { composeView } from "./operators/compose";
import { decisionsView } from "./operators/decisions";
import { feedView } from "./operators/feed";
import { overviewView } from "./operators/overview";
import { queuesView } from "./operators/queues";
import { traceView } from "./operators/trace";
import { primariesView, whyView } from "./operators/why";
import { previewView } from "./preview/view";
import { searchView } from "./shell/search";
import { sessionView } from "./shell/session";
import { summaryView } from "./shell/summary";
import { actionSignature, runSignature, snapshotSignature, streamSignature } from "./signatures";
import { admitView, namespacesView } from "./tenants/admit";
import { matrixView } from "./tenants/matrix";
import { tenantView } from "./tenants/tenant";
import { webhooksView } from "./tenants/webhooks";
import { findingsView, findingView } from "./triage/findings";
import { defineView, type Signature } from "./view";

interface Traits {
  /** Only a `GET` view can be followed on the stream, and not if this is set. */
  once?: boolean;
  /** The reply is server-sent events, and its type describes their data. */
  events?: boolean;
  /** It changes the cluster, so `--read-only` refuses it. */
  writes?: boolean;
  maxBodyBytes?: number;
  /** The parameter that takes the rest of the URL's path. */
  pathParam?: string;
}

export interface Described extends Traits {
  method: "GET" | "POST";
  description: string;
}

const taking =
  (method: Described["method"]) =>
  <Given extends Signature>(given: Given, description: string, traits?: Traits): Given & Described => ({
    ...given,
    ...traits,
    method,
    description,
  });
const get = taking("GET");
const post = taking("POST");

const planView = defineView(planRequest, planFor);

const ONCE = { once: true };
const LARGE = { maxBodyBytes: 4 * MEGABYTE };

/**
 * Every operation, by its path under `/api/v1/`. Routes, the stream, the commands and the browser's worker all come
 * from here. It is one literal, so a name given twice does not compile.
 */
export const OPERATIONS = {
  session: get(sessionView, "Who the caller is, and whether actions are off.", ONCE),
  summary: get(summaryView, "The source, the navigation's counts, and where the caller may patch."),
  search: get(searchView, "Objects whose Kind/namespace/name holds every word."),
  stream: get(streamSignature, "Follows views, and sends what changes in them.", { events: true }),
  snapshot: get(snapshotSignature, "A redacted snapshot of all that the caller may list."),
  k8s: get(k8sView, "A redacted Kubernetes get or list, as the caller.", { ...ONCE, pathParam: "path" }),

  findings: get(findingsView, "Root causes, most urgent first, with what each blocks and its fix."),
  finding: get(findingView, "One finding, with the objects that it blocks."),

  clusters: get(clustersView, "Each cluster, with its state and counts."),
  "fleet/names": get(namesView, "The names of the clusters, the default one first. It asks none of them."),
  "fleet/findings": get(
    fleetFindingsView,
    "Root causes of all clusters. One row for one cause, wherever it strikes.",
  ),
  "fleet/versions": get(
    versionsView,
    "Apps against clusters, with revision, chart and images. Differences come first.",
  ),
  "fleet/commit": get(fleetCommitView, "How far a commit, tag or revision has got in each cluster."),
  "cluster/digest": get(
    digestView,
    "For a hub: this cluster's state, and its findings with what they may share with others.",
  ),
  "cluster/causes": get(causesView, "For a hub: what in this cluster holds up the layers of another."),
  "cluster/apps": get(appsView, "For a hub: what each Kustomization and HelmRelease of this cluster runs."),
  "cluster/commit": get(clusterCommitView, "For a hub: as layers/commit, with this cluster's state."),

  incidents: get(incidentsView, "Past and present incidents, newest first, with commits, actions and gaps."),
  incident: get(incidentView, "One incident's story: what changed, who did what, and what ended it."),
  changes: get(changesView, "What changed, newest first: revisions, charts, images, edits and actions."),

  objects: get(objectsView, "Flux objects and their states, filtered and sorted."),
  object: get(objectView, "One object's status, conditions, history and Events."),
  "object/inventory": get(
    inventoryView,
    "What a Kustomization, HelmRelease, ResourceSet or FluxInstance applied.",
  ),
  "object/read": get(
    readObjectView,
    "As object, but read as the caller: for a kind that Sluice does not watch.",
  ),
  "object/pods": get(podsView, "The Pods whose logs concern an object."),
  "object/yaml": get(yamlView, "An object's redacted YAML, read as the caller."),
  "object/logs": get(logsView, "The end of a Pod's log, redacted and read as the caller.", ONCE),

  "actions/plan": post(planView, "The steps of an action or a fix, in order. It writes nothing.", LARGE),
  "actions/run": post(runSignature, "Runs a plan as the caller.", { ...LARGE, events: true, writes: true }),
  actions: post(actionSignature, "Reconciles, suspends or resumes one Flux object, as the caller.", {
    writes: true,
  }),

  layers: get(layersView, "The Flux graph: Kustomizations, HelmReleases and sources, and their edges."),
  "layers/graph": get(graphView, "The Flux graph as it is drawn."),
  "layers/node": get(nodeView, "One object of the Flux graph, and its neighbours."),
  "layers/order": get(orderView, "Kustomizations and HelmReleases in the order of a cold start."),
  "layers/prune": get(pruneView, "Objects that hold data and lack a prune guard, and orphans."),
  "layers/inventory": get(protectionView, "What pruning would do to each object of an inventory."),
  "layers/commit": get(commitView, "How far a commit, tag or revision has got."),
  "layers/rollout": get(
    rolloutView,
    "Whether a revision is live and healthy, on its way, or blocked, and by what.",
  ),
  "layers/revisions": get(revisionsView, "The revisions that sources hold."),
  impact: get(impactView, "What deleting an object destroys. It deletes nothing."),
  preview: post(
    previewView,
    "What merging rendered manifests would delete, move and block, and whether Flux would apply them. It writes nothing.",
    { maxBodyBytes: 32 * MEGABYTE },
  ),

  webhooks: get(webhooksView, "Admission webhooks, and whether each is enforcing."),
  tenants: get(matrixView, "Which rules are enforced for which tenant."),
  tenant: get(tenantView, "One tenant, with its namespaces and rules."),
  admit: post(admitView, "Predicts whether manifests would be admitted. It writes nothing.", LARGE),
  "admit-namespaces": get(namespacesView, "Namespaces to try a manifest in, those of tenants first."),

  decisions: get(decisionsView, "Which Events matched an Orkestra operator, and what its gates decided."),
  operators: get(overviewView, "Each Orkestra operator, with its declarations and counts."),
  "operators/feed": get(feedView, "An operator's recent Events, and what became of them."),
  "operators/trace": get(traceView, "One Event's way through match, key and gates."),
  "operators/compose": post(composeView, "Traces an Event that does not exist. It writes nothing.", LARGE),
  "operators/primaries": get(primariesView, "An operator's objects, the troubled ones first."),
  "operators/why": get(whyView, "Why one of an operator's objects did not reconcile."),
  "operators/queues": get(queuesView, "The queue depths of operators and of Flux's controllers."),
};

type Operations = typeof OPERATIONS;
export type OperationName = keyof Operations;
export type ParamsOf<Name extends OperationName> = z.input<Operations[Name]["params"]>;
export type ReplyOf<Name extends OperationName> = NonNullable<Operations[Name]["reply"]>;
/** @public For scripts/reply-schemas.ts. */
export type Replies = { [Name in OperationName]: ReplyOf<Name> };

/** The operations that have an `answer`. The server alone can reply to the others. */
export type ViewName = {
  [Name in OperationName]: Operations[Name] extends { answer: unknown } ? Name : never;
}[OperationName];

/** The operations that ask every cluster, and take no `cluster=`. */
export type FleetViewName = {
  [Name in OperationName]: Operations[Name] extends { gather: unknown } ? Name : never;
}[OperationName];

const isOperationName = (name: string): name is OperationName => Object.hasOwn(OPERATIONS, name);
export const isViewName = (name: string): name is ViewName =>
  isOperationName(name) && "answer" in OPERATIONS[name];
export const isFleetViewName = (name: string): name is FleetViewName =>
  isOperationName(name) && "gather" in OPERATIONS[name];
export const OPERATION_NAMES = Object.keys(OPERATIONS).filter(isOperationName);
