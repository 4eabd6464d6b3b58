import { checksAll } from "@/lib/flux/health-check";
import { parentOf } from "@/lib/flux/links";
import { type FluxObject, readFlux } from "@/lib/flux/model";
import { hasReadyExpression } from "@/lib/flux/progress";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refId, sameRef } from "@/lib/store/ref";

type Find = (ref: Ref) => KubeObject | undefined;

const shareSource = ({ source }: FluxObject, other: FluxObject): boolean =>
  source !== undefined && other.source !== undefined && sameRef(source, other.source);

/** The ids of all that a layer depends on, at any depth. */
export function dependenciesBehind(
  find: Find,
  ref: Ref,
  counts: (layer: FluxObject, dependency: FluxObject) => boolean = () => true,
): Set<string> {
  const reached = new Map([[refId(ref), find(ref)]]);
  for (const object of reached.values()) {
    const layer = object && readFlux(object);
    for (const needed of layer?.dependsOn ?? []) {
      const dependency = find(needed);
      if (layer && dependency && !reached.has(refId(needed)) && counts(layer, readFlux(dependency)))
        reached.set(refId(needed), dependency);
    }
  }
  reached.delete(refId(ref));
  return new Set(reached.keys());
}

/** The layer that applies an object, the one that applies that, and so on. */
export function ancestorsOf(find: Find, ref: Ref): Ref[] {
  const chain = [ref];
  for (const child of chain) {
    const object = find(child);
    const parent = object && parentOf(object);
    if (parent && !chain.some((one) => sameRef(one, parent))) chain.push(parent);
  }
  return chain.slice(1);
}

/**
 * Whether `later` takes up a commit only once `earlier` has applied it. A commit wakes a Kustomization with the spec
 * that it has today, and `dependsOn` compares revisions only between readers of one source.
 */
export function waitsForCommit(today: Find, next: Find, later: Ref, earlier: Ref): boolean {
  const gates = dependenciesBehind(
    today,
    later,
    (layer, dependency) => shareSource(layer, dependency) && !hasReadyExpression(layer, dependency.ref),
  );
  if (gates.has(refId(earlier))) return true;
  // A health check waits for a child that is new. One that exists may pass on its old status.
  const [parent] = today(earlier) ? [] : ancestorsOf(next, earlier);
  const checker = parent && gates.has(refId(parent)) ? today(parent) : undefined;
  return checker !== undefined && checksAll(checker);
}
