import { askedCluster, gatherFleetView } from "@/lib/api/answer";
import { type FleetViewName, OPERATIONS } from "@/lib/api/registry";
import type { ViewContext } from "@/lib/api/view";
import { type Patch, sceneWith } from "@/tests/unit/triage/world";

export type Clusters = Record<string, Patch[] | ViewContext | Error>;

/** Parameters and replies go through text, as they do to a member. */
export function gather<Name extends FleetViewName>(name: Name, clusters: Clusters, params: object = {}) {
  const asked = Object.entries(clusters).map(([cluster, given]) =>
    askedCluster(cluster, async (view, asking = {}) => {
      if (given instanceof Error) throw given;
      const scene = Array.isArray(given) ? sceneWith(given) : given;
      const context = { ...scene, source: { ...scene.source, flags: { context: cluster } } };
      const query = Object.entries(asking).flatMap(([key, value]) =>
        value === undefined ? [] : [[key, `${value as string}`]],
      );
      return JSON.parse(JSON.stringify(OPERATIONS[view].answer(context, Object.fromEntries(query))));
    }),
  );
  return gatherFleetView(name, asked, params);
}
