import { unknownKind } from "@/lib/flux/messages";
import { deliverSpec, retry } from "@/lib/triage/fixes";
import { explain, type Explainer } from "./explainer";
import { helmCommand } from "./helm";

// Faults of the record that Helm keeps of a release. Their messages read like faults of the chart.

export const removedApiInStorage: Explainer = (incident) => {
  const { flux, message, name } = incident;
  const stored = /current release manifest/.test(message) ? unknownKind(message) : undefined;
  if (!stored) return undefined;
  const apiVersion = [stored.group, stored.version].filter(Boolean).join("/");
  return [
    explain(incident, {
      code: "helm-stored-api-removed",
      title: "Stored release uses a removed API",
      summary: `The stored Helm release of ${name} has kind ${stored.kind} in ${apiVersion}, an API version that is no longer served. Helm reads that record first, so no change in Git gets past it.`,
      fix: [
        {
          text: "Rewrite the stored release with the mapkubeapis plugin. If that kind's CRD was removed by mistake, install it again instead.",
          command: helmCommand(incident, "mapkubeapis"),
        },
        { text: "Make sure that the chart version in Git no longer uses that apiVersion." },
        ...retry(flux),
      ],
    }),
  ];
};

export const releaseTooLarge: Explainer = (incident) => {
  const { cluster, flux, message, name } = incident;
  if (!/"sh\.helm\.release\.[^"]*" is invalid: data: Too long|create: .*entity too large/i.test(message))
    return undefined;
  return [
    explain(incident, {
      code: "helm-release-too-large",
      title: "Release too large",
      summary: `${name} is too large: Helm stores the chart, values and manifests in one Secret, which holds at most 1 MiB.`,
      fix: [
        {
          text: "Leave stray files out of the chart with .helmignore, or move its CRDs to a layer of their own.",
        },
        ...deliverSpec(cluster, flux),
      ],
    }),
  ];
};

export const nothingDeployed: Explainer = (incident) => {
  const { flux, message, name } = incident;
  if (!/has no deployed releases/.test(message)) return undefined;
  return [
    explain(incident, {
      code: "helm-nothing-deployed",
      title: "No release to upgrade",
      summary: `${name} cannot be upgraded, because its Helm history has no deployed release: an install or uninstall never finished.`,
      fix: [
        { text: "See how the last operation ended.", command: helmCommand(incident, "history") },
        {
          text: "Uninstall the release, so that it is installed afresh. That deletes its objects, claims included.",
          command: helmCommand(incident, "uninstall"),
        },
        ...retry(flux),
      ],
    }),
  ];
};
