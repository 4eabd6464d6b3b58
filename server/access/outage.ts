// While the API server cannot confirm a viewer's rights, they keep what they could see when it last did.
import { randomUUID } from "node:crypto";
import type { ViewContext } from "@/lib/api/view";
import { formatTime } from "@/lib/base/time";
import { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import type { Grant, Scope } from "@/lib/store/scope";
import type { Table } from "@/lib/store/table";
import type { FrozenScope, Runtime } from "@/server/runtime";
import type { Access } from "./access";
import { lastKnown, type OutagePolicy } from "./last-known";
import { BINDING_KINDS, bindingVersionsOf } from "./rbac/bindings";
import type { Viewer } from "./rbac/reviews";
import { keyOf } from "./rbac/scopes";
import { TRACKING } from "@/lib/store/tracking";

const UNCONFIRMED =
  "The API server cannot confirm your rights, so this is what you could see when it last did.";
const NOWHERE: Grant = new Set();

function asStale(table: Table, since: number): Table {
  if (table.status.state !== "synced") return table;
  return {
    ...table,
    status: { ...table.status, state: "stale", reason: UNCONFIRMED, since: formatTime(since) },
  };
}

/** It grants nothing, so code that would apply it to any newer data finds none. Viewers of one context share it. */
const frozenAt = derived((_: Runtime, context: ViewContext): FrozenScope => {
  const { cluster, now, source } = context;
  const tables = new Map([...cluster.tables].map(([id, table]) => [id, asStale(table, now)]));
  const problem = [UNCONFIRMED, "Actions are off.", source.problem].filter(Boolean).join(" ");
  return {
    key: randomUUID(),
    list: () => NOWHERE,
    patch: () => NOWHERE,
    frozen: {
      ...context,
      cluster: new Cluster(tables, cluster.scope, cluster[TRACKING].workspace),
      source: { ...source, problem, isFrozen: true },
    },
  };
});

export function throughOutages(access: Access, runtime: Runtime, policy: OutagePolicy): Access {
  const orLastKnown = lastKnown<Scope>(policy);
  const bindingsNaming = (viewer: Viewer): string[] =>
    bindingVersionsOf(runtime.source.store.only(BINDING_KINDS), viewer);
  return {
    identify: (headers) => access.identify(headers),
    scopeOf(viewer) {
      if (viewer.via === "own-account") return access.scopeOf(viewer);
      const bindings = bindingsNaming(viewer);
      return orLastKnown(keyOf(viewer), access.scopeOf(viewer), (scope) => {
        const context = runtime.lastContextFor(scope);
        // A binding that has since changed or gone may have been the one that let them see this.
        return () => {
          const present = new Set(bindingsNaming(viewer));
          return bindings.every((binding) => present.has(binding)) ? frozenAt(runtime, context) : undefined;
        };
      });
    },
  };
}
