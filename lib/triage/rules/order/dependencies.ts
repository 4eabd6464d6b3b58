import { groupBy, NOTHING } from "@/lib/base/collections";
import { parentOf } from "@/lib/flux/links";
import { namedDependency } from "@/lib/flux/messages";
import { findFlux, type FluxObject } from "@/lib/flux/model";
import { countsAsReady, hasReadyExpression, isBehindSource } from "@/lib/flux/progress";
import { fluxCommand } from "@/lib/flux/steps";
import type { Cluster } from "@/lib/store/cluster";
import { isRecent } from "@/lib/store/clock";
import { derived } from "@/lib/store/derived";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { compareRefs, named, refId, refName, refOf, sameRef } from "@/lib/store/ref";
import { eachUnsettled } from "@/lib/triage/each-unsettled";
import type { FixStep } from "@/lib/triage/finding";
import { controllerLogs, deliverSpec, describe, retry } from "@/lib/triage/fixes";
import { heldByProviders } from "@/lib/triage/links/objects";
import { mayStillArrive } from "@/lib/triage/links/providers";
import { A_MOMENT, PATIENCE } from "@/lib/triage/patience";
import type { Scene } from "@/lib/triage/scene";
import { fallback, type Fault, passingIf, type Signal, symptom } from "@/lib/triage/signals";
import { summarize } from "@/lib/triage/summarize";

/** The controller's own test. Only two Kustomizations of the very same source object are compared by revision. */
function isUnmet(cluster: Cluster, layer: FluxObject, dependency: FluxObject): boolean {
  if (!countsAsReady(dependency)) return true;
  const sameSource = layer.source && dependency.source && sameRef(layer.source, dependency.source);
  return (
    layer.ref.kind === "Kustomization" && sameSource === true && isBehindSource(cluster, dependency) !== false
  );
}

const byName = derived((objects: readonly KubeObject[]) => groupBy(objects, ({ metadata }) => metadata.name));

/** The two usual slips: naming an object of the other kind, and leaving out the namespace. */
function likelySlip(cluster: Cluster, missing: Ref): { why: string; mend: string } | undefined {
  const [same, other] =
    missing.kind === "Kustomization"
      ? [KINDS.Kustomization, KINDS.HelmRelease]
      : [KINDS.HelmRelease, KINDS.Kustomization];
  const ofOtherKind = cluster.get(other, missing.namespace, missing.name);
  if (ofOtherKind) {
    const parent = other === KINDS.HelmRelease ? parentOf(ofOtherKind) : undefined;
    return {
      why: `That name is a ${other.kind}, and dependsOn can only name a ${same.kind}.`,
      mend: `Point dependsOn at ${parent ? `${named(parent)}, which applies that release` : `a ${same.kind}`}, or drop the entry.`,
    };
  }
  const [elsewhere] = (byName(cluster.list(same)).get(missing.name) ?? []).map(refOf).sort(compareRefs);
  return (
    elsewhere && {
      why: `There is one of that name in namespace ${elsewhere.namespace}.`,
      mend: `If that is the one, set namespace: ${elsewhere.namespace} in the dependsOn entry.`,
    }
  );
}

function missingDependency(scene: Scene, layer: FluxObject, missing: Ref): Signal[] {
  const { cluster } = scene;
  const { message = "", changedAt } = layer.ready ?? {};
  const slip = likelySlip(cluster, missing);
  const fault: Fault = symptom("dependency-missing", {
    subject: layer.ref,
    summary: `${named(layer.ref)} depends on ${named(missing)}, which does not exist. ${slip?.why ?? "It waits until it does."}`,
    evidence: [{ ref: layer.ref, text: message }],
    fix: [
      { text: slip?.mend ?? "Correct or drop the dependsOn entry in Git, or create what it names." },
      ...deliverSpec(cluster, layer),
    ],
    since: changedAt,
    shared: { key: refId(missing), subject: missing },
  });
  return [
    passingIf(mayStillArrive(scene, changedAt), fault),
    ...heldByProviders(scene, layer.ref, missing, message),
  ];
}

