import { listAt, textAt, textMapAt, textsAt, valueAt } from "@/lib/base/fields";
import type { KubeObject } from "@/lib/store/object";

type Labels = Readonly<Record<string, string>>;

function meets(expression: unknown, labels: Labels): boolean {
  const value = textAt(labels, textAt(expression, "key") ?? "");
  const listed = value !== undefined && textsAt(expression, "values").includes(value);
  switch (textAt(expression, "operator")) {
    case "In":
      return listed;
    case "NotIn":
      return !listed;
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
    default:
      return false;
  }
}

export function hasLabels(wanted: Labels, labels: Labels = {}): boolean {
  return Object.entries(wanted).every(([key, value]) => labels[key] === value);
}

/** A Kubernetes `LabelSelector`. An empty or absent one matches everything. */
export function matchesSelector(selector: unknown, labels: Labels = {}): boolean {
  return (
    (!valueAt(selector, "matchLabels") || hasLabels(textMapAt(selector, "matchLabels"), labels)) &&
    listAt(selector, "matchExpressions").every((expression) => meets(expression, labels))
  );
}

interface Requirement {
  key: string;
  operator: "In" | "NotIn" | "Exists" | "DoesNotExist";
  values?: string[];
}

function parseRequirement(text: string): Requirement {
  const [, key, operator, values = ""] =
    /^([^\s!=]+)\s*(!=|==?|\s(?:not)?in\b)\s*\(?([^)]{0,4000})\)?$/.exec(text) ?? [];
  if (!key || !operator) {
    return text.startsWith("!")
      ? { key: text.slice(1).trim(), operator: "DoesNotExist" }
      : { key: text, operator: "Exists" };
  }
  return {
    key,
    operator: /!|not/.test(operator) ? "NotIn" : "In",
    values: values.split(",").map((value) => value.trim()),
  };
}

/** The command-line form, such as `tier=web,!shard,zone in (a,b)`, as a `LabelSelector`. */
export function parseSelector(text: string): { matchExpressions: Requirement[] } {
  const parts = text.split(/,(?![^(]{0,4000}\))/).map((part) => part.trim());
  return { matchExpressions: parts.filter(Boolean).map(parseRequirement) };
}

/** Whether a workload's `spec.selector` picks this Pod. */
export function selectsPod(workload: KubeObject, pod: KubeObject): boolean {
  const selector = valueAt(workload, "spec", "selector");
  return selector !== undefined && matchesSelector(selector, pod.metadata.labels);
}
