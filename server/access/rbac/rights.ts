import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { textsAt } from "@/lib/base/fields";
import { MINUTE } from "@/lib/base/time";
import type { Kind } from "@/lib/store/kinds";
import { FULL_SCOPE, type Grant, type Scope } from "@/lib/store/scope";

/** A kind, with what RBAC needs to know about it. */
export interface Resource extends Kind {
  readonly plural: string;
  readonly namespaced: boolean;
}

export interface Right {
  readonly verb: "list" | "patch";
  readonly resource: Resource;
}

/** Only a rule with wildcards for both group and resource grants this. */
export const EVERY_RESOURCE: Resource = { id: "*", group: "*", kind: "*", plural: "*", namespaced: true };

export function rightId(verb: Right["verb"], kind: Kind): string {
  return `${verb} ${kind.id}`;
}

/** All that Sluice needs to know about a viewer. It patches nothing but Flux objects. */
export function rightsOver(resources: readonly Resource[]): Right[] {
  const patchable = resources.filter(({ group }) => group.endsWith(".fluxcd.io"));
  return [
    ...resources.map((resource): Right => ({ verb: "list", resource })),
    ...patchable.map((resource): Right => ({ verb: "patch", resource })),
  ];
}

/** Reads one rule of a SelfSubjectRulesReview. A rule for named objects gives no right over their kind. */
export function readRule(rule: unknown): (right: Right) => boolean {
  const holding = (field: string): ((wanted: string) => boolean) => {
    const values = textsAt(rule, field);
    return (wanted) => values.includes("*") || values.includes(wanted);
  };
  const [hasVerb, hasGroup, hasPlural] = [holding("verbs"), holding("apiGroups"), holding("resources")];
  const isForAll = textsAt(rule, "resourceNames").length === 0;
  return ({ verb, resource }) =>
    isForAll && hasVerb(verb) && hasGroup(resource.group) && hasPlural(resource.plural);
}

const NOWHERE: Grant = new Set();

// Equal rights are one object, since what is derived for a scope is kept for as long as that object lives.
const scopesInUse = new LRUCache<string, Scope>({ max: 500, ttl: 15 * MINUTE, ttlAutopurge: true });

/** `byNamespace` holds only rights that are not held cluster-wide. */
export function scopeFrom(
  clusterWide: readonly Right[],
  byNamespace: ReadonlyMap<string, readonly Right[]>,
): Scope {
  const everywhere = new Set(clusterWide.map(({ verb, resource }) => rightId(verb, resource)));
  const holdsAll = (verb: Right["verb"]): boolean => everywhere.has(rightId(verb, EVERY_RESOURCE));
  if (holdsAll("list") && holdsAll("patch")) return FULL_SCOPE;

  const namespaces = new Map<string, Set<string>>();
  const facts = [...everywhere];
  for (const [namespace, rights] of byNamespace) {
    const ids = rights.map(({ verb, resource }) => rightId(verb, resource)).sort();
    for (const id of ids) namespaces.set(id, (namespaces.get(id) ?? new Set<string>()).add(namespace));
    if (ids.length > 0) facts.push(`${ids.join()} in ${namespace}`);
  }
  const grantOf = (verb: Right["verb"], kind: Kind): Grant => {
    const id = rightId(verb, kind);
    return holdsAll(verb) || everywhere.has(id) ? "all" : (namespaces.get(id) ?? NOWHERE);
  };
  const key = createHash("sha256").update(facts.sort().join("\n")).digest("base64url");
  const scope: Scope = scopesInUse.get(key) ?? {
    key,
    list: (kind) => grantOf("list", kind),
    patch: (kind) => grantOf("patch", kind),
  };
  scopesInUse.set(key, scope);
  return scope;
}
