import { fieldsAt, listAt, textAt, textMapAt } from "@/lib/base/fields";
import { kustomizeSkipMarkerOf } from "@/lib/flux/generated";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { REDACTED } from "@/lib/store/redact";
import { refTo } from "@/lib/store/ref";

export interface Variables {
  known: Record<string, string>;
  /** Any other may have a value too. */
  areOpen: boolean;
}

/** `declared` finds what the checkout's builds hold. No ConfigMap's data or Secret is read from the cluster. */
export function variablesOf(layer: KubeObject, declared: (ref: Ref) => KubeObject | undefined): Variables {
  const inputs = listAt(layer, "spec", "postBuild", "substituteFrom").map((entry) => {
    const ref = refTo(KINDS.ConfigMap, layer.metadata.namespace, textAt(entry, "name") ?? "");
    const found = textAt(entry, "kind") === "ConfigMap" ? declared(ref) : undefined;
    return found && !fieldsAt(found, "sops") && !kustomizeSkipMarkerOf(found)
      ? textMapAt(found, "data")
      : undefined;
  });
  // A later input overrides an earlier one, so nothing before an unread one is certain.
  const lastUnread = inputs.lastIndexOf(undefined);
  const all = [...inputs.slice(lastUnread + 1), textMapAt(layer, "spec", "postBuild", "substitute")].flatMap(
    (one) => Object.entries(one ?? {}),
  );
  const entries = Object.entries(Object.fromEntries(all));
  const known = entries.filter(([, value]) => value !== REDACTED);
  return { known: Object.fromEntries(known), areOpen: lastUnread >= 0 || known.length < entries.length };
}

/** Each variable in the manifests as itself. Left out, it would be empty or take its default, and name another object. */
export function placeholdersIn(manifests: string): Record<string, string> {
  const names = Array.from(manifests.matchAll(/\$\{#?([A-Za-z_]\w*)/g), ([, name = ""]) => name);
  return Object.fromEntries(names.map((name) => [name, `\${${name}}`]));
}
