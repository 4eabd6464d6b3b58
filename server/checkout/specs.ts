// Which spec each Kustomization is built with.
import { readFileSync } from "node:fs";
import { fieldsAt, isEqual, textAt, valueAt } from "@/lib/base/fields";
import { declaredSourceOf, parentOf } from "@/lib/flux/links";
import { Unreadable } from "@/lib/input/file";
import { readRendered } from "@/lib/preview/input";
import { derived } from "@/lib/store/derived";
import { isKind, KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { PLACING_FIELDS } from "./build";
import { type Tree, withinRoot } from "./tree";

export interface Written {
  path: string;
  object: KubeObject;
}

/** Every Flux Kustomization that a file of the checkout holds, as it is written there. */
const writtenIn = derived(({ files }: Tree): Written[] =>
  [...files].flatMap(([path, real]) => {
    const text = /\.ya?ml$/.test(path) ? readFileSync(real, "utf8") : "";
    if (!text.includes(`${KINDS.Kustomization.group}/v`)) return [];
    try {
      return readRendered({ name: path, text }).flatMap(({ object }) =>
        isKind(object, KINDS.Kustomization) ? { path, object } : [],
      );
    } catch (error) {
      if (error instanceof Unreadable) return [];
      throw error;
    }
  }),
);

export const folderOf = (layer: KubeObject): string => withinRoot(textAt(layer, "spec", "path") ?? "");

const withSpec = (layer: KubeObject, fields: object): KubeObject => ({
  ...layer,
  spec: { ...fieldsAt(layer, "spec"), ...fields },
});

/** Sluice keeps the fields of a live one that decide which objects it builds, and not the others. */
export const placedAs = (layer: KubeObject, live: KubeObject): KubeObject =>
  withSpec(layer, Object.fromEntries(PLACING_FIELDS.map((field) => [field, valueAt(live, "spec", field)])));

export interface Spec {
  layer: KubeObject;
  /** Its manifest, if no layer applies it. */
  byHand?: Written;
  caveat?: string;
}

/** For one that no build declares. Sluice keeps no patches or variables of a live one, so they come from its file. */
export function specOfLive(live: KubeObject, checkout: Tree): Spec {
  const { name, namespace } = live.metadata;
  const namesakes = writtenIn(checkout).filter(
    ({ object: { metadata } }) => metadata.name === name && (metadata.namespace ?? namespace) === namespace,
  );
  // A repository may hold one of that name for each cluster.
  const [written, rival] = namesakes.filter(({ object }) => folderOf(object) === folderOf(live));
  if (!written || (rival && !isEqual(rival.object.spec, written.object.spec))) {
    const [other, third] = namesakes;
    const moved =
      other && !third && !parentOf(live)
        ? ` ${other.path} gives it another path, which takes effect only when applied by hand.`
        : "";
    return {
      layer: live,
      caveat: `Its patches and variables, if it has any. The rest is built with its live spec, of which Sluice keeps neither.${moved}`,
    };
  }
  const { object } = written;
  const isWhole =
    !parentOf(live) &&
    !live.metadata.ownerReferences &&
    isEqual(declaredSourceOf(object), declaredSourceOf(live)) &&
    object.metadata.namespace === namespace &&
    PLACING_FIELDS.every(
      (field) => field === "path" || isEqual(valueAt(object, "spec", field), valueAt(live, "spec", field)),
    );
  if (isWhole) return { layer: object, byHand: written };
  const substitute = fieldsAt(object, "spec", "postBuild", "substitute");
  const postBuild = fieldsAt(live, "spec", "postBuild");
  // What its parent substitutes or patches is not in the file.
  const hidden = { ...fieldsAt(postBuild, "substitute"), ...substitute };
  return {
    layer: withSpec(live, {
      patches: valueAt(object, "spec", "patches"),
      postBuild: postBuild && { ...postBuild, substitute: hidden },
    }),
  };
}

/** For one that a build declares. Where its parent's variables are unknown, the live value is what they gave last time. */
export function specOfDeclared(declared: KubeObject, live: KubeObject | undefined): Spec | undefined {
  const open = [...PLACING_FIELDS, "sourceRef"].filter((field) =>
    JSON.stringify(valueAt(declared, "spec", field) ?? "").includes("${"),
  );
  if (open.length === 0) return { layer: declared };
  const layer =
    live &&
    withSpec(declared, Object.fromEntries(open.map((field) => [field, valueAt(live, "spec", field)])));
  return (
    layer && {
      layer,
      caveat: `Its spec.${open.join(" and spec.")} awaits a variable, so it is built with the live value.`,
    }
  );
}
