import { numberAt, textAt, valueAt } from "@/lib/base/fields";
import { missingInput } from "@/lib/flux/messages";
import type { FluxObject } from "@/lib/flux/model";
import { kubeConfigNameOf } from "@/lib/flux/overlaps";
import { upstreamOf } from "@/lib/flux/progress";
import { shortRevision } from "@/lib/flux/revision";
import { lagOf } from "@/lib/flux/twins";
import { named } from "@/lib/store/ref";
import { deliverContent, deliverSpec, retry } from "@/lib/triage/fixes";
import { cause, type Details, held, heldByFault, symptom } from "@/lib/triage/signals";
import { summarize } from "@/lib/triage/summarize";
import { about, type Explainer, type Incident } from "./explainer";
import { BUILD_ERRORS, unbuiltObject } from "./known/build";
import { knownErrors } from "./known-error";
import { heldByOldContent, heldByOldSpec } from "./outdated";
import { inputAbsent } from "./references";

/** A gzipped tar archive of nothing has 32 bytes. */
const EMPTY_ARCHIVE = 64;

/** A path can be in the repository and not in the artifact. */
function leftOutBy(source: FluxObject | undefined): { says: string; fix: string } | undefined {
  const filter = ["sparseCheckout", "ignore"].find(
    (field) => valueAt(source?.object, "spec", field) !== undefined,
  );
  const isEmpty = (numberAt(source?.object, "status", "artifact", "size") ?? Infinity) < EMPTY_ARCHIVE;
  if (!filter && !isEmpty) return undefined;
  const rules = filter ? `spec.${filter}` : ".sourceignore";
  return {
    says: isEmpty
      ? ` Its artifact is empty, so ${rules} leaves out everything.`
      : ` The source's ${rules} may leave it out.`,
    fix: `If the directory is in the repository, let the source's ${rules} include it and each of its parents.`,
  };
}

export const wrongPath: Explainer = (incident) => {
  const { cluster, flux, message, name } = incident;
  if (!/kustomization path not found/.test(message)) return undefined;
  const source = upstreamOf(cluster, flux);
  const path = textAt(flux.object, "spec", "path") ?? "./";
  const filter = leftOutBy(source);
  const where = source
    ? `${named(source.ref)}${source.revision ? ` at ${shortRevision(source.revision)}` : ""}`
    : "its source";
  const fault = symptom(
    "path-not-found",
    about(incident, {
      summary: `The path ${path} of ${name} does not exist in ${where}.${filter?.says ?? ""}`,
      consequence: `Meanwhile ${name} cannot find its path, ${path}.`,
      fix: [
        ...(filter ? [{ text: filter.fix }] : []),
        { text: "Correct spec.path, or commit the directory." },
        ...deliverSpec(cluster, flux),
      ],
    }),
  );
  // A new directory and the spec that names it come in one commit, but by way of two sources.
  if (!source || !lagOf(cluster, source)) return [fault, ...heldByOldSpec(incident)];
  return [
    fault,
    source.state === "ready"
      ? heldByFault(flux.ref, source.ref, message, "source-behind")
      : held(flux.ref, source.ref, message),
  ];
};

const CANNOT_DECRYPT =
  /decryption (?:failed|secret)|error decrypting|failed to decrypt|sops (?:data key|metadata)|^failed to import/i;

