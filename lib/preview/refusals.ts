import { valueAt } from "@/lib/base/fields";
import { count } from "@/lib/base/words";
import { isSecret } from "@/lib/store/ingest";
import { isKind, kindOf, KINDS } from "@/lib/store/kinds";
import { kindDefinedBy } from "@/lib/kube/related-kinds";
import type { Ref } from "@/lib/store/object";
import { immutableChangeIn, isForced } from "./immutable";
import { isEncrypted } from "./input";
import { type Build, type Desired, isLocal, type Proposal } from "./proposal";
import { awaitsVariable } from "./variables";

// What the API server will refuse: by its own dry-run where that was asked for, else by what Sluice knows of it.

/** What the API server said to one dry-run. No status: it does not serve the kind. */
export interface DryRunAnswer {
  status?: number;
  message?: string;
}

/** By `Desired.id`. */
export type DryRunAnswers = ReadonlyMap<string, DryRunAnswer>;

export interface DryRunReport {
  accepted: number;
  refused: { ref: Ref; reason: string }[];
  unchecked: { ref: Ref; reason: string }[];
  /** Why a gate must not pass on this. */
  incomplete?: string;
}

export interface Refusal {
  build: Build;
  desired: Desired;
  message: string;
  /** The controller deletes the object, and creates it again. */
  isForced: boolean;
}

function whyNotSent(build: Build, { manifest, skippedFor, lacksNamespace }: Desired): string | undefined {
  if (isSecret(manifest)) return "Sluice never sends Secrets.";
  if (!isLocal(build)) return "It is applied to another cluster.";
  if (skippedFor) return `Flux skips it for ${skippedFor}.`;
  if (lacksNamespace) return "It has no namespace.";
  if (isEncrypted(manifest)) return "It is encrypted.";
  const hasVariable = build.isPlain && JSON.stringify(manifest).includes("${");
  return hasVariable && valueAt(build.next, "spec", "postBuild")
    ? "Its variables are not substituted."
    : undefined;
}

export function toDryRun({ builds }: Proposal): Desired[] {
  return [...builds.values()].flatMap((build) => build.objects.filter((one) => !whyNotSent(build, one)));
}

/** Other groups, such as RBAC's, allow more in a name. */
const HAS_PLAIN_NAMES = /^(?:v1$|(?:apps|batch|\w+\.toolkit\.fluxcd\.io)\/)/;
const NAME_PART = /^[a-z\d](?:[-a-z\d]{0,251}[a-z\d])?$/;

function invalidNameIn({
  manifest: { apiVersion, kind },
  ref: { name },
  isNew,
  skippedFor,
}: Desired): string | undefined {
  const isValid = name.length <= 253 && name.split(".").every((part) => NAME_PART.test(part));
  return isNew && !skippedFor && !isValid && HAS_PLAIN_NAMES.test(apiVersion)
    ? `${kind} "${name}" is invalid: metadata.name: it may hold only a-z, 0-9, "-" and ".", and 253 characters at most`
    : undefined;
}

const NOT_ASKED = / cannot (?:patch|create) resource |is attempting to grant RBAC permissions/;

type Reading = { is: "accepted" } | { is: "refused" | "unchecked" | "unanswered"; reason: string };

/** The dry-run meets the cluster as it is, without what the same change brings. */
function readerOf({ appliers }: Proposal): (build: Build, desired: Desired, answer: DryRunAnswer) => Reading {
  const all = [...appliers.values()].flat().map(({ desired }) => desired);
  const defined = new Set(
    all.flatMap(({ manifest }) =>
      isKind(manifest, KINDS.CustomResourceDefinition) ? kindDefinedBy(manifest).id : [],
    ),
  );
  const changesRules = all.some(
    ({ manifest, isNew, isChanged }) =>
      (isNew || isChanged) &&
      [KINDS.Tenant, KINDS.Quota, KINDS.Namespace].some((kind) => isKind(manifest, kind)),
  );
  return (build, { manifest }, { status, message = "" }) => {
    const unchecked = (why: string): Reading => ({ is: "unchecked", reason: `${why} ${message}`.trim() });
    if (status !== undefined && status < 300) return { is: "accepted" };
    if (status === undefined || status === 404)
      return { is: "unchecked", reason: "Its kind or its Namespace does not exist yet." };
    if (NOT_ASKED.test(message) || status === 429 || status > 500)
      return { is: "unanswered", reason: message };
    if (/does not support dry run/.test(message)) return unchecked("A webhook takes no dry-run.");
    if (defined.has(kindOf(manifest).id) && !/admission webhook|immutable/.test(message))
      return unchecked("Today's CRD refuses it, and the one among the manifests may not.");
    if (changesRules && /admission webhook "[^"]*\.kb\.io" denied/.test(message))
      return unchecked("Today's rules refuse it, and the change edits a Tenant, Quota or Namespace.");
    const quoted = Array.from(message.matchAll(/Invalid value: "([^"]*)"/g), ([, value]) => value);
    if (awaitsVariable(build.next, /Required value/.test(message) ? "" : quoted))
      return unchecked("It may only lack a variable that was not substituted.");
    return { is: "refused", reason: message };
  };
}

export function refusalsOf(
  proposal: Proposal,
  answers?: DryRunAnswers,
): { refusals: Refusal[]; dryRun?: DryRunReport } {
  const read = readerOf(proposal);
  const report: DryRunReport = { accepted: 0, refused: [], unchecked: [] };
  const refusals: Refusal[] = [];
  let unanswered = 0;
  for (const build of proposal.builds.values()) {
    for (const desired of build.objects) {
      const notSent = answers && whyNotSent(build, desired);
      const answer = notSent ? undefined : answers?.get(desired.id);
      const reading = answer ? read(build, desired, answer) : undefined;
      if (reading?.is === "accepted") {
        report.accepted += 1;
        continue;
      }
      const isRefused = reading?.is === "refused";
      const reason = reading?.reason ?? notSent;
      if (reason) report[isRefused ? "refused" : "unchecked"].push({ ref: desired.ref, reason });
      if (reading?.is === "unanswered") unanswered += 1;
      const message = isRefused
        ? reading.reason
        : (invalidNameIn(desired) ?? immutableChangeIn(build, desired));
      if (!message) continue;
      // Flux takes any invalid or conflicting update for an immutable field.
      const isInvalid = /is invalid|is immutable|immutable field/.test(message) || answer?.status === 409;
      refusals.push({
        build,
        desired,
        message,
        isForced: isInvalid && !desired.isNew && isForced(build, desired),
      });
    }
  }
  if (unanswered > 0)
    report.incomplete = `the dry-run of ${count(unanswered, "object")} was not permitted or not answered.`;
  return { refusals, dryRun: answers && report };
}
