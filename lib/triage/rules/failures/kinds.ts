import { groupBy } from "@/lib/base/collections";
import { flagAt, listAt, textAt } from "@/lib/base/fields";
import { listInWords } from "@/lib/base/words";
import { type UnknownKind, unknownKind } from "@/lib/flux/messages";
import type { FluxObject } from "@/lib/flux/model";
import { isRemote } from "@/lib/flux/progress";
import { conditionOf } from "@/lib/kube/conditions";
import { definitionOf } from "@/lib/kube/operators";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import { isBuiltInGroup, kindNamed, KINDS, pluralOf, possibleCrdNames } from "@/lib/store/kinds";
import { named, refOf, refTo } from "@/lib/store/ref";
import { deliverThrough } from "@/lib/triage/fixes";
import { heldByProviders } from "@/lib/triage/links/objects";
import { idleLayers, mayStillArrive } from "@/lib/triage/links/providers";
import { type Fault, type Hold, passingIf, probablyHeld, symptom } from "@/lib/triage/signals";
import { about, type Explainer, type Incident } from "./explainer";
import { asleep } from "./retry-pending";

function notServed(incident: Incident, { kind, group, version }: UnknownKind, served: string[]): Fault {
  const instead = served.length > 0 ? ` Its CRD serves ${listInWords(served)}.` : "";
  return symptom(
    "api-version-not-served",
    about(incident, {
      summary: `${incident.name} applies kind ${kind} as ${[group, version].filter(Boolean).join("/") || "v1"}, an API version that this cluster does not serve.${instead}`,
      fix: [
        { text: "See which API versions are served.", command: "kubectl api-versions" },
        {
          text: `Change the apiVersion to one that is served${served.length > 0 ? ", or upgrade the CRD" : ""}. For a chart, use a version that does.`,
        },
        ...deliverThrough(incident.cluster, incident.flux.ref),
      ],
    }),
  );
}

const wordsOf = (group: string): string[] =>
  group
    .split(".")
    .slice(0, -1)
    .filter((word) => word.length > 3);

const chartNameOf = ({ object, ref }: FluxObject): string =>
  textAt(object, "spec", "chart", "spec", "chart") ?? ref.name;

const neverInstalled = derived((cluster: Cluster) =>
  groupBy(
    idleLayers(cluster).filter(
      ({ object, ref }) =>
        ref.kind === "HelmRelease" &&
        !listAt(object, "status", "history").some((entry) =>
          /^(?:deployed|superseded)$/.test(textAt(entry, "status") ?? ""),
        ),
    ),
    (release) => chartNameOf(release).replace(/-(?:crds?|operator|controller)$/, ""),
  ),
);

/** A chart that is named as the API group is, and has never been installed, is taken to hold the CRD. */
function heldByNamesake({ cluster, flux, message }: Incident, group: string): Hold[] {
  const text = `${message.trim()}\nThe next release has never been installed. Going by its chart's name, it probably holds that CRD.`;
  return wordsOf(group)
    .flatMap((word) => neverInstalled(cluster).get(word) ?? [])
    .map(({ ref }) => probablyHeld(flux.ref, ref, text));
}

/** Any other stuck layer that is named like the group is only a hint. */
function likelyProvider({ cluster, flux }: Incident, group: string): string {
  const words = wordsOf(group);
  const layer = idleLayers(cluster).find(
    ({ id, ref }) => id !== flux.id && words.some((word) => ref.name.includes(word)),
  );
  return layer
    ? ` Going by its name, ${named(layer.ref)} may be meant to install it, and it is not ready.`
    : "";
}

function notInstalled(incident: Incident, wanted: UnknownKind): Fault {
  const { cluster, flux, name, scene, since } = incident;
  const { kind, group } = wanted;
  const seen = cluster.isComplete(KINDS.CustomResourceDefinition) && !isRemote(flux.object);
  const definition = refTo(
    KINDS.CustomResourceDefinition,
    undefined,
    `${pluralOf(kind).toLowerCase()}.${group}`,
  );
  const fault = symptom(
    "crd-missing",
    about(incident, {
      summary: `${name} applies kind ${kind} (${group}), whose CRD ${seen ? "is not installed" : "was not installed when it last tried"}. One unknown kind fails the whole apply.`,
      fix: [
        {
          text: `Install the CRD from an earlier layer, and order this one after it with dependsOn. A layer cannot apply both a release and objects of the kinds that it installs.${likelyProvider(incident, group)}`,
        },
        ...deliverThrough(cluster, flux.ref),
      ],
      consequence: `Other layers cannot apply their ${kind} objects until that CRD is installed.`,
      shared: { key: `${kind}.${group}`, subject: definition },
    }),
  );
  return passingIf(mayStillArrive(scene, since), fault);
}

export const missingKind: Explainer = (incident) => {
  const { cluster, flux, message } = incident;
  const wanted = unknownKind(message);
  if (!wanted) return undefined;
  if (isBuiltInGroup(wanted.group)) return [notServed(incident, wanted, [])];
  if (isRemote(flux.object)) return [notInstalled(incident, wanted)];
  const definition =
    definitionOf(cluster, kindNamed(wanted.group, wanted.kind)) ??
    cluster.get(
      KINDS.CustomResourceDefinition,
      undefined,
      `${pluralOf(wanted.kind).toLowerCase()}.${wanted.group}`,
    );
  const providers = (definition ? [definition.metadata.name] : possibleCrdNames(wanted)).flatMap((name) =>
    heldByProviders(
      incident.scene,
      flux.ref,
      refTo(KINDS.CustomResourceDefinition, undefined, name),
      message,
    ),
  );
  if (!definition)
    return [
      notInstalled(incident, wanted),
      ...(providers.length > 0 ? providers : heldByNamesake(incident, wanted.group)),
    ];

  const served = listAt(definition, "spec", "versions")
    .filter((version) => flagAt(version, "served") !== false)
    .flatMap((version) => textAt(version, "name") ?? []);
  if (wanted.version && served.length > 0 && !served.includes(wanted.version))
    return [notServed(incident, wanted, served), ...providers];
  const established = conditionOf(definition, "Established");
  if (established?.status !== "False" && !definition.metadata.deletionTimestamp)
    return [asleep(incident, definition)];
  const fault = notInstalled(incident, wanted);
  const why = { ref: refOf(definition), text: established?.message || "It exists, but is not being served." };
  return [
    { ...fault, evidence: [...fault.evidence, why] },
    { victim: flux.ref, by: why.ref, text: message },
    ...providers,
  ];
};
