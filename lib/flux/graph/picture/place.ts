import { groupBy } from "@/lib/cluster/collections";
import { memo } from "@/lib/cluster/memo";
import { type Card, SOURCES_BAND } from "./items";
import { heightOf, SIZE, widthOf } from "./size";

/** The window that a picture is shaped to fit. A constant, so that everyone sees the same picture. */
const WINDOW = { width: 1360, height: 690 };

interface Spacing {
  columnHeight: number;
  cardGap: number;
  frameGap: number;
  /** Drops unframed cards by a frame's label, so that lines along the top are straight. */
  isLevel: boolean;
}

const airy = (columnHeight: number): Spacing => ({ columnHeight, cardGap: 16, frameGap: 28, isLevel: true });
const tight = (columnHeight: number): Spacing => ({ columnHeight, cardGap: 6, frameGap: 16, isLevel: false });

/** In order of preference: room to breathe, then one column a wave. */
const SPACINGS = [
  airy(900),
  ...[4500, 3000, 2000, 1500, 1200, 1040, 920, 840, 780, 720, 660, 600, 520, 440].map(tight),
];

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export type PlacedCard = Card & Box;

/** The cards that one layer applies in one wave. */
export interface Frame extends Box {
  id: string;
  parent: string;
  band: number;
}

export interface Band {
  band: number;
  /** The last wave that starts in this band, counting the rows of its cards. */
  through: number;
  x: number;
  width: number;
}

export interface Placement {
  cards: PlacedCard[];
  frames: Frame[];
  bands: Band[];
  width: number;
  height: number;
}

export const frameId = (parent: string | undefined, band: number): string => `${parent}@${band}`;

const widestOf = memo((cards: Card[]) => cards.reduce((most, card) => Math.max(most, widthOf(card)), 0));

function stackHeight(cards: Card[], gap: number): number {
  return cards.reduce((sum, card) => sum + heightOf(card) + gap, 0);
}

/** Splits cards, in order, into columns of nearly equal height. */
function inColumns(cards: Card[], wanted: number, gap: number): Card[][] {
  const share = stackHeight(cards, gap) / wanted;
  let passed = 0;
  const columns = groupBy(cards, (card) => {
    const height = heightOf(card) + gap;
    passed += height;
    return Math.floor((passed - height / 2) / share);
  });
  return [...columns.values()];
}

/** Where a block that is `span` columns wide can start highest. */
function highestSpot(floors: number[], span: number): { column: number; y: number } {
  let best = { column: 0, y: Infinity };
  for (let column = 0; column + span <= floors.length; column++) {
    const y = Math.max(...floors.slice(column, column + span));
    if (y < best.y) best = { column, y };
  }
  return best;
}

function placeBand(into: Placement, band: number, blocks: Card[][], width: number, spacing: Spacing): void {
  const { columnHeight, cardGap, frameGap, isLevel } = spacing;
  const labelOver = (block: Card[]): number => (block[0]?.parent || isLevel ? SIZE.frameLabel : 0);
  const total = blocks.reduce((sum, block) => sum + labelOver(block) + stackHeight(block, cardGap), 0);
  // Sources stay in one column, so that none has to be read through another.
  const floors = new Array<number>(band === SOURCES_BAND ? 1 : Math.ceil(total / columnHeight)).fill(SIZE.bandLabel);
  const x = into.bands.length > 0 ? into.width + SIZE.bandGap : 0;
  const pitch = width + SIZE.columnGap;
  let used = 1;
  for (const block of blocks) {
    const columns = inColumns(block, Math.ceil((floors.length * stackHeight(block, cardGap)) / total), cardGap);
    const { column, y } = highestSpot(floors, columns.length);
    let bottom = y;
    columns.forEach((cards, offset) => {
      let top = y + labelOver(block);
      for (const card of cards) {
        into.cards.push({ ...card, x: x + (column + offset) * pitch, y: top, width, height: heightOf(card) });
        bottom = Math.max(bottom, top + heightOf(card) + SIZE.framePadding);
        top += heightOf(card) + cardGap;
      }
    });
    const parent = block[0]?.parent;
    if (parent) {
      into.frames.push({
        id: frameId(parent, band),
        parent,
        band,
        x: x + column * pitch - SIZE.framePadding,
        y,
        width: columns.length * pitch - SIZE.columnGap + 2 * SIZE.framePadding,
        height: bottom - y,
      });
    }
    floors.fill(bottom + frameGap, column, column + columns.length);
    used = Math.max(used, column + columns.length);
    into.height = Math.max(into.height, bottom);
  }
  into.width = x + used * pitch - SIZE.columnGap;
  into.bands.push({ band, through: band, x, width: into.width - x });
}

function placeWith(bands: [number, Card[]][], spacing: Spacing): Placement {
  const placement: Placement = { cards: [], frames: [], bands: [], width: 0, height: 0 };
  const tops = new Map<string | undefined, number>([[undefined, -1]]);
  for (const [band, cards] of bands) {
    // In the order of their parents, so that the lines to them do not cross.
    const blocks = [...groupBy(cards, ({ parent }) => parent ?? "").values()].sort(
      ([left], [right]) => (tops.get(left?.parent) ?? 0) - (tops.get(right?.parent) ?? 0),
    );
    const before = placement.cards.length;
    placeBand(placement, band, blocks, widestOf(cards), spacing);
    for (const { head, y } of placement.cards.slice(before)) tops.set(head.id, y);
  }
  return placement;
}

/** Gives each band as many columns as lets the whole be drawn largest. Cards keep their order within a frame. */
export function place(cards: readonly Card[]): Placement {
  const bands = [...groupBy(cards, ({ band }) => band)].sort(([left], [right]) => left - right);
  const scaleOf = ({ width, height }: Placement): number => Math.min(1, WINDOW.width / width, WINDOW.height / height);
  const best = SPACINGS.map((spacing) => placeWith(bands, spacing)).reduce((chosen, next) =>
    scaleOf(next) > scaleOf(chosen) * 1.02 ? next : chosen,
  );
  best.bands.forEach((band, index) => {
    const rows = band.band === SOURCES_BAND ? [] : (bands[index]?.[1] ?? []).flatMap((card) => card.rows);
    const last = rows.reduce((most, { node }) => Math.max(most, node?.wave ?? 0), band.band);
    if (rows.length > 0) band.through = Math.min(last, (best.bands[index + 1]?.band ?? Infinity) - 1);
  });
  return best;
}