export const decryption: Explainer = (incident) => {
  const { cluster, flux, message, name } = incident;
  const unconfigured = /is SOPS encrypted/.test(message);
  const secret = textAt(flux.object, "spec", "decryption", "secretRef", "name");
  const keyIsGone = secret !== undefined && missingInput(message, flux.ref.namespace)?.name === secret;
  if (!unconfigured && !keyIsGone && !CANNOT_DECRYPT.test(message)) return undefined;

  const key = secret ? `the key in Secret ${flux.ref.namespace}/${secret}` : "the controller's key";
  const fault = cause(
    "decryption-failed",
    about(incident, {
      shared: unconfigured ? undefined : { key: `${key} ${summarize(message, 40)}` },
      summary: unconfigured
        ? `${name} holds a SOPS-encrypted Secret, but has no spec.decryption to decrypt it with.`
        : `${name} cannot decrypt a SOPS file with ${key}: ${summarize(message, 120)}.`,
      fix: unconfigured
        ? [
            { text: "Set spec.decryption, with provider sops and the Secret that holds the key." },
            ...deliverSpec(cluster, flux),
          ]
        : [
            { text: `Encrypt the file for ${key} (sops updatekeys), or put the right key there.` },
            ...deliverContent(cluster, flux),
          ],
    }),
  );
  return inputAbsent(incident, "decryption-failed", "the key that decrypts its SOPS files") ?? [fault];
};

export const substitution: Explainer = (incident) => {
  const { cluster, flux, message, name } = incident;
  if (
    !/post build failed|envsubst|var(?:iable)? substitution|substitute from|var name is invalid/.test(message)
  )
    return undefined;

  const variable = /variable not set[^"]{0,300}"(\w+)"/.exec(message)?.[1];
  const target = unbuiltObject(message);
  const fault = cause(
    "substitution-failed",
    about(incident, {
      shared: variable ? { key: variable } : undefined,
      summary: variable
        ? `${name} has no value for the variable ${variable}${target ? ` in ${target}` : ""}, and strict substitution fails the build.`
        : `Variable substitution fails in ${name}: ${summarize(message)}.`,
      fix: [
        {
          text: `Define the variable under spec.postBuild. If it is not meant for Flux, escape it as $\${${variable ?? "NAME"}}, or annotate the object with kustomize.toolkit.fluxcd.io/substitute: disabled.`,
        },
        ...deliverContent(cluster, flux),
      ],
    }),
  );
  return inputAbsent(incident, "substitution-failed", "its substitution variables") ?? [fault];
};

/** Layers of one repository that fail on one file, or on one remote base, need one commit. */
function sharedFile({ cluster, flux, message }: Incident): Details["shared"] {
  const source = upstreamOf(cluster, flux);
  const last = message
    .match(/\/tmp\/[\w-]{1,60}\/[\w./-]+|https?:\/\/[^\s'"]+/g)
    ?.at(-1)
    ?.replace(/^\/tmp\/[\w-]+/, "");
  return last && source
    ? { key: `${textAt(source.object, "spec", "url") ?? source.id} ${last} ${summarize(message, 30)}` }
    : undefined;
}

const buildError = knownErrors(BUILD_ERRORS);

export const brokenBuild: Explainer = (incident) => {
  const { flux, message, name, reason } = incident;
  if (
    flux.ref.kind !== "Kustomization" ||
    (reason !== "BuildFailed" && !/^kustomize build failed/.test(message))
  )
    return undefined;
  const holds = heldByOldContent(incident);
  const consequence = holds.length > 0 ? `${name} fails to build the old revision.` : undefined;
  const faults = buildError(incident) ?? [];
  return [...faults.map((fault) => ({ ...fault, shared: sharedFile(incident), consequence })), ...holds];
};

export const remoteCluster: Explainer = (incident) => {
  const { flux, message, name } = incident;
  const target = kubeConfigNameOf(flux.object);

  if (/kubeconfig/i.test(message)) {
    const absent = inputAbsent(incident, "cluster-unreachable", "the kubeconfig of its target cluster");
    if (absent) return absent;
  }
  const unreachable = /kubeconfig|cluster unreachable|dial tcp|Unauthorized|provide credentials|x509/i.test(
    message,
  );
  if (!target || !unreachable) return undefined;
  return [
    cause(
      "cluster-unreachable",
      about(incident, {
        summary: `${name} cannot use its target cluster: ${summarize(message)}.`,
        fix: [
          { text: `Check that cluster, and the credentials in ${target}, which spec.kubeConfig names.` },
          ...retry(flux),
        ],
        shared: { key: target },
      }),
    ),
  ];
};
