import { nextTryOf } from "@/lib/flux/retry";
import { createdAt } from "@/lib/kube/times";
import { isRecent } from "@/lib/store/clock";
import type { KubeObject } from "@/lib/store/object";
import { named, refOf } from "@/lib/store/ref";
import { retry } from "@/lib/triage/fixes";
import { A_MOMENT, PATIENCE } from "@/lib/triage/patience";
import { fallback, type Fault, passingIf } from "@/lib/triage/signals";
import { about, type Incident } from "./explainer";

/** Whether the controller is about to look again by itself, or is doing so. */
export function retriesSoon({ flux, scene }: Incident): boolean {
  return Math.abs(nextTryOf(flux, scene.now) - scene.now) <= A_MOMENT;
}

/** What the object failed for has since arrived. */
export function asleep(incident: Incident, arrived: KubeObject): Fault {
  const { flux, name, scene } = incident;
  const what =
    arrived.kind === "CustomResourceDefinition" ? `CRD ${arrived.metadata.name}` : named(refOf(arrived));
  const fault = fallback(
    "retry-asleep",
    about(incident, {
      summary: `${name} failed because ${what} was missing. It exists now, but nothing has made the controller retry yet.`,
      evidence: [{ ref: refOf(arrived), text: "It exists now." }],
      fix: retry(flux),
      confidence: "likely",
    }),
  );
  const fresh = isRecent(scene, PATIENCE, createdAt(arrived));
  return passingIf(fresh && retriesSoon(incident), fault);
}
