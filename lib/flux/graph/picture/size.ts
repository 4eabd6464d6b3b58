import { partsOf } from "@/lib/flux/graph/node";
import type { Card, Item } from "./items";

export const SIZE = {
  head: 40,
  row: 22,
  /** Below a card's last row. */
  foot: 3,
  columnGap: 20,
  bandGap: 54,
  frameLabel: 24,
  framePadding: 6,
  bandLabel: 44,
};

/** Room for a reason such as "Health check failed", whether or not there is one now. */
const NARROWEST = 152;
const WIDEST = 236;

export function heightOf({ rows }: Card): number {
  return SIZE.head + (rows.length > 0 ? rows.length * SIZE.row + SIZE.foot : 0);
}

export const labelOf = ({ node, fold }: Item): string => (node ? partsOf(node.id).name : fold.label);

/** An estimate, in ems. Measuring would need a DOM, and would differ from one machine to the next. */
function emsIn(text: string): number {
  const counted = (letters: RegExp): number => text.match(letters)?.length ?? 0;
  return 0.59 * text.length - 0.28 * counted(/[fijlrt. ]/g) + 0.25 * counted(/[mwMW]/g);
}

/** Wide enough for its names, up to a point. */
export function widthOf({ head, rows }: Card): number {
  const extrasOf = ({ node }: Item): number => (node ? 16 * node.marks.length + (node.dependsOn.length > 0 ? 20 : 0) : 70);
  const widths = [
    (head.fold ? 58 : 40) + 14.5 * emsIn(labelOf(head)),
    ...rows.map((row) => 46 + 13 * emsIn(labelOf(row)) + extrasOf(row)),
  ];
  return Math.ceil(Math.min(WIDEST, Math.max(NARROWEST, ...widths)));
}
