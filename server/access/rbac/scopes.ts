import { setTimeout as delay } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { MINUTE, SECOND } from "@/lib/base/time";
import type { Cluster } from "@/lib/store/cluster";
import { KINDS, KNOWN_KINDS } from "@/lib/store/kinds";
import type { Scope } from "@/lib/store/scope";
import type { Access } from "@/server/access/access";
import { cacheFor, DECISION_LIFETIME, MOST_ENTRIES } from "@/server/access/cache";
import { AccessUnknown, accessUnknown, Unauthenticated } from "@/server/access/errors";
import { fingerprintOf, TOKEN_REFUSED } from "@/server/access/token";
import { type Api, ApiError } from "@/server/kube/api";
import { OWN_ACCOUNT } from "@/server/kube/identity";
import type { Source } from "@/server/sources/source";
import { BINDING_KINDS, bindingVersionsOf } from "./bindings";
import { LONGEST_UNCHANGED, RbacChanges, ROLES } from "./changes";
import type { Viewer } from "./reviews";
import type { Resource } from "./rights";
import { surveyRights } from "./survey";

/** A search only finds namespaces to ask about, so keeping it long delays a new right but never a revocation. */
const SEARCH_LIFETIME = 5 * MINUTE;
const WAIT_FOR_BINDINGS = 5 * SECOND;
const BINDINGS_POLL = 50;

/** An open stream goes on under the old decision until the new one is in, so that must not take long. */
export const LONGEST_WAIT = 9 * SECOND;

const KNOWN_IDS = new Set(KNOWN_KINDS.map(({ id }) => id));

export function keyOf(viewer: Viewer): string {
  // A token can carry more than a name and groups, and an authorizer may read it.
  return JSON.stringify([viewer.user, viewer.groups, viewer.via === "token" && fingerprintOf(viewer.token)]);
}

export type KindIds = () => readonly string[];

/** Changes when a decision is likely to have, so that most grants and revocations need not wait for it to expire. */
function circumstancesOf(cluster: Cluster, viewer: Viewer, kinds: readonly string[]): string {
  return fingerprintOf([...bindingVersionsOf(cluster, viewer), ...kinds].join("\n"));
}

/** Without them every namespace would be asked about. The larger kinds are not waited for: their progress is shown. */
async function bindingsListed({ store }: Source): Promise<void> {
  const isListing = (): boolean => store.only(BINDING_KINDS).statusOf(KINDS.RoleBinding).state === "syncing";
  for (let waited = 0; isListing() && waited < WAIT_FOR_BINDINGS; waited += BINDINGS_POLL)
    await delay(BINDINGS_POLL, undefined, { ref: false });
}

/** The work goes on, so that a later request finds its result. */
function inTime(deciding: Promise<Scope>): Promise<Scope> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new ApiError(0, "it is slow to answer. Try again.")), LONGEST_WAIT);
    void deciding.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function explain(error: unknown, viewer: Viewer): Error {
  const status = error instanceof ApiError ? error.apiStatus : undefined;
  if (status === 401 && viewer.via === "token") return new Unauthenticated(TOKEN_REFUSED);
  if (status === 403 && viewer.via === "impersonation") {
    return new AccessUnknown(
      "Sluice may not ask what you may see. Add this rule to its ClusterRole: " +
        "{ apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }",
    );
  }
  return accessUnknown("say what you may see", error);
}

/** What RBAC lets each viewer see of the shared cache. Any failure denies. `pastKinds` are no longer watched, and in the history. */
export function rbacScopes(source: Source, api: Api, pastKinds: KindIds = () => []): Access["scopeOf"] {
  const scopes = cacheFor<Scope>(DECISION_LIFETIME);
  const searches = cacheFor<string[]>(SEARCH_LIFETIME);
  const discoveries = cacheFor<Resource[]>(MINUTE);

  const roles = source.watchMetadata?.(ROLES);
  const changes = roles && new RbacChanges(source.store, roles);
  const standing = new LRUCache<string, { scope: Scope; askedAt: number }>({
    max: MOST_ENTRIES,
    ttl: LONGEST_UNCHANGED,
  });

  async function unlessUnchanged(
    key: string,
    namespaces: readonly string[],
    ask: () => Promise<Scope>,
  ): Promise<Scope> {
    const last = standing.get(key);
    if (last && changes?.areAbsentSince(last.askedAt, namespaces)) return last.scope;
    const askedAt = performance.now();
    const scope = await ask();
    // Those who came together, as after a restart, should not all be asked about together again.
    standing.set(key, { scope, askedAt }, { ttl: Math.round((LONGEST_UNCHANGED * (1 + Math.random())) / 2) });
    return scope;
  }

  async function resourcesOf(ids: readonly string[]): Promise<readonly Resource[]> {
    if (ids.length === 0) return KNOWN_KINDS;
    return discoveries(ids.join(), async () => {
      const served = (await source.gateway?.(OWN_ACCOUNT).servedKinds()) ?? [];
      const wanted = served.flatMap(({ plural, ...kind }) =>
        plural && ids.includes(kind.id) ? [{ ...kind, plural }] : [],
      );
      return [...KNOWN_KINDS, ...wanted];
    });
  }

  return async (viewer) => {
    if (viewer.via === "own-account") throw new Unauthenticated("You are not signed in.");
    await bindingsListed(source);
    const key = keyOf(viewer);
    const kinds = [...new Set([...source.store.kindIds(), ...pastKinds()])]
      .filter((id) => !KNOWN_IDS.has(id))
      .sort();
    const decisionKey = `${key} ${circumstancesOf(source.store.only(BINDING_KINDS), viewer, kinds)}`;
    const deciding = scopes(decisionKey, async () => {
      const resources = await resourcesOf(kinds);
      return surveyRights({
        api,
        viewer,
        store: source.store,
        resources,
        rememberSearch: (search) => searches(key, search),
        unlessUnchanged: (namespaces, ask) =>
          unlessUnchanged(`${decisionKey} ${resources.length}`, namespaces, ask),
      });
    });
    return inTime(deciding).catch((error: unknown) => {
      throw explain(error, viewer);
    });
  };
}
