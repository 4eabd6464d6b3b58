import type { KubeObject, Ref } from "@/lib/store/object";
import { refOf } from "@/lib/store/ref";

export type Fate = "deleted" | "unknown" | "kept";

/** `delete`: as `kubectl delete` would. `drop`: it is removed from Git or its chart, and its layer reconciles. */
export type Removal = "delete" | "drop";

/** What carries a deletion from one object to the next. */
export type Mechanism = "prune" | "uninstall" | "namespace" | "crd" | "owner" | "volume" | "force";

/** What one deletion means for one other object. */
export interface DeletionVerdict {
  ref: Ref;
  /** Absent when it could not be read. */
  object?: KubeObject;
  fate: Fate;
  by: Mechanism;
  reason: string;
  /** It goes without what it owns. */
  orphansDependents?: boolean;
}

export function verdictOn(object: KubeObject, fate: Fate, by: Mechanism, reason: string): DeletionVerdict {
  return { ref: refOf(object), object, fate, by, reason };
}

export const titleOf = ({ kind, namespace, name }: Ref): string =>
  `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
