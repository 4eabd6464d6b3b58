import { expect, onTestFinished } from "vitest";
import { DEFAULT_SETTINGS } from "@/lib/operators/settings";
import { ingest } from "@/lib/store/ingest";
import { apiVersionOf, type Kind, type KnownKind } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { compareRefs, refOf } from "@/lib/store/ref";
import { openCluster } from "@/server/sources/live";
import type { ControlPlane } from "./control-plane";

const sorted = (objects: readonly KubeObject[]) =>
  objects.toSorted((a, b) => compareRefs(refOf(a), refOf(b)));

/** A live source in this process, which stops when the test ends. */
export function follow(
  kubeconfig: string,
  settings = DEFAULT_SETTINGS,
  now?: () => number,
  isServing = false,
) {
  const source = openCluster({ kubeconfig, isServing }, settings, now)!;
  const running = new AbortController();
  onTestFinished(() => running.abort());
  source.start(running.signal);
  const statusOf = (kind: Kind) => source.store.cluster().statusOf(kind);
  const held = (kind: Kind) => sorted(source.store.cluster().list(kind));
  return {
    source,
    statusOf,
    held,
    names: (kind: Kind) => held(kind).map(({ metadata }) => metadata.name),
    states: () =>
      new Set(
        source.store
          .cluster()
          .coverage()
          .map(({ state }) => state),
      ),
    reaches: (kind: Kind, state: string) => expect.poll(() => statusOf(kind).state).toBe(state),
    /** Waits until the kind is synced and holds exactly what a fresh list gives. */
    async converges(plane: ControlPlane, kind: KnownKind) {
      const fresh = await plane.list({ apiVersion: apiVersionOf(kind), kind: kind.kind });
      await expect
        .poll(() => [statusOf(kind).state, held(kind)])
        .toEqual(["synced", sorted(fresh.map(ingest))]);
    },
  };
}
