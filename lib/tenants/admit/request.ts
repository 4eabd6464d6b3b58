import { BadInput } from "@/lib/base/errors";
import { fieldsAt, isFields, textAt, textMapAt } from "@/lib/base/fields";
import { readDocuments } from "@/lib/input/documents";
import { type TextFile, Unreadable } from "@/lib/input/file";
import { type Manifest, manifestsIn } from "@/lib/input/manifests";
import type { Cluster } from "@/lib/store/cluster";
import { isKind, KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { refOf } from "@/lib/store/ref";
import { type DefaultClass, defaultClassOf } from "./defaults";
import { type Resource, resourceOf } from "./resource";

export const OPERATIONS = ["CREATE", "UPDATE", "DELETE"] as const;
export type Operation = (typeof OPERATIONS)[number];

export interface Question {
  operation: Operation;
  /** For manifests that name none. */
  namespace?: string;
  user?: string;
  groups: string[];
}

export interface Submitted {
  /** Whole: nothing is trimmed, since a rule may read any field. */
  object: KubeObject;
  file: string;
  line: number;
}

/** What the API server would put to its webhooks. */
export interface AdmissionRequest extends Question {
  resource: Resource;
  /** With the default class filled in. */
  manifest: KubeObject;
  defaulted?: DefaultClass;
  /** As Sluice holds it, which is trimmed. */
  stored?: KubeObject;
}

const MOST_MANIFESTS = 1000;

export function readManifest(file: string, manifest: Manifest): Submitted {
  const { value } = manifest;
  const refuse = (reason: string): never => {
    throw new Unreadable(file, manifest.lineAt(), reason);
  };
  if (!isFields(value)) return refuse("it is not a Kubernetes object.");
  const kind = textAt(value, "kind") || refuse("this manifest has no kind.");
  const apiVersion = textAt(value, "apiVersion") || refuse(`this ${kind} has no apiVersion.`);
  const name =
    textAt(value, "metadata", "name") ||
    textAt(value, "metadata", "generateName") ||
    refuse(`this ${kind} has no metadata.name.`);
  const metadata = {
    ...fieldsAt(value, "metadata"),
    name,
    namespace: textAt(value, "metadata", "namespace") || undefined,
    labels: fieldsAt(value, "metadata", "labels") && textMapAt(value, "metadata", "labels"),
    managedFields: undefined,
    creationTimestamp: undefined,
  };
  return { object: { ...value, apiVersion, kind, metadata }, file, line: manifest.lineAt() };
}

/** Throws `Unreadable`, with the line, for the first manifest that is not one. */
export function readSubmitted(files: readonly TextFile[]): Submitted[] {
  const submitted: Submitted[] = [];
  for (const file of files) {
    for (const document of readDocuments(file)) {
      for (const manifest of manifestsIn(document)) {
        if (submitted.length === MOST_MANIFESTS)
          throw new BadInput(`There are more than ${MOST_MANIFESTS} manifests. Send them in parts.`);
        submitted.push(readManifest(file.name, manifest));
      }
    }
  }
  if (submitted.length === 0) throw new BadInput("There is no manifest in the input.");
  return submitted;
}

function groupsOfAccount(user = ""): string[] {
  const namespace = /^system:serviceaccount:([^:]+):/.exec(user)?.[1];
  return namespace ? ["system:serviceaccounts", `system:serviceaccounts:${namespace}`] : [];
}

export function requestFor(cluster: Cluster, object: KubeObject, question: Question): AdmissionRequest {
  const resource = resourceOf(cluster, object);
  const { name, labels } = object.metadata;
  const namespace = resource.namespaced
    ? (object.metadata.namespace ?? question.namespace ?? "default")
    : undefined;
  // The API server labels every Namespace with its name before admission sees it.
  const allLabels = isKind(object, KINDS.Namespace)
    ? { ...labels, "kubernetes.io/metadata.name": name }
    : labels;
  const written = { ...object, metadata: { ...object.metadata, namespace, labels: allLabels } };
  const stored = cluster.find(refOf(written));
  const defaulted = defaultClassOf(cluster, written, question.operation === "CREATE" ? undefined : stored);
  const manifest =
    defaulted?.value === undefined
      ? written
      : { ...written, spec: { ...fieldsAt(written, "spec"), [defaulted.field]: defaulted.value } };
  const groups = [
    ...new Set([...question.groups, ...groupsOfAccount(question.user), "system:authenticated"]),
  ];
  return { ...question, groups, namespace, resource, manifest, defaulted, stored };
}
