// A viewer who comes through a hub sees the cluster under the hub's name for it, in commands too.
import type { SourceInfo, ViewContext } from "@/lib/api/view";
import { derived } from "@/lib/store/derived";
import type { Scope } from "@/lib/store/scope";

interface RenamedScope extends Scope {
  readonly renamed: { name: string; scope: Scope };
}

export const isRenamed = (scope: Scope): scope is RenamedScope => "renamed" in scope;

/** It keeps the scope's other fields, so a frozen one stays frozen. */
export function calledAs(name: string, scope: Scope): RenamedScope {
  return {
    ...scope,
    key: `${scope.key} as ${name}`,
    list: (kind) => scope.list(kind),
    patch: (kind) => scope.patch(kind),
    renamed: { name, scope },
  };
}

// With several clusters, a command that names none would run on whichever is current.
const sourceNamed = derived((source: SourceInfo, name: string): SourceInfo => ({
  ...source,
  name,
  flags: source.flags?.context ? source.flags : { context: name },
}));

// Not `derived`, whose stand-in for a context cannot be copied.
const lastRenamed = new WeakMap<ViewContext, ViewContext>();

export function renamed(context: ViewContext, name: string): ViewContext {
  const source = sourceNamed(context.source, name);
  const last = lastRenamed.get(context);
  const next = last?.source === source ? last : { ...context, source };
  lastRenamed.set(context, next);
  return next;
}
