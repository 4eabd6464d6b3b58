"use client";

import { Layers, Lock, SearchX } from "lucide-react";
import { memo, type ReactNode, useCallback, useDeferredValue, useMemo } from "react";
import { useView } from "@/components/live/hooks";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { CoverageList } from "@/components/ui/coverage";
import { later } from "@/components/ui/lazy";
import { Page } from "@/components/ui/page";
import { Contained, Empty, Loaded, Skeleton } from "@/components/ui/states";
import type { GraphReply } from "@/lib/api/layers/estate";
import { whyGraphIsPartial } from "@/lib/api/layers/partial";
import { count, figure } from "@/lib/base/words";
import { isLayerId } from "@/lib/flux/graph/node";
import { matching, nodesById } from "@/lib/flux/graph/picture/select";
import type { Coverage } from "@/lib/store/coverage";
import { useAddress } from "./address";
import { EstateContext, useEstate } from "./estate";
import { Graph } from "./graph/graph";
import { ManifestDrop } from "./manifest-drop";
import { NO_FILTERS, Toolbar } from "./toolbar";
import { usePreviewedNodes } from "./use-preview";

const SidePanel = later(async () => (await import("./panels/side-panel")).SidePanel);
const LayersTable = later(async () => (await import("./table")).LayersTable);

const LAYER_KINDS = ["Kustomization", "HelmRelease"];

function NoLayers({ coverage }: { coverage: Coverage }): ReactNode {
  const layers = coverage.filter(({ kind }) => LAYER_KINDS.includes(kind));
  const isSyncing = layers.some(({ state }) => state === "syncing");
  return (
    <Empty
      icon={Layers}
      title={isSyncing ? "Reading the cluster" : "No Kustomization or HelmRelease to draw"}
    >
      <div className="mt-2">
        <CoverageList coverage={layers} />
      </div>
    </Empty>
  );
}

function Lead({ matches }: { matches: ReadonlySet<string> | undefined }): ReactNode {
  const { nodes } = useEstate();
  const whole = useMemo(() => {
    const layers = nodes.filter(({ id }) => isLayerId(id));
    const waves = new Set(layers.flatMap(({ wave }) => wave ?? []));
    return `${count(layers.length, "layer")} in ${count(waves.size, "wave")}, ${count(nodes.length - layers.length, "source")}`;
  }, [nodes]);
  return (
    <p role="status">
      {matches ? `${figure(matches.size)} of ${count(nodes.length, "object")} match` : whole}
    </p>
  );
}

function NoMatches(): ReactNode {
  const { address, go } = useEstate();
  const isOnlyBroken = !address.q && !address.namespace && !address.state;
  return (
    <Empty
      icon={SearchX}
      title={isOnlyBroken ? "Nothing here is known to be broken" : "Nothing matches these filters"}
      action={<Button onClick={() => go(NO_FILTERS)}>Show everything</Button>}
    />
  );
}

const Workspace = memo(function Workspace({
  nodes: present,
  statuses: list,
  coverage,
}: GraphReply & { coverage: Coverage }): ReactNode {
  const [address, go] = useAddress();
  const { q, namespace, state, broken, focus, drop, panel, view } = address;
  const nodes = usePreviewedNodes(present, panel === "preview");
  const statuses = useMemo(() => new Map(list.map((status) => [status.id, status])), [list]);
  const matches = useMemo(
    () => matching(nodes, statuses, { text: q, namespace, state, broken }),
    [nodes, statuses, q, namespace, state, broken],
  );
  const select = useCallback(
    (id: string) => {
      // A new node has no details, and the preview is what there is to say of it.
      if (!nodesById(present).has(id) && panel === "preview") return;
      const onPrune = panel === "prune" || panel === "inventory";
      go({
        focus: id,
        drop: null,
        panel: !isLayerId(id) ? null : onPrune ? "inventory" : panel === "impact" ? panel : null,
      });
    },
    [go, panel, present],
  );
  const estate = useMemo(
    () => ({ nodes, statuses, address, go, select }),
    [nodes, statuses, address, go, select],
  );
  const partial = whyGraphIsPartial(coverage);

  return (
    <EstateContext value={estate}>
      <Page fill title="Layers" lead={<Lead matches={matches} />} actions={<Toolbar />}>
        {partial && (
          <Callout tone="unknown" icon={Lock}>
            {partial}
          </Callout>
        )}
        <ManifestDrop className="flex min-h-0 flex-1 gap-3 max-lg:flex-col">
          <div className="flex min-h-40 min-w-0 flex-1 flex-col overflow-hidden rounded-lg border bg-surface">
            <Contained>
              {matches?.size === 0 ? (
                <NoMatches />
              ) : view === "table" ? (
                <LayersTable matches={matches} />
              ) : (
                <Graph matches={matches} />
              )}
            </Contained>
          </div>
          {(focus ?? drop ?? panel) && <SidePanel />}
        </ManifestDrop>
      </Page>
    </EstateContext>
  );
});

const bare = (content: ReactNode): ReactNode => (
  <Page fill title="Layers">
    {content}
  </Page>
);

const SKELETON = bare(<Skeleton rows={1} className="h-[calc(100dvh-9rem)]" />);

export function LayersScreen(): ReactNode {
  const query = useView("layers/graph", {});
  // Thousands of objects are sorted and placed in many short tasks, and not in one long one.
  const reply = useDeferredValue(query.data);
  return (
    <Loaded query={query} skeleton={SKELETON}>
      {() => {
        if (!reply) return SKELETON;
        return reply.nodes.length > 0 ? (
          <Workspace {...reply} />
        ) : (
          bare(<NoLayers coverage={reply.coverage} />)
        );
      }}
    </Loaded>
  );
}
