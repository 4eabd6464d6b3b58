import { z } from "zod";
import type { Tally } from "@/lib/api/alarm-tally";
import { layersTally, operatorsTally, triageTally } from "@/lib/api/tally";
import { tenantsTally } from "@/lib/api/tenants";
import { defineView, type SourceInfo } from "@/lib/api/view";
import { formatTime } from "@/lib/base/time";
import { FLUX_KINDS } from "@/lib/flux/kinds";
import { derived } from "@/lib/store/derived";
import type { Scope } from "@/lib/store/scope";
import { whyViewIsPartial } from "./watched";

export interface Summary {
  source: SourceInfo;
  /** A snapshot's clock, which stands still. */
  frozenAt?: string;
  /** Set when Sluice watches only some namespaces. */
  partial?: string;
  tallies: Record<"triage" | "layers" | "tenants" | "operators", Tally | undefined>;
  /** Changes when the viewer's rights do. */
  rights: string;
  /** By Flux kind, where the viewer may patch it. */
  patchable: Record<string, "all" | string[]>;
}

const patchableIn = derived((scope: Scope): Summary["patchable"] =>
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
  partial: whyViewIsPartial(context.cluster),
  tallies: {
    triage: triageTally(context),
    layers: layersTally(context),
    tenants: tenantsTally(context),
    operators: operatorsTally(context),
  },
  patchable: context.source.isFrozen ? {} : patchableIn(context.cluster.scope),
  rights: context.cluster.scope.key,
}));
