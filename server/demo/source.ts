import { NotFound } from "@/lib/base/errors";
import { ingest } from "@/lib/store/ingest";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import { Store } from "@/lib/store/store";
import type { Gateway } from "@/server/kube/api";
import type { Source } from "@/server/sources/source";
import { dayBefore } from "./day";
import { FLEET } from "./fleet/clusters";
import type { DemoCluster } from "./fleet/names";
import { logsOf, metricsOf, runtimeReport } from "./pods";
import { demoWorld, type Script } from "./story";
import type { World } from "./world";

const TICK = 100;

function gatewayTo(world: World): Gateway {
  const existing = (ref: Ref): Promise<KubeObject> => {
    const object = world.find(ref);
    return object ? Promise.resolve(object) : Promise.reject(new NotFound(`There is no ${refId(ref)}.`));
  };
  const isNamespaced = (objects: readonly KubeObject[]): boolean =>
    objects.some(({ metadata }) => metadata.namespace);
  return {
    get: (ref) => Promise.resolve(world.find(ref)),
    servedKinds: () =>
      Promise.resolve(
        world.objects
          .cluster()
          .kinds()
          .map((kind) => ({ ...kind, namespaced: isNamespaced(world.list(kind)) })),
      ),
    listMetadata: (kind, namespace) =>
      Promise.resolve(
        world.list(kind).filter(({ metadata }) => !namespace || metadata.namespace === namespace),
      ),
    patch: (ref, patch) => existing(ref).then(() => world.patch(ref, patch)),
    logs: async ({ pod }) => logsOf(world, await existing(pod)),
    createEvent: (event) => Promise.resolve(void world.create(ingest(event), 0)),
    readFromPod: async (pod, _port, path) =>
      path === "/metrics" ? metricsOf(world, await existing(pod)) : runtimeReport(world),
  };
}

/** A simulated cluster. Everything after its store is the code that serves a real one. */
export function demoSource(world: World = demoWorld(Date.now()), name = "demo", script?: Script): Source {
  const startedAt = world.now;
  const store = new Store();
  const gateway = gatewayTo(world);
  return {
    info: { mode: "demo", name },
    store,
    now: () => world.now,
    start(signal) {
      world.mirrorInto(store);
      const ticking = setInterval(() => world.advanceTo(Date.now()), TICK);
      signal.addEventListener("abort", () => clearInterval(ticking));
    },
    synced: Promise.resolve(),
    problem: () => undefined,
    gateway: () => gateway,
    prologue() {
      const { world: twin, steps } = dayBefore(startedAt, () => world.now, script);
      const source = demoSource(twin, name);
      twin.mirrorInto(source.store);
      return { source, steps };
    },
  };
}

// One start for all, so that each sees a commit at the same moment.
let fleetStart: number | undefined;

/** One cluster of `--demo-fleet`. Its commands name it, as they would a context. */
export function demoFleetSource(name: DemoCluster, now = (fleetStart ??= Date.now())): Source {
  const source = demoSource(demoWorld(now, FLEET[name]), name, FLEET[name]);
  source.info.flags = { context: name };
  return source;
}
