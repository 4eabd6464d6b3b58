import type { FluxState } from "@/lib/flux/state";
import type { Presence } from "@/lib/store/cluster";
import type { Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import { isAlarm, type Severity } from "@/lib/triage/finding";
import type { Scene } from "@/lib/triage/scene";
import { type Concern, findingsAbout } from "@/lib/triage/triage";
import { statusOf } from "./status";

/** A finding, as an object that it names links to it. */
export interface Mention {
  id: string;
  title: string;
  severity: Severity;
  role: Concern["role"];
}

/** An object as a list shows it. */
export interface Standing {
  id: string;
  ref: Ref;
  presence: Presence;
  state?: FluxState;
  /** The most urgent finding that names it, since an object can be green and still blocked. */
  finding?: Mention;
}

export function mentionOf({ finding: { id, title, severity }, role }: Concern): Mention {
  return { id, title, severity, role };
}

export function troubleOf(scene: Scene, ref: Ref): Mention | undefined {
  const concern = findingsAbout(scene, ref).find(({ finding }) => isAlarm(finding));
  return concern && mentionOf(concern);
}

export function standingOf(scene: Scene, ref: Ref): Standing {
  const object = scene.cluster.find(ref);
  return {
    id: refId(ref),
    ref,
    presence: scene.cluster.presenceOf(ref),
    state: object && statusOf(object).state,
    finding: troubleOf(scene, ref),
  };
}
