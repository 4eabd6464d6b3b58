import { conditionOf } from "@/lib/cluster/conditions";
import { refId } from "@/lib/cluster/ref";
import { isTimeout, unhealthyObjects } from "@/lib/flux/messages";
import { failedAttempts, hasGivenUp, targetNamespaceOf } from "@/lib/flux/release";
import { gist } from "@/lib/triage/faults";
import { deliverSpec, retry } from "@/lib/triage/fixes";
import type { Fault } from "@/lib/triage/rule";
import { heldByChecked } from "@/lib/triage/rules/order/health";
import { sickWorkloads } from "@/lib/triage/workloads/sick";
import { lastWarnings } from "@/lib/triage/workloads/traces";
import { explain, type Explainer, type Incident, saidBy } from "./explainer";
import { helmCommand } from "./helm";

function outcomeOf(incident: Incident): Pick<Fault, "code" | "title" | "summary" | "consequence" | "fix"> {
  const { cluster, flux, message, name, scene } = incident;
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
  const recovered =
    !undone &&
    awaited.length > 0 &&
    awaited.every((ref) => cluster.find(ref) && !sickWorkloads(scene).has(refId(ref)));
  const why = gist(message, 110);
  const mend = {
    text: "Find out why it fails, and correct or revert the chart version or values in Git.",
    command: helmCommand(incident, "history"),
  };

  if (hasGivenUp(flux)) {
    return {
      code: "helm-retries-spent",
      title: "Retries spent",
      summary: `${name} has spent its retries and will not try again until it is reset. Its ${action} failed${undone ? ` and was ${undone}` : ""}: ${why}.${recovered ? " That has since recovered." : ""}`,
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
    summary: `The ${action} of ${name} failed${undone ? ` and was ${undone}` : ""}: ${gist(message)}.`,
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
