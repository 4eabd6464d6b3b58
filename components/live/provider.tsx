"use client";

import { QueryClientProvider } from "@tanstack/react-query";
import { usePathname, useSearchParams } from "next/navigation";
import { createContext, type ReactNode, use, useEffect, useMemo, useState } from "react";
import { type Backend, fleetBackend, serverBackend } from "./backend";
import { type DroppedSnapshot, openDropped } from "./dropped";
import { clusterShownAt, type Place } from "./place";
import { useSettleAddress } from "./settle-address";

export interface Live extends Place {
  backend: Backend;
  /** The names of the clusters. Empty where there is only one, and while a dropped snapshot is shown. */
  fleet: readonly string[];
  /** The page is about all clusters, so there is no summary and no stream. */
  isFleetWide: boolean;
  /** Where a screen of one cluster leads from here: the cluster on screen, else the last that was, else the first. */
  nearest?: string;
  /** At the same moment. With no name, that of the routes that ask every cluster. */
  backendOf: (cluster?: string) => Backend;
  isDropped: boolean;
  droppedId?: number;
  /** Shows these files on every screen, in place of the server's cluster. */
  openFiles: (files: File[]) => Promise<void>;
  closeFiles: () => void;
}

const LiveContext = createContext<Live | undefined>(undefined);

export function useLive(): Live {
  const live = use(LiveContext);
  if (!live) throw new Error("useLive needs a LiveProvider above it.");
  return live;
}

function backendsAt(at: string | undefined): { lone: Backend; backendOf: Live["backendOf"] } {
  const made = new Map<string | undefined, Backend>();
  const backendOf: Live["backendOf"] = (cluster) => {
    const backend =
      made.get(cluster) ?? (cluster === undefined ? fleetBackend(at) : serverBackend({ cluster, at }));
    made.set(cluster, backend);
    return backend;
  };
  return { lone: serverBackend({ at }), backendOf };
}

const NO_FLEET: readonly string[] = [];

/** Reads the cluster and the moment from the address. Queries need a `Connected` below it. */
export function LiveProvider({
  names,
  children,
}: {
  names: readonly string[];
  children: ReactNode;
}): ReactNode {
  const [dropped, setDropped] = useState<DroppedSnapshot>();
  const query = useSearchParams();
  const path = usePathname();
  const at = (!dropped && query.get("at")) || undefined;
  const cluster = dropped ? undefined : clusterShownAt(path, query, names);
  const backends = useMemo(() => backendsAt(at), [at]);
  const [last, setLast] = useState(names[0]);
  if (cluster && cluster !== last && names.includes(cluster)) setLast(cluster);

  useEffect(() => () => dropped?.close(), [dropped]);

  // An address that is copied from here must not depend on which cluster is first.
  useSettleAddress(cluster && !query.get("cluster") ? { cluster } : undefined);

  const live = useMemo(() => {
    const fleet = names.length > 1 && !dropped ? names : NO_FLEET;
    const isFleetWide = fleet.length > 0 && cluster === undefined;
    return {
      backend: dropped ?? (cluster || isFleetWide ? backends.backendOf(cluster) : backends.lone),
      at,
      cluster,
      fleet,
      isFleetWide,
      nearest: isFleetWide ? last : cluster,
      backendOf: backends.backendOf,
      isDropped: dropped !== undefined,
      droppedId: dropped?.id,
      openFiles: async (files: File[]) => setDropped(await openDropped(files)),
      closeFiles: () => setDropped(undefined),
    };
  }, [at, cluster, last, names, dropped, backends]);

  return <LiveContext value={live}>{children}</LiveContext>;
}

/** Answers the queries below it: from the place in the address, or from `to` whatever the address becomes. */
export function Connected({ to, children }: { to?: Live; children: ReactNode }): ReactNode {
  const above = useLive();
  const live = to ?? above;
  const { stream, queries } = live.backend;
  useEffect(() => {
    const refresh = (): void => stream?.refresh();
    document.addEventListener("visibilitychange", refresh);
    return () => document.removeEventListener("visibilitychange", refresh);
  }, [stream]);

  // A mounted query stays with the client that it began on, so a new backend remounts what is below.
  return (
    <LiveContext value={live}>
      <QueryClientProvider key={JSON.stringify([live.droppedId, live.cluster, live.at])} client={queries}>
        {children}
      </QueryClientProvider>
    </LiveContext>
  );
}

/** Within a page about the fleet, a part whose views, links and actions are those of one cluster. */
export function InCluster({ name, children }: { name: string; children: ReactNode }): ReactNode {
  const above = useLive();
  const live = useMemo(
    () => ({ ...above, cluster: name, nearest: name, isFleetWide: false, backend: above.backendOf(name) }),
    [above, name],
  );
  return <Connected to={live}>{children}</Connected>;
}
