import { z } from "zod";
import { memo } from "@/lib/cluster/memo";
import type { Scope } from "@/lib/cluster/scope";
import { formatTime } from "@/lib/cluster/time";
import { FLUX_KINDS } from "@/lib/flux/kinds";
import { layersTally } from "@/lib/views/layers";
import { operatorsTally } from "@/lib/views/operators";
import type { Tally } from "@/lib/views/tally";
import { tenantsTally } from "@/lib/views/tenants";
import { triageTally } from "@/lib/views/triage";
import { defineView, type SourceInfo } from "@/lib/views/view";

export interface Summary {
  source: SourceInfo;
  /** A snapshot's clock, which stands still. */
  frozenAt?: string;
  tallies: Record<"triage" | "layers" | "tenants" | "operators", Tally | undefined>;
  /** By Flux kind, where the viewer may patch it. */
  patchable: Record<string, "all" | string[]>;
}

const patchableIn = memo((scope: Scope): Summary["patchable"] =>
  Object.fromEntries(
    FLUX_KINDS.map((kind) => {
      const grant = scope.patch(kind);
      return [kind.kind, grant === "all" ? grant : [...grant].sort()];
    }),
  ),
);

/** What the frame around every screen shows. */
export const summaryView = defineView(z.object({}), (context): Summary => ({
  source: context.source,
  frozenAt: context.source.mode === "snapshot" ? formatTime(context.now) : undefined,
  tallies: {
    triage: triageTally(context),
    layers: layersTally(context),
    tenants: tenantsTally(context),
    operators: operatorsTally(context),
  },
  patchable: patchableIn(context.cluster.scope),
}));
