import { groupBy } from "@/lib/cluster/collections";
import type { Card } from "./items";

export const SIZE = {
  cardWidth: 188,
  head: 40,
  row: 22,
  /** Below a card's last row. */
  foot: 3,
  cardGap: 7,
  columnGap: 22,
  bandGap: 62,
  frameLabel: 24,
  framePadding: 7,
  frameGap: 18,
  bandLabel: 46,
};

/** The window that a picture is shaped to fit. A constant, so that everyone sees the same picture. */
const WINDOW = { width: 1380, height: 740 };
const COLUMN_HEIGHTS = [360, 440, 520, 600, 680, 760, 840, 920, 1040, 1200, 1500, 2000, 3000, 4500];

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

export interface Band extends Box {
  band: number;
}

export interface Placement {
  cards: PlacedCard[];
  frames: Frame[];
  bands: Band[];
  width: number;
  height: number;
}

const heightOf = ({ rows }: Card): number =>
  SIZE.head + (rows.length > 0 ? rows.length * SIZE.row + SIZE.foot : 0);
const stackHeight = (cards: Card[]): number =>
  cards.reduce((sum, card) => sum + heightOf(card) + SIZE.cardGap, 0);
const widthOf = (columns: number): number => columns * (SIZE.cardWidth + SIZE.columnGap) - SIZE.columnGap;

/** Splits cards, in order, into columns of nearly equal height. */
function inColumns(cards: Card[], wanted: number): Card[][] {
  const share = stackHeight(cards) / wanted;
  let passed = 0;
  const columns = groupBy(cards, (card) => {
    const height = heightOf(card) + SIZE.cardGap;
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

function placeBand(into: Placement, band: number, blocks: Card[][], columnHeight: number): void {
  const total = blocks.reduce(
    (sum, block) => sum + stackHeight(block) + (block[0]?.parent ? SIZE.frameLabel : 0),
    0,
  );
  // Sources stay in one column, so that none has to be read through another.
  const floors = new Array<number>(band < 0 ? 1 : Math.ceil(total / columnHeight)).fill(SIZE.bandLabel);
  const x = into.bands.length > 0 ? into.width + SIZE.bandGap : 0;
  let used = 1;
  for (const block of blocks) {
    const parent = block[0]?.parent;
    const columns = inColumns(
      block,
      Math.min(floors.length, Math.ceil(stackHeight(block) / (total / floors.length))),
    );
    const { column, y } = highestSpot(floors, columns.length);
    const leftOf = (offset: number): number => x + (column + offset) * (SIZE.cardWidth + SIZE.columnGap);
    let bottom = y;
    columns.forEach((cards, offset) => {
      let top = y + (parent ? SIZE.frameLabel : 0);
      for (const card of cards) {
        into.cards.push({
          ...card,
          x: leftOf(offset),
          y: top,
          width: SIZE.cardWidth,
          height: heightOf(card),
        });
        top += heightOf(card) + SIZE.cardGap;
      }
      bottom = Math.max(bottom, top);
    });
    if (parent) {
      const width = widthOf(columns.length) + 2 * SIZE.framePadding;
      const box = { x: leftOf(0) - SIZE.framePadding, y, width, height: bottom - y };
      into.frames.push({ id: `${parent}@${band}`, parent, band, ...box });
    }
    floors.fill(bottom + SIZE.frameGap, column, column + columns.length);
    used = Math.max(used, column + columns.length);
    into.height = Math.max(into.height, bottom);
  }
  into.bands.push({ band, x, y: 0, width: widthOf(used), height: 0 });
  into.width = x + widthOf(used);
}

function placeWithin(bands: [number, Card[]][], columnHeight: number): Placement {
  const placement: Placement = { cards: [], frames: [], bands: [], width: 0, height: 0 };
  const tops = new Map<string | undefined, number>([[undefined, -1]]);
  for (const [band, cards] of bands) {
    // In the order of their parents, so that the lines to them do not cross.
    const blocks = [...groupBy(cards, ({ parent }) => parent ?? "").values()].sort(
      ([left], [right]) => (tops.get(left?.parent) ?? 0) - (tops.get(right?.parent) ?? 0),
    );
    const before = placement.cards.length;
    placeBand(placement, band, blocks, columnHeight);
    for (const { head, y } of placement.cards.slice(before)) tops.set(head.id, y);
  }
  for (const band of placement.bands) band.height = placement.height;
  return placement;
}

/** Gives each band as many columns as lets the whole be drawn largest. Cards keep their order within a frame. */
export function place(cards: readonly Card[]): Placement {
  const bands = [...groupBy(cards, ({ band }) => band)].sort(([left], [right]) => left - right);
  const scaleOf = ({ width, height }: Placement): number =>
    Math.min(1, WINDOW.width / width, WINDOW.height / height);
  // Among equals the tallest wins: one column a wave is the plainest to read.
  return COLUMN_HEIGHTS.map((height) => placeWithin(bands, height)).reduce((best, next) =>
    scaleOf(next) >= scaleOf(best) &&
    (next.height <= WINDOW.height * 1.5 || scaleOf(next) > scaleOf(best) * 1.1)
      ? next
      : best,
  );
}
