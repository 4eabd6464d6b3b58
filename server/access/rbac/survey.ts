import pLimit from "p-limit";
import { KINDS } from "@/lib/store/kinds";
import type { Scope } from "@/lib/store/scope";
import type { Store } from "@/lib/store/store";
import { type Api, ApiError } from "@/server/kube/api";
import { OWN_ACCOUNT } from "@/server/kube/identity";
import { BINDING_KINDS, bindingsOf, namespacesOf } from "./bindings";
import { reviewRight, reviewRules, type Viewer } from "./reviews";
import { EVERY_RESOURCE, readRule, type Resource, type Right, rightsOver, scopeFrom } from "./rights";

export interface Survey {
  api: Api;
  viewer: Viewer;
  store: Store;
  resources: readonly Resource[];
  /** Keeps, for longer than any decision, which namespaces are worth asking about. */
  rememberSearch: (search: () => Promise<string[]>) => Promise<string[]>;
  /** Under RBAC alone: the last scope if no role or binding has changed in these namespaces, or else a new one. */
  unlessUnchanged: (namespaces: readonly string[], ask: () => Promise<Scope>) => Promise<Scope>;
}

const REVIEWS_AT_ONCE = 8;

const WILDCARDS: Right[] = [
  { verb: "list", resource: EVERY_RESOURCE },
  { verb: "patch", resource: EVERY_RESOURCE },
];

/** Whoever has any business with Sluice in a namespace may list one of these there. */
const SIGNS_OF_ACCESS = [KINDS.Pod, KINDS.Kustomization, KINDS.HelmRelease].map((resource): Right => ({
  verb: "list",
  resource,
}));

/** A few at a time, to spare the API server. The first failure stops the rest. */
function mapFew<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const limit = pLimit(REVIEWS_AT_ONCE);
  return Promise.all(items.map((item) => limit(work, item))).finally(limit.clearQueue);
}

async function filterAsync<Item>(
  items: readonly Item[],
  test: (item: Item) => Promise<boolean>,
): Promise<Item[]> {
  const passed = await mapFew(items, test);
  return items.filter((_, index) => passed[index]);
}

function allowedBy(rules: readonly unknown[], rights: readonly Right[]): Right[] {
  const tests = rules.map(readRule);
  return rights.filter((right) => tests.some((allows) => allows(right)));
}

function askEach({ api, viewer }: Survey, rights: readonly Right[], namespace?: string): Promise<Right[]> {
  return filterAsync(rights, (right) => reviewRight(api, viewer, right, namespace));
}

async function askClusterWide(survey: Survey, wanted: readonly Right[]): Promise<Right[]> {
  const wildcards = await askEach(survey, WILDCARDS);
  const isImplied = (right: Right): boolean => wildcards.some(({ verb }) => verb === right.verb);
  const rest = wanted.filter((right) => !isImplied(right));
  return [...wildcards, ...wanted.filter(isImplied), ...(await askEach(survey, rest))];
}

/** Where the viewer may have more rights than they have cluster-wide. */
async function namespacesToAsk(
  survey: Survey,
  missing: readonly Right[],
  haveRules: boolean,
): Promise<string[]> {
  const { api, viewer, store } = survey;
  const bindings = store.only(BINDING_KINDS);
  // Bindings that are out of date can hide a new right for a while, and never grant one.
  const knowsBindings = ["synced", "stale"].includes(bindings.statusOf(KINDS.RoleBinding).state);
  const bound = new Set(bindingsOf(bindings, viewer).flatMap(({ metadata }) => metadata.namespace ?? []));
  // Under RBAC alone, only a RoleBinding grants a right in one namespace.
  if (haveRules) return knowsBindings ? [...bound] : namespacesOf(store.cluster());

  const signs = SIGNS_OF_ACCESS.filter(({ resource }) =>
    missing.some((right) => right.verb === "list" && right.resource === resource),
  );
  const found = await survey.rememberSearch(async () => {
    if (knowsBindings && (await reviewRules(api, OWN_ACCOUNT))) return [];
    return filterAsync(
      namespacesOf(store.cluster()),
      async (name) => (await askEach(survey, signs, name)).length > 0,
    );
  });
  return [...new Set([...bound, ...found])];
}

async function clusterWideRules({
  api,
  viewer,
}: Survey): Promise<{ rules?: readonly unknown[]; canAct: boolean }> {
  try {
    return { rules: await reviewRules(api, viewer), canAct: true };
  } catch (error) {
    if (!(error instanceof ApiError && error.apiStatus === 403)) throw error;
    return { canAct: viewer.via === "token" };
  }
}

/**
 * Asks the API server what a viewer may do: cluster-wide first, then in each namespace that could add to that.
 * One rules review answers for every kind. Where there is none to be had, each right is reviewed on its own.
 */
export async function surveyRights(survey: Survey): Promise<Scope> {
  const { rules, canAct } = await clusterWideRules(survey);
  // A viewer whom Sluice may not impersonate can patch nothing through it, and gets no buttons.
  const isUsable = ({ verb }: Right): boolean => canAct || verb === "list";
  const wanted = rightsOver(survey.resources).filter(isUsable);
  const held = rules ? allowedBy(rules, [...WILDCARDS, ...wanted]) : await askClusterWide(survey, wanted);
  const clusterWide = held.filter(isUsable);

  const missing = wanted.filter((right) => right.resource.namespaced && !clusterWide.includes(right));
  const namespaces = missing.length > 0 ? await namespacesToAsk(survey, missing, rules !== undefined) : [];
  const rightsIn = async (namespace: string): Promise<[string, Right[]]> => {
    const local = rules && (await reviewRules(survey.api, survey.viewer, namespace));
    return [namespace, local ? allowedBy(local, missing) : await askEach(survey, missing, namespace)];
  };
  const ask = async (): Promise<Scope> => scopeFrom(clusterWide, new Map(await mapFew(namespaces, rightsIn)));
  return rules && namespaces.length > 0 ? survey.unlessUnchanged(namespaces, ask) : ask();
}
