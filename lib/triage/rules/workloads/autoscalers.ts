import { textAt } from "@/lib/base/fields";
import { HOUR } from "@/lib/base/time";
import { count } from "@/lib/base/words";
import { parentOf } from "@/lib/flux/links";
import { type EventNote, eventsAbout } from "@/lib/kube/events";
import { isRecent } from "@/lib/store/clock";
import { derived } from "@/lib/store/derived";
import { index } from "@/lib/store/indexes";
import { KINDS } from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import { named, refOf, shortId } from "@/lib/store/ref";
import { deliverThrough } from "@/lib/triage/fixes";
import type { Rule } from "@/lib/triage/rule";
import type { Scene } from "@/lib/triage/scene";
import { type Fault, notice } from "@/lib/triage/signals";

/** Fewer rounds could be a few commits and a busy hour. */
const ROUNDS = 3;

const autoscalers = index([KINDS.HorizontalPodAutoscaler], (object) => {
  const [kind, name] = ["kind", "name"].map((field) => textAt(object, "spec", "scaleTargetRef", field));
  const apiVersion = textAt(object, "spec", "scaleTargetRef", "apiVersion");
  return kind && name
    ? [{ ref: refOf(object), target: { apiVersion, kind, namespace: object.metadata.namespace, name } }]
    : [];
});

const fightOf = derived((scene: Scene, { ref, target }: { ref: Ref; target: Ref }): Fault[] => {
  const { cluster } = scene;
  const repeated = (about: Ref, test: (event: EventNote) => boolean): EventNote | undefined => {
    const events = eventsAbout(cluster, about).filter(
      (event) => test(event) && isRecent(scene, HOUR, event.lastSeen),
    );
    return events.reduce((sum, event) => sum + event.count, 0) >= ROUNDS ? events[0] : undefined;
  };
  const rescaled = repeated(ref, ({ reason }) => reason === "SuccessfulRescale");
  const workload = rescaled && cluster.find(target);
  const layer = workload && parentOf(workload);
  // Events are merged only while their revision stays the same, so a count above one is not a run of commits.
  const undone =
    layer &&
    repeated(
      layer,
      ({ count, message, reason }) =>
        count > 1 &&
        (reason === "DriftCorrected"
          ? message.includes(shortId(target))
          : message.includes(`${shortId(target)} configured`)),
    );
  if (!rescaled || !undone) return [];
  return [
    notice("replicas-contested", {
      subject: refOf(workload),
      confidence: "likely",
      summary: `${named(layer)} and ${named(ref)} fight over the replicas of ${named(target)}: each reconcile undoes the autoscaler, so Pods keep being killed and started.`,
      evidence: [
        { ref: layer, text: `${undone.message.trim()} (${count(undone.count, "time")})` },
        { ref, text: rescaled.message },
      ],
      fix: [
        {
          text:
            layer.kind === "HelmRelease"
              ? "Turn on autoscaling in the chart's values, or add /spec/replicas to spec.driftDetection.ignore."
              : "Remove spec.replicas from the manifest in Git, so that the autoscaler alone sets it.",
        },
        ...deliverThrough(cluster, layer),
      ],
      since: undone.firstSeen,
    }),
  ];
});

export const contestedReplicas: Rule = (scene) =>
  autoscalers.all(scene.cluster).flatMap((autoscaler) => fightOf(scene, autoscaler));
