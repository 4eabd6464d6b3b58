// How a cluster or a scene lets `derived` note what is read from it.
import type { Reading, Stamp } from "./outcome";

/**
 * Puts a question to the real cluster or scene, and notes the answer. Questions with one `id` are noted once. One with
 * a `cell` is not put again until the journal shows a write there.
 */
export type Ask<Source> = <Value>(
  question: (source: Source) => Value,
  id?: object,
  cell?: Reading<Source>["cell"],
) => Value;

/** How `derived` gets at a source that notes what is read from it. */
export const TRACKING = Symbol("tracking");

export interface Tracking<Source> {
  /** Shared by all versions of one viewer's cluster. */
  workspace: object;
  /** Set on a stand-in. */
  ask?: Ask<Source>;
  standIn: (ask: Ask<Source>) => Source;
  /** Brings the journal to this version. */
  stampOf: (real: Source) => Stamp;
}

interface Trackable<Source> {
  [TRACKING]: Tracking<Source>;
}

export const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;
export const isTrackable = <Source>(value: unknown): value is Trackable<Source> =>
  isObject(value) && TRACKING in value;

const fieldQuestions = new Map<string | symbol, (scene: object) => unknown>();

function fieldOf(name: string | symbol): (scene: object) => unknown {
  const question = fieldQuestions.get(name) ?? ((scene: object): unknown => Reflect.get(scene, name));
  fieldQuestions.set(name, question);
  return question;
}
export const clusterOf = fieldOf("cluster");

const ofCluster =
  <Value>(question: (cluster: unknown) => Value) =>
  (scene: object): Value =>
    question(clusterOf(scene));

/** A scene is a cluster with a clock and other fields, each of which counts as read only once it is. */
function sceneTracking({ workspace, standIn, stampOf: ofItsCluster }: Tracking<unknown>): Tracking<object> {
  let stamp: Stamp | undefined;
  const tracking: Tracking<object> = {
    workspace,
    stampOf(real) {
      const { journal } = ofItsCluster(clusterOf(real));
      return (stamp ??= { journal });
    },
    standIn(ask) {
      const cluster = standIn((question, id, cell) => ask(ofCluster(question), id, cell));
      const own: Tracking<object> = { workspace, ask, standIn: () => scene, stampOf: tracking.stampOf };
      // The target is empty, since the real scene would keep its whole cluster alive.
      const scene: object = new Proxy(
        {},
        {
          has: (_, name) => name === TRACKING,
          get: (_, name) =>
            name === TRACKING ? own : name === "cluster" ? cluster : ask(fieldOf(name), fieldOf(name)),
        },
      );
      return scene;
    },
  };
  return tracking;
}

const scenes = new WeakMap<object, Trackable<object>>();

export function trackingOf<Source extends object>(source: Source): Tracking<Source> | undefined {
  if (isTrackable<Source>(source)) return source[TRACKING];
  if (!("now" in source && "cluster" in source && isTrackable<unknown>(source.cluster))) return undefined;
  if (!scenes.has(source)) scenes.set(source, { [TRACKING]: sceneTracking(source.cluster[TRACKING]) });
  const known: unknown = scenes.get(source);
  return isTrackable<Source>(known) ? known[TRACKING] : undefined;
}

/** What results that outlast one version are kept under. */
export const workspaceOf = (source: object): object => trackingOf(source)?.workspace ?? source;
