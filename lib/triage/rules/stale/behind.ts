import { isWithin, latest } from "@/lib/base/time";
import type { FluxObject } from "@/lib/flux/model";
import { layersBehindSource, upstreamOf } from "@/lib/flux/progress";
import { shortRevision } from "@/lib/flux/revision";
import { laggingSources } from "@/lib/flux/twins";
import { isRecent } from "@/lib/store/clock";
import { named, refId } from "@/lib/store/ref";
import { controllerLogs, fixFor, retry } from "@/lib/triage/fixes";
import { PATIENCE, tolerableLag } from "@/lib/triage/patience";
import { inspectEach } from "@/lib/triage/rule";
import type { Scene } from "@/lib/triage/scene";
import { fallback, type Fault, onlyIfBlocking, passingIf, type Signal, symptom } from "@/lib/triage/signals";
import { derivedEach } from "@/lib/store/each";

export function sourcesBehind({ cluster, now }: Scene): Signal[] {
  const green = laggingSources(cluster).filter(([source]) => source.state === "ready");
  return green.map(([source, { witness, since }]) => {
    const [holds, newest] = [source, witness].map(({ revision = "" }) => shortRevision(revision));
    const slow = (source.interval ?? 0) > now - since;
    // After every merge, twins that poll often differ for a moment.
    const routine = isWithin(PATIENCE, since, now) && (source.interval ?? 0) <= PATIENCE;
    return passingIf(
      isWithin(tolerableLag(source), since, now),
      onlyIfBlocking(
        symptom("source-behind", {
          subject: source.ref,
          summary: `${named(source.ref)} is green but behind: it holds ${holds}, while ${named(witness.ref)} has the newer ${newest} from the same URL and ref.`,
          evidence: [
            { ref: witness.ref, text: `It holds ${witness.revision}.` },
            { ref: source.ref, text: `It holds ${source.revision}.` },
          ],
          fix: [
            ...fixFor(
              { action: "reconcile", ref: source.ref },
              `Reconcile ${named(source.ref)} first. Its readers alone would apply the old revision again.`,
            ),
            ...(slow
              ? [
                  {
                    text: "It has not been due to poll. Shorten spec.interval, or add it to a Receiver.",
                    aside: true,
                  },
                ]
              : []),
          ],
          since,
        }),
        routine,
      ),
    );
  });
}

function layerBehind(scene: Scene, layer: FluxObject): Signal[] {
  const { cluster } = scene;
  const source = upstreamOf(cluster, layer);
  if (!source?.revision) return [];
  const since = source.fetchedAt;
  const young = since === undefined || isRecent(scene, PATIENCE, latest([since, layer.ready?.changedAt]));
  const fault: Fault = onlyIfBlocking(
    fallback("layer-behind", {
      subject: layer.ref,
      summary: `${named(layer.ref)} is green at ${shortRevision(layer.revision ?? "an older revision")}, but has not applied ${shortRevision(source.revision)}, which its source holds.`,
      evidence: [
        { ref: layer.ref, text: layer.ready?.message ?? "" },
        { ref: source.ref, text: `It holds ${source.revision}.` },
      ],
      fix: [...retry(layer), controllerLogs(cluster, layer)],
      since,
      shared: young ? undefined : { key: refId(source.ref) },
    }),
    young,
  );
  return [passingIf(young, fault)];
}

/** A new revision wakes its readers at once, so one that stays behind is not being reconciled. */
export const layersBehind = derivedEach(
  ({ cluster }: Scene) => layersBehindSource(cluster),
  (scene, layer) => inspectEach([layer], () => layerBehind(scene, layer)),
);
