import { SOURCES_BAND } from "./items";
import type { Band, Box, Placement } from "./place";
import { SIZE } from "./size";

export type Point = readonly [x: number, y: number];

/** Where lines meet a card's row or a frame. */
export interface Anchor {
  /** The card or frame. */
  owner: string;
  left: number;
  right: number;
  y: number;
  /** How far from `y` a line may meet it, so that lines of different kinds stay apart. */
  spread: number;
  band: number;
}

type Span = [top: number, bottom: number];

const CLEARANCE = 6;
const TRACKS = 3;
const TRACK_GAP = 9;

function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const [top, bottom] of spans.sort(([left], [right]) => left - right)) {
    const last = result.at(-1);
    if (last && top <= last[1]) last[1] = Math.max(last[1], bottom);
    else result.push([top, bottom]);
  }
  return result;
}

/** Draws right-angled lines through the gaps between cards. Lines of one bundle share their tracks. */
export class Router {
  private readonly obstacles: Box[];
  private readonly bands: Map<number, Band>;
  private readonly blocked = new Map<string, Span[]>();
  private readonly tracks = new Map<string, Map<string, number>>();

  constructor({ cards, frames, bands }: Placement) {
    this.obstacles = [...cards, ...frames.map((frame) => ({ ...frame, height: SIZE.frameLabel }))];
    this.bands = new Map(bands.map((band) => [band.band, band]));
  }

  /** `port`: -1, 0 or 1 to meet both ends high, in the middle or low. */
  route(origin: Anchor, target: Anchor, bundle: string, port: number): Point[] {
    const from = { ...origin, y: origin.y + port * origin.spread };
    const to = { ...target, y: target.y + port * target.spread };
    const start: Point = [from.right, from.y];
    if (from.band === SOURCES_BAND && to.band === SOURCES_BAND) {
      const side = from.left - 13 - this.trackOf("beside sources", bundle) * TRACK_GAP;
      return [
        [from.left, from.y],
        [side, from.y],
        [side, target.y],
        [to.left, target.y],
      ];
    }
    if (Math.abs(from.left - to.left) <= SIZE.framePadding) {
      const side = Math.max(from.right, to.right) + (from.y < to.y ? 13 : 18);
      return [start, [side, from.y], [side, to.y], [to.right, to.y]];
    }
    const track = this.trackOf(`before ${to.band}`, bundle);
    const bandLeft = this.bands.get(to.band)?.x ?? 0;
    const entry = to.left <= bandLeft ? bandLeft - 19 - track * TRACK_GAP : to.left - SIZE.columnGap / 2;
    const exit = from.right + SIZE.columnGap / 2;
    const lane = this.freeLane(Math.min(exit, entry), Math.max(exit, entry), from.y, to.y, bundle);
    const corners: Point[] =
      lane === from.y
        ? [[entry, lane]]
        : [
            [exit, from.y],
            [exit, lane],
            [entry, lane],
          ];
    return [start, ...corners, [entry, to.y], [to.left, to.y]];
  }

  private trackOf(gap: string, bundle: string): number {
    const taken = this.tracks.get(gap) ?? new Map<string, number>();
    const track = taken.get(bundle) ?? taken.size % TRACKS;
    this.tracks.set(gap, taken.set(bundle, track));
    return track;
  }

  /** The height at which a line can cross from `left` to `right` with the least detour. */
  private freeLane(left: number, right: number, fromY: number, toY: number, bundle: string): number {
    const key = `${left} ${right}`;
    const spans =
      this.blocked.get(key) ??
      merged(
        this.obstacles
          .filter(({ x, width }) => x < right && x + width > left)
          .map(({ y, height }) => [y - CLEARANCE, y + height + CLEARANCE]),
      );
    this.blocked.set(key, spans);
    const isFree = (y: number): boolean => !spans.some(([top, bottom]) => y > top && y < bottom);
    if (isFree(fromY)) return fromY;
    if (isFree(toY)) return toY;
    const detour = (y: number): number => Math.abs(y - fromY) + Math.abs(y - toY);
    const lanes = spans.flatMap(([top, bottom], index) => [
      { edge: top, limit: spans[index - 1]?.[1] ?? -Infinity },
      { edge: bottom, limit: spans[index + 1]?.[0] ?? Infinity },
    ]);
    const { edge, limit } = lanes.reduce((best, lane) =>
      detour(lane.edge) < detour(best.edge) ? lane : best,
    );
    const aside = Math.min(Math.abs(limit - edge), 1 + this.trackOf(`along ${edge}`, bundle) * 4);
    return edge + Math.sign(limit - edge) * aside;
  }
}

/** An SVG path through the points, with rounded corners. */
export function pathThrough(given: readonly Point[], radius = 6): string {
  const points = given.filter(([x, y], index) => x !== given[index - 1]?.[0] || y !== given[index - 1]?.[1]);
  return points
    .map(([x, y], index) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      if (!before || !after) return `${before ? "L" : "M"}${x} ${y}`;
      const towards = ([otherX, otherY]: Point): string => {
        const reach = Math.min(radius, (Math.abs(otherX - x) + Math.abs(otherY - y)) / 2);
        return `${x + Math.sign(otherX - x) * reach} ${y + Math.sign(otherY - y) * reach}`;
      };
      return `L${towards(before)}Q${x} ${y} ${towards(after)}`;
    })
    .join("");
}
