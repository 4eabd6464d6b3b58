import { groupBy } from "@/lib/base/collections";
import { fieldsAt, listAt, textAt, textMapAt } from "@/lib/base/fields";
import { readDocuments } from "@/lib/input/documents";
import { type TextFile, Unreadable } from "@/lib/input/file";
import { type Manifest, manifestsIn } from "@/lib/input/manifests";
import { isSecret } from "@/lib/store/ingest";
import { groupOf } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { COPY_OF_OBJECT } from "@/lib/store/trim/metadata";
import { readManifest, readSubmitted, type Submitted } from "@/lib/tenants/admit/request";

/** What `flux build` prints in place of an encrypted value, as it is and in base64. */
const MASKS = ["**SOPS**", "KipTT1BTKio="];

export const isEncrypted = (object: KubeObject): boolean => fieldsAt(object, "sops") !== undefined;

/** Of a Secret only its metadata is kept, and that it is encrypted. */
function withoutSecretData(object: KubeObject): KubeObject {
  // A misspelt kind or version holds the same values.
  if (!isSecret(object) && !/^secrets?$/i.test(object.kind)) return object;
  const { apiVersion, kind, metadata } = object;
  const values = ["data", "stringData"].flatMap((field) => Object.values(textMapAt(object, field)));
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) => !COPY_OF_OBJECT.test(key));
  return {
    apiVersion,
    kind,
    metadata: { ...metadata, annotations: Object.fromEntries(annotations) },
    ...((isEncrypted(object) || values.some((value) => MASKS.includes(value))) && { sops: {} }),
  };
}

function read(file: string, manifest: Manifest): Submitted {
  if (groupOf(textAt(manifest.value, "apiVersion") ?? "") === "kustomize.config.k8s.io") {
    const reason = "this is input for kustomize. Give the output of flux build or kustomize build.";
    throw new Unreadable(file, manifest.lineAt(), reason);
  }
  const { object, line } = readManifest(file, manifest);
  const { name, namespace, labels } = object.metadata;
  const metadata = { name, namespace, labels, annotations: textMapAt(object, "metadata", "annotations") };
  return { object: withoutSecretData({ ...object, metadata, status: undefined }), file, line };
}

/** Throws `Unreadable`, with the line, for the first document that is no manifest. */
export function readRendered(file: TextFile): Submitted[] {
  try {
    return readDocuments(file)
      .flatMap((document) => Array.from(manifestsIn(document), (manifest) => read(file.name, manifest)))
      .filter(
        ({ object }) =>
          (object.metadata.annotations?.["config.kubernetes.io/local-config"] ?? "false") === "false",
      );
  } catch (error) {
    // The parser quotes a value that it took for an alias or a tag, and that may be a password.
    if (error instanceof Unreadable && /\b(?:alias|tag)\b/.test(error.reason))
      throw new Unreadable(error.file, error.line, "a value begins with * or !, and is not quoted.");
    throw error;
  }
}

function onTheirLines(name: string, manifests: readonly Submitted[]): TextFile {
  let reached = 1;
  const parts = manifests.map(({ object, line }) => {
    const gap = "\n".repeat(Math.max(0, line - reached));
    reached += gap.length;
    return gap + JSON.stringify(withoutSecretData(object));
  });
  return { name, text: parts.join("") };
}

/** The same manifests on the same lines, for sending elsewhere: a Secret's values never leave the caller. */
export const withoutSecrets = (file: TextFile): TextFile => onTheirLines(file.name, readRendered(file));

/** The same for `admit`, which takes every field of a manifest. */
export function submittedWithoutSecrets(files: readonly TextFile[]): TextFile[] {
  return Array.from(
    groupBy(readSubmitted(files), ({ file }) => file),
    ([name, own]) => onTheirLines(name, own),
  );
}

/** Whether a file holds objects as a cluster returns them. Rendered manifests have no UID, version or conditions. */
export function isDump(file: TextFile): boolean {
  const signs = [
    ["metadata", "uid"],
    ["metadata", "resourceVersion"],
    ["status", "conditions"],
  ];
  return readDocuments(file).some((document) =>
    [...manifestsIn(document)].some(({ value }) =>
      signs.some((path) => textAt(value, ...path) ?? listAt(value, ...path).length > 0),
    ),
  );
}
