import { NOTHING } from "@/lib/base/collections";
import { clip } from "@/lib/base/words";
import { unknownKind } from "@/lib/flux/messages";
import { findFlux, type FluxObject } from "@/lib/flux/model";
import { countsAsReady, hasReadyExpression } from "@/lib/flux/progress";
import { type Prerequisite, prerequisitesOf, setsFedBy } from "@/lib/flux/resource-sets";
import { isSuspended } from "@/lib/flux/settings";
import { isRecent } from "@/lib/store/clock";
import type { Ref } from "@/lib/store/object";
import { named, refId, refName, refOf, sameRef, shortId } from "@/lib/store/ref";
import { eachUnsettled } from "@/lib/triage/each-unsettled";
import { deliverSpec, describe, retry } from "@/lib/triage/fixes";
import { heldByCustom } from "@/lib/triage/links/health-checks";
import { heldByProviders } from "@/lib/triage/links/objects";
import { mayStillArrive } from "@/lib/triage/links/providers";
import { PATIENCE } from "@/lib/triage/patience";
import type { Scene } from "@/lib/triage/scene";
import {
  cause,
  fallback,
  type Fault,
  held,
  missesChanges,
  passingIf,
  onRequest,
  type Signal,
  symptom,
} from "@/lib/triage/signals";
import { summarize } from "@/lib/triage/summarize";

/** Flux Operator names the first unmet entry: by its reference or, when the expression breaks, by that. */
function isAwaited({ ref, readyExpr }: Prerequisite, message: string): boolean {
  return (
    message.includes(`/${shortId(ref)} not `) ||
    (readyExpr !== undefined && message.includes(`CEL expression '${readyExpr}'`))
  );
}

function missing(scene: Scene, set: FluxObject, ref: Ref): Signal[] {
  const { cluster } = scene;
  const { message = "", changedAt } = set.ready ?? {};
  const common = { subject: set.ref, evidence: [{ ref: set.ref, text: message }], since: changedAt };
  if (message.includes("an empty namespace may not be set")) {
    return [
      cause("dependency-missing", {
        ...common,
        summary: `${named(set.ref)} depends on ${named(ref)} without naming a namespace. Flux Operator assumes none, so it never finds it.`,
        fix: [{ text: "Set namespace in that dependsOn entry, in Git." }, ...deliverSpec(cluster, set)],
      }),
    ];
  }
  const why = unknownKind(message)
    ? `, but this cluster does not serve ${ref.kind} as ${ref.apiVersion ?? "that version"}`
    : ", which does not exist";
  const fault = symptom("dependency-missing", {
    ...common,
    summary: `${named(set.ref)} depends on ${named(ref)}${why}. It applies nothing until that changes.`,
    fix: [
      { text: "Create what the dependsOn entry names, or correct or drop the entry in Git." },
      ...deliverSpec(cluster, set),
    ],
    shared: { key: refId(ref), subject: ref },
  });
  const hasArrived = cluster.find(ref) !== undefined;
  return [
    passingIf(hasArrived || mayStillArrive(scene, changedAt), fault),
    ...heldByProviders(scene, set.ref, ref, message),
  ];
}

function unready(scene: Scene, set: FluxObject, awaited: Prerequisite | undefined): Fault {
  const { message = "", changedAt } = set.ready ?? {};
  const broken = /failed to evaluate the CEL expression .{0,2000}?': (.*)/s.exec(message)?.[1];
  const why = !awaited
    ? `a dependency: ${summarize(message)}`
    : awaited.readyExpr === undefined
      ? `${named(awaited.ref)} to be ready`
      : `${named(awaited.ref)}, for which its readyExpr ${broken ? `fails with "${summarize(broken, 60)}"` : "is false"}: ${clip(awaited.readyExpr, 100)}`;
  return passingIf(
    isRecent(scene, PATIENCE, changedAt),
    fallback("dependency-wait", {
      subject: set.ref,
      summary: `${named(set.ref)} waits for ${why}.`,
      evidence: [{ ref: set.ref, text: message }],
      fix: [
        describe(awaited?.ref ?? set.ref, "Compare the dependency's state with what dependsOn asks of it."),
        ...retry(set),
      ],
      since: changedAt,
      shared: awaited && { key: `${refId(awaited.ref)} ${awaited.readyExpr ?? ""}` },
    }),
  );
}

/** A ResourceSet can depend on an object of any kind: that it exists, that it is ready, or that an expression holds. */
export const resourceSetDependencies = eachUnsettled((scene, set) => {
  if (set.ref.kind !== "ResourceSet" || set.state !== "waiting") return NOTHING;
  const message = set.ready?.message ?? "";
  const awaited = prerequisitesOf(set.object).find((one) => isAwaited(one, message));
  const later = set.dependsOn
    .filter((ref) => !hasReadyExpression(set, ref) && !(awaited && sameRef(ref, awaited.ref)))
    .flatMap((ref) => findFlux(scene.cluster, ref) ?? [])
    .filter((dependency) => !countsAsReady(dependency))
    .map(({ ref }) => held(set.ref, ref, `It also depends on ${refName(ref)}.`));
  if (awaited && message.includes(`/${shortId(awaited.ref)} not found`))
    return [...missing(scene, set, awaited.ref), ...later];
  // A layer or source that is not Ready has a fault of its own, or is rolling out.
  const isAccountedFor = (findFlux(scene.cluster, awaited?.ref)?.state ?? "ready") !== "ready";
  return [
    ...(awaited
      ? [held(set.ref, awaited.ref, message), ...heldByCustom(scene, set, [awaited.ref], false, message)]
      : []),
    ...(isAccountedFor ? [] : [unready(scene, set, awaited)]),
    ...later,
  ];
});

const KEEPS_INPUTS = "It goes on with the inputs that this provider last exported, and gets no newer ones.";

/** A ResourceSet never looks at the health of a provider, so it stays green. */
export const staleInputs = onRequest(
  (cluster) => (provider) =>
    setsFedBy(cluster, provider)
      .filter((set) => !isSuspended(set))
      .map((set) => missesChanges(refOf(set), provider, KEEPS_INPUTS)),
);
