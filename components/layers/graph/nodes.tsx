import { clsx } from "clsx";
import { createContext, memo, type ReactNode, useContext } from "react";
import { type Node, type NodeProps, Position } from "reactflow";
import { BEHIND_CYCLE_BAND, CYCLE_BAND, type Item, SOURCES_BAND } from "@/lib/flux/graph/picture/items";
import type { Band, PlacedCard } from "@/lib/flux/graph/picture/place";
import { headLabelOf, rowLabelOf, SIZE } from "@/lib/flux/graph/picture/size";
import { ItemView } from "./items";
import { PaintContext } from "./paint";

export type CardNode = Node<{ card: PlacedCard }, "card">;
export type FrameNode = Node<{ parent: string }, "frame">;
export type BandNode = Node<{ band: Band }, "band">;
export type PictureNode = CardNode | FrameNode | BandNode;

export interface Controls {
  focus: string | null;
  open: readonly string[];
  onPress: (item: Item) => void;
}

export const ControlsContext = createContext<Controls>({ focus: null, open: [], onPress: () => undefined });

/**
 * React Flow draws no edge without these, and finds them by class. Its own `Handle` is made for dragging, and costs
 * as much as a card. Where each line really ends is decided by the layout.
 */
const HANDLES = (
  <>
    <span hidden className="target" data-handlepos={Position.Left} />
    <span hidden className="source" data-handlepos={Position.Right} />
  </>
);

function CardView({ data: { card } }: NodeProps<CardNode>): ReactNode {
  const paints = useContext(PaintContext);
  const { focus, open, onPress } = useContext(ControlsContext);
  const { head, rows, band } = card;
  const lit = [head, ...rows].flatMap(({ id }) => paints.get(id) ?? []).filter(({ dimmed }) => !dimmed);
  const has = (wanted: string): boolean => lit.some(({ tone }) => tone === wanted);
  const view = (item: Item, under?: number): ReactNode => {
    const paint = paints.get(item.id);
    return (
      paint && (
        <ItemView
          key={item.id}
          {...paint}
          item={item}
          label={under === undefined ? headLabelOf(card) : rowLabelOf(item, head)}
          under={under}
          height={under === undefined ? SIZE.head : card.rowHeight}
          isSelected={focus === item.id}
          isOpen={open.includes(item.id)}
          onPress={onPress}
        />
      )
    );
  };
  return (
    <div
      className={clsx(
        "pointer-events-auto flex size-full flex-col rounded-md ring-1",
        lit.length > 0 ? "bg-surface shadow-xs" : "bg-surface/40",
        has("critical")
          ? "ring-critical"
          : has("warning")
            ? "ring-warning/60"
            : lit.length > 0
              ? "ring-line-strong"
              : "ring-line",
        head.fold && "shadow-[3px_3px_0_var(--color-surface),3px_3px_0_1px_var(--color-line-strong)]!",
      )}
    >
      {HANDLES}
      {view(head)}
      {rows.map((row) => view(row, band))}
    </div>
  );
}

function FrameView({ data: { parent } }: NodeProps<FrameNode>): ReactNode {
  return (
    <div className="size-full rounded-lg border bg-line/35">
      {HANDLES}
      <p title={parent} className="truncate px-2.5 text-xs leading-6 text-muted">
        applied by <span className="font-semibold">{parent}</span>
      </p>
    </div>
  );
}

const BAND_NAMES = new Map([
  [SOURCES_BAND, "Sources"],
  [CYCLE_BAND, "In a cycle"],
  [BEHIND_CYCLE_BAND, "Behind a cycle"],
]);

function BandView({ data: { band } }: NodeProps<BandNode>): ReactNode {
  return (
    <p
      className={clsx(
        "eyebrow border-b border-line-strong pb-1 text-xs",
        band.band === CYCLE_BAND && "text-critical",
      )}
    >
      {BAND_NAMES.get(band.band) ??
        (band.through > band.band ? `Waves ${band.band}–${band.through}` : `Wave ${band.band}`)}
    </p>
  );
}

// React Flow measures every node once it is drawn, and would then draw each again.
export const NODE_TYPES = { card: memo(CardView), frame: memo(FrameView), band: memo(BandView) };