/** A release with nothing to do may keep its old Ready condition, so only a forced one is sure to write it anew. */
function clearStaleWait(cluster: Cluster, layer: FluxObject): FixStep[] {
  const forced = "If the message stays, force one Helm upgrade, which writes the status anew.";
  const command = fluxCommand({ action: "reconcile", ref: layer.ref, force: true });
  return [
    ...retry(layer),
    layer.ref.kind === "HelmRelease" ? { text: forced, command } : controllerLogs(cluster, layer),
  ];
}

function unexplainedWait(scene: Scene, layer: FluxObject, awaited: Ref | undefined): Fault {
  const { cluster } = scene;
  const { message = "", changedAt } = layer.ready ?? {};
  const dependency = findFlux(cluster, awaited);
  const why = !awaited
    ? `: ${summarize(message)}`
    : !dependency
      ? ` ${refName(awaited)}, which is not among the objects that Sluice can see`
      : hasReadyExpression(layer, awaited)
        ? ` ${refName(awaited)}, for which its readyExpr is false`
        : ` ${refName(awaited)}, although that is ready now`;
  const isMet = dependency?.state === "ready" && !hasReadyExpression(layer, dependency.ref);
  // Dependencies are polled, so after a long wait the dependant is still red for a moment.
  const mayPass =
    (isMet && isRecent(scene, A_MOMENT, dependency.ready?.changedAt)) || isRecent(scene, PATIENCE, changedAt);
  const isStale = isMet && !mayPass;
  const fix = !isMet
    ? [
        describe(awaited ?? layer.ref, "Compare the dependency's state with what dependsOn asks of it."),
        ...retry(layer),
      ]
    : mayPass
      ? [
          {
            text: "Nothing to do. It looks at its dependencies again by itself, by default every 30 seconds.",
          },
        ]
      : clearStaleWait(cluster, layer);
  return passingIf(
    mayPass,
    fallback("dependency-wait", {
      subject: layer.ref,
      confidence: isStale ? "likely" : undefined,
      summary: `${named(layer.ref)} waits for its dependency${why}.${isStale ? " The message is stale, or its controller has not looked again." : ""}`,
      evidence: [{ ref: layer.ref, text: message }],
      fix,
      since: changedAt,
      shared: awaited && { key: refId(awaited) },
    }),
  );
}

/** A dump of one namespace lacks the others, so only a namespace that shows such objects proves an absence. */
function isSurelyAbsent(cluster: Cluster, ref: Ref): boolean {
  const kind = cluster.kindOf(ref);
  return (
    cluster.presenceOf(ref) === "absent" &&
    kind !== undefined &&
    cluster.holdsMoreThan(0, kind, ref.namespace)
  );
}

function signalsOf(scene: Scene, layer: FluxObject): Signal[] {
  const { cluster } = scene;
  const message = layer.ready?.message ?? "";
  const told = namedDependency(message);
  const awaited = layer.dependsOn.find((ref) => refName(ref) === told?.id || ref.name === told?.id);
  const signals: Signal[] = [];
  let accountedFor = false;
  for (const ref of layer.dependsOn) {
    const dependency = findFlux(cluster, ref);
    const isAwaited = ref === awaited;
    const missing = isAwaited ? told?.missing : isSurelyAbsent(cluster, ref);
    if (!dependency && missing) {
      signals.push(...missingDependency(scene, layer, ref));
      accountedFor = true;
    } else if (
      dependency
        ? isUnmet(cluster, layer, dependency) && (isAwaited || !hasReadyExpression(layer, ref))
        : isAwaited
    ) {
      signals.push({
        victim: layer.ref,
        by: ref,
        text: isAwaited ? message : `It also depends on ${refName(ref)}.`,
      });
      // Any other unmet dependency has a fault of its own, or is rolling out.
      accountedFor ||=
        dependency !== undefined &&
        (dependency.state !== "ready" || isBehindSource(cluster, dependency) === true);
    }
  }
  return accountedFor ? signals : [...signals, unexplainedWait(scene, layer, awaited)];
}

export const dependencies = eachUnsettled((scene, layer) =>
  /^(?:Kustomization|HelmRelease)$/.test(layer.ref.kind) &&
  layer.state === "waiting" &&
  layer.ready?.reason === "DependencyNotReady"
    ? signalsOf(scene, layer)
    : NOTHING,
);
