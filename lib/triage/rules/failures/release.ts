import { conditionOf } from "@/lib/cluster/conditions";
import type { KubeObject, Ref } from "@/lib/cluster/object";
import { sameRef } from "@/lib/cluster/ref";
import { listInWords } from "@/lib/cluster/words";
import { owningRelease } from "@/lib/flux/links";
import { isTimeout, unhealthyObjects } from "@/lib/flux/messages";
import { isRemote } from "@/lib/flux/progress";
import { failedAttempts, hasGivenUp, targetNamespaceOf } from "@/lib/flux/release";
import { deliverSpec, named, retry } from "@/lib/triage/fixes";
import { gist } from "@/lib/triage/gist";
import type { Fault } from "@/lib/triage/rule";
import { heldByChecked } from "@/lib/triage/rules/order/health";
import { hasStatus, isShort, WORKLOAD_KINDS } from "@/lib/triage/workloads/owners";
import { lastWarnings } from "@/lib/triage/workloads/traces";
import { explain, type Explainer, type Incident, saidBy } from "./explainer";
import { helmCommand } from "./helm";

/** Helm's wait times out in several wordings, one of which speaks of a rate limiter. Most name no object. */
const TIMED_OUT =
  /^(?:timeout waiting for|timed out waiting|context deadline exceeded|client rate limiter Wait)/;

function inWords(message: string, awaited: readonly Ref[]): string {
  const said = gist(message, 130);
  if (!TIMED_OUT.test(said)) return said;
  return `Helm timed out waiting for ${listInWords(awaited.map(named), 2) || "its workloads"}`;
}

function hasRecovered({ cluster, flux, message }: Incident, awaited: readonly Ref[]): boolean {
  if (!isTimeout(message) || isRemote(flux)) return false;
  const workloads = WORKLOAD_KINDS.flatMap((kind) => cluster.listIn(kind, targetNamespaceOf(flux))).filter(
    (workload) => {
      const owner = owningRelease(workload);
      return owner && sameRef(owner, flux.ref);
    },
  );
  const objects = awaited.length > 0 ? awaited.map((ref) => cluster.find(ref)) : workloads;
  const isWell = (object: KubeObject | undefined): boolean =>
    object !== undefined &&
    WORKLOAD_KINDS.some(({ kind }) => kind === object.kind) &&
    hasStatus(object) &&
    !isShort(object);
  return objects.length > 0 && objects.every(isWell);
}

function outcomeOf(incident: Incident): Pick<Fault, "code" | "title" | "summary" | "consequence" | "fix"> {
  const { cluster, flux, message, name } = incident;
  const action = incident.reason.startsWith("Install") ? "install" : "upgrade";
  const remediated = conditionOf(flux.object, "Remediated");
  const undone =
    remediated?.status === "True"
      ? remediated.reason.startsWith("Rollback")
        ? "rolled back"
        : "uninstalled"
      : undefined;
  const attempts = failedAttempts(flux);
  const awaited = unhealthyObjects(message, targetNamespaceOf(flux)).map(({ ref }) => ref);
  const recovered = !undone && hasRecovered(incident, awaited);
  const why = inWords(message, awaited);
  const mend = {
    text: "Find out why it fails, and correct or revert the chart version or values in Git.",
    command: helmCommand(incident, "history"),
  };

  if (hasGivenUp(flux)) {
    return {
      code: "helm-retries-spent",
      title: "Retries spent",
      summary: `${name} has spent its retries and will not try again until it is reset. Its ${action} failed${undone ? ` and was ${undone}` : ""}: ${why}.${recovered ? " Its workloads have since recovered." : ""}`,
      consequence: `${name} has spent its retries.`,
      fix: recovered ? retry(flux) : [mend, ...deliverSpec(cluster, flux)],
    };
  }
  if (undone && attempts > 1) {
    return {
      code: "helm-rollback-loop",
      title: "Rollback loop",
      summary: `${name} is in a loop: each ${action} fails, is ${undone} and is retried, ${attempts} attempts so far: ${why}.`,
      consequence: `${name} is ${undone} and retried in a loop.`,
      fix: [mend, ...deliverSpec(cluster, flux)],
    };
  }
  return {
    code: "helm-release-failed",
    title: "Release failed",
    summary: `The ${action} of ${name} failed${undone ? ` and was ${undone}` : ""}: ${why}.`,
    fix: [mend, ...deliverSpec(cluster, flux)],
  };
}

/** An install or upgrade that failed for none of the reasons that have a rule, most often in Helm's wait. */
export const failedRelease: Explainer = (incident) => {
  const { cluster, flux, message, reason, scene, since } = incident;
  if (!/^(?:Install|Upgrade|Rollback|Uninstall)/.test(reason) && !hasGivenUp(flux)) return undefined;
  const waited =
    isTimeout(message) || /retries exhausted|^Helm (?:rollback|uninstall)|^Failed to \w+ after/.test(message);
  const awaited = unhealthyObjects(message, targetNamespaceOf(flux));
  // A rollback removes the Pods that failed, and only their Events remain.
  const evidence = awaited.slice(0, 3).flatMap(({ ref }) => lastWarnings(cluster, ref, since));
  const outcome = outcomeOf(incident);
  const trace = evidence.at(-1);
  const summary = trace ? `${outcome.summary} A Pod reported: ${gist(trace.text, 90)}.` : outcome.summary;
  return [
    explain(incident, { ...outcome, summary, depth: "fallback", evidence }),
    ...(waited ? heldByChecked(scene, flux, awaited, saidBy(incident)) : []),
  ];
};
