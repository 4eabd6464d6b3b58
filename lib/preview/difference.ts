import { isEqual, isFields, isList, valueAt } from "@/lib/base/fields";
import { parseDuration } from "@/lib/base/time";
import { isFlux } from "@/lib/flux/kinds";
import { bytesIn } from "@/lib/kube/static-volumes";
import { trimFollowed } from "@/lib/kube/trim-followed";
import { ingest } from "@/lib/store/ingest";
import { knownKindOf } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";

/** Fields of Flux's kinds that nothing defaults, so that to leave one out is a change. */
const REMOVABLE = [
  "dependsOn",
  "healthChecks",
  "wait",
  "targetNamespace",
  "serviceAccountName",
  "releaseName",
  "storageNamespace",
  "valuesFrom",
  "ref",
];

const amountOf = (text: string): number =>
  text.endsWith("m") ? Number(text.slice(0, -1)) / 1000 : bytesIn(text);

/** The API server drops empty values, and writes `0.5` as `500m`. */
function isSameScalar(given: unknown, live: unknown, field: string): boolean {
  if (given === live || (!given && live === undefined)) return true;
  const [one, other] = [String(given), String(live)];
  if (/^(?:cpu|memory|(?:ephemeral-)?storage)$/.test(field))
    return one === other || amountOf(one) === amountOf(other);
  const length = /interval|timeout/i.test(field) ? parseDuration(one) : undefined;
  return one === other || (length !== undefined && length === parseDuration(other));
}

/** Whether the live value has all that is given. It may have more, since the API server fills in defaults. */
export function isContained(
  given: unknown,
  live: unknown,
  isOpen: (value: unknown) => boolean,
  field = "",
): boolean {
  if (given === undefined || given === null) return true;
  if (isList(given)) {
    const items = isList(live) ? live : [];
    return given.length === items.length && given.every((item, at) => isContained(item, items[at], isOpen));
  }
  if (!isFields(given)) return isSameScalar(given, live, field) || isOpen(given);
  return Object.entries(given).every(([name, value]) =>
    isContained(value, valueAt(live, name), isOpen, name),
  );
}

/** Of a kind that Sluice only follows it keeps a few fields, and the others must not read as added. */
function comparable(manifest: KubeObject, live: KubeObject): KubeObject {
  const isTrimmed = !knownKindOf(live) && isEqual(trimFollowed(live, []).spec, live.spec);
  return isTrimmed ? trimFollowed(ingest(manifest), []) : ingest(manifest);
}

/** As far as Sluice's trimmed copy of the live object shows. */
export function differs(
  manifest: KubeObject,
  live: KubeObject,
  isOpen: (value: unknown) => boolean,
): boolean {
  const { metadata, spec } = comparable(manifest, live);
  const labels = Object.entries(metadata.labels ?? {}).filter(
    ([key]) => !/^kustomize\.toolkit\.fluxcd\.io\/name(?:space)?$/.test(key),
  );
  const marks = { labels: Object.fromEntries(labels), annotations: metadata.annotations };
  if (!isContained(marks, live.metadata, isOpen)) return true;
  // Of a kind that is not watched, only the metadata was read.
  if (live.spec === undefined) return false;
  const removable = isFlux(live) ? REMOVABLE : [];
  return (
    !isContained(spec, live.spec, isOpen) ||
    removable.some(
      (field) =>
        !isOpen(valueAt(spec, field)) &&
        !isContained(valueAt(live, "spec", field), valueAt(spec, field), () => false),
    )
  );
}
