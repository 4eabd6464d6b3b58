import type { GraphNode } from "@/lib/flux/graph/node";

/** Something that stands for nodes which are not drawn one by one. */
export interface Fold {
  id: string;
  label: string;
  /** What its members are, when the label does not say. */
  caption?: string;
  members: string[];
  /** It is too large to open. This filter finds its members in the table. */
  listedBy?: string;
}

/** One line of a card. */
export type Item =
  { id: string; node: GraphNode; fold?: undefined } | { id: string; fold: Fold; node?: undefined };

export const nodeItem = (node: GraphNode): Item => ({ id: node.id, node });
export const foldItem = (fold: Fold): Item => ({ id: fold.id, fold });

/** A layer with its releases, or a source with its twins. */
export interface Card {
  head: Item;
  rows: Item[];
  /** The layer that applies it, if that is drawn. */
  parent?: string;
  band: number;
  /** Another card has its name, and no frame tells them apart. */
  hasNamesake?: boolean;
  /** What its frame calls the parent. */
  parentLabel?: string;
}

// Bands run from left to right. The waves lie between the sources and these two.
export const SOURCES_BAND = -1;
export const CYCLE_BAND = Number.MAX_SAFE_INTEGER - 1;
export const BEHIND_CYCLE_BAND = Number.MAX_SAFE_INTEGER;

export function bandOf({ wave, marks }: GraphNode): number {
  return wave ?? (marks.includes("cycle") ? CYCLE_BAND : BEHIND_CYCLE_BAND);
}

/** What the viewer has asked to see. With the nodes, this is all that a picture depends on. */
export interface Choices {
  /** The nodes that pass the filters. Absent: all of them. */
  only?: ReadonlySet<string>;
  /** Nodes to draw even where their siblings are folded. */
  revealed: ReadonlySet<string>;
  /** Folds that were opened. */
  opened: ReadonlySet<string>;
}
