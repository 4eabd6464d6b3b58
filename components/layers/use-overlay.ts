import {
  Ban,
  Check,
  CircleHelp,
  FastForward,
  HeartCrack,
  Hourglass,
  Scissors,
  ShieldCheck,
  ShieldOff,
} from "lucide-react";
import { useMemo } from "react";
import { useView } from "@/components/live/hooks";
import type { CommitReply } from "@/lib/api/layers/commit";
import type { ImpactReply } from "@/lib/api/layers/prune";
import type { Progress } from "@/lib/flux/graph/commit";
import { type GraphNode, isLayerId } from "@/lib/flux/graph/node";
import { nodesById, relatedTo } from "@/lib/flux/graph/picture/select";
import { refId } from "@/lib/store/ref";
import { useEstate } from "./estate";
import { FATE_LOOKS, type Look, pruneWords, saying } from "./looks";
import { previewLooks } from "./preview-looks";
import { useCommit, useImpact } from "./queries";
import { usePreview } from "./use-preview";

/** What the open panel has to say on the graph. */
export interface Overlay {
  /** All else is dimmed. */
  lit?: ReadonlySet<string>;
  /** What `lit` is about. A change of status can change `lit` but not this, so the camera follows this alone. */
  topic?: string;
  /** These replace the nodes' status. */
  looks?: ReadonlyMap<string, Look>;
  undeclared?: readonly { provider: string; user: string }[];
}

export const PROGRESS_LOOKS: Record<Progress, Look> = {
  behind: { icon: Hourglass, tone: "warning", word: "Behind", note: "Behind" },
  unhealthy: { icon: HeartCrack, tone: "critical", word: "Applied, not Ready", note: "Applied, not Ready" },
  unknown: { icon: CircleHelp, tone: "unknown", word: "Unknown", note: "Unknown" },
  here: { icon: Check, tone: "ok", word: "Has it", note: "Has it" },
  later: { icon: FastForward, tone: "neutral", word: "Past it", note: "Past it" },
};

const only = (looks: Map<string, Look>): Overlay => ({ looks, lit: new Set(looks.keys()) });

const PRUNES = { icon: Scissors, tone: "info" } as const;
const KEEPS = { icon: Ban, tone: "neutral" } as const;
const GUARDED = saying("Guarded", { icon: ShieldCheck, tone: "ok" });
const UNGUARDED: Look = { icon: ShieldOff, tone: "neutral", word: "No guard" };

function pruneOverlay(nodes: readonly GraphNode[]): Overlay {
  const looks = new Map<string, Look>();
  for (const node of nodes) {
    const words = pruneWords(node);
    const isPrunable = isLayerId(node.id) && nodesById(nodes).get(node.parent ?? "")?.prune;
    if (words) looks.set(node.id, saying(words, node.prune ? PRUNES : KEEPS));
    else if (isPrunable) looks.set(node.id, node.marks.includes("guarded") ? GUARDED : UNGUARDED);
  }
  return { looks };
}

function impactOverlay({ target, removal, deleted, unknown, stranded }: ImpactReply): Overlay {
  const all = (entries: ImpactReply["deleted"], look: Look): [string, Look][] =>
    entries.map(({ ref }) => [refId(ref), look]);
  return only(
    new Map([
      ...all(stranded, FATE_LOOKS.stranded),
      ...all(unknown, FATE_LOOKS.unknown),
      ...all(removal === "delete" ? [{ ref: target, reason: "" }, ...deleted] : deleted, FATE_LOOKS.deleted),
    ]),
  );
}

function commitOverlay({ sources, layers }: CommitReply): Overlay {
  return only(
    new Map([...sources.items, ...layers.items].map(({ id, progress }) => [id, PROGRESS_LOOKS[progress]])),
  );
}

export function useOverlay(): Overlay {
  const { nodes, statuses, address } = useEstate();
  const { panel, focus, revision } = address;
  const order = useView("layers/order", {}, { enabled: panel === "order" }).data;
  const impact = useImpact().data;
  const commit = useCommit().data;
  const { data: preview, dataUpdatedAt } = usePreview(panel === "preview");
  const overlay = useMemo((): Overlay => {
    if (panel === "prune" || panel === "inventory") return pruneOverlay(nodes);
    if (panel === "commit") return revision && commit?.matched.length ? commitOverlay(commit) : {};
    if (panel === "impact" && impact) return impactOverlay(impact);
    if (panel === "preview") return preview ? only(previewLooks(preview)) : {};
    if (panel === "order") {
      const undeclared = order?.undeclared.items ?? [];
      const ends = undeclared.flatMap(({ provider, user }) => [provider, user]);
      return order ? { lit: new Set([...order.longestChain, ...ends]), undeclared } : {};
    }
    if (!focus || !nodesById(nodes).has(focus)) return {};
    return { lit: relatedTo(nodes, statuses, focus) };
  }, [nodes, statuses, panel, focus, revision, order, impact, commit, preview]);
  const about =
    panel === "commit"
      ? commit?.matched.join()
      : panel === "impact" && impact
        ? refId(impact.target)
        : panel === "preview"
          ? dataUpdatedAt
          : focus;
  return useMemo(() => ({ ...overlay, topic: overlay.lit && `${panel} ${about}` }), [overlay, panel, about]);
}
