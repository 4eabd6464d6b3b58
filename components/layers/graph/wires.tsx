import type { ReactNode } from "react";
import type { Edge, EdgeProps } from "reactflow";
import type { Overlay } from "@/components/layers/use-overlay";
import { partsOf } from "@/lib/flux/graph/node";
import type { Picture, Wire } from "@/lib/flux/graph/picture/picture";
import { frameId } from "@/lib/flux/graph/picture/place";
import { pathThrough, type Point } from "@/lib/flux/graph/picture/route";
import { isAlarming, type Paints } from "./paint";

type Emphasis = "plain" | "lit" | "dimmed" | "broken";

export type WireEdge = Edge<{ points: Point[]; type: Wire["type"]; emphasis: Emphasis }, "wire">;

/** The kinds of line differ in pattern and head, so that colour is free to mean status. */
const STROKES: Record<Wire["type"], { width: number; dashes?: string; isHeadFilled: boolean }> = {
  applies: { width: 1.5, isHeadFilled: true },
  dependsOn: { width: 1.5, dashes: "6 3.5", isHeadFilled: false },
  source: { width: 1.75, dashes: "0.1 4.5", isHeadFilled: false },
  undeclared: { width: 1.5, dashes: "9 3 1 3", isHeadFilled: false },
};

const COLOURS: Record<Emphasis, string> = {
  plain: "var(--color-faint)",
  lit: "var(--color-accent)",
  dimmed: "var(--color-line)",
  broken: "var(--color-critical)",
};

export function Line({ points, type, emphasis }: NonNullable<WireEdge["data"]>): ReactNode {
  const { width, dashes, isHeadFilled } = STROKES[type];
  const colour = type === "undeclared" ? "var(--color-warning)" : COLOURS[emphasis];
  const [[beforeX] = [0], [x, y] = [0, 0]] = points.slice(-2);
  const back = beforeX > x ? 6 : -6;
  return (
    <g fill="none" stroke={colour} strokeWidth={width} strokeLinecap="round" strokeLinejoin="round">
      <path d={pathThrough(points)} strokeDasharray={dashes} />
      {type === "source" ? (
        <circle cx={x + back / 2} cy={y} r={2} fill={colour} />
      ) : (
        <path
          d={`M${x + back} ${y - 3.5}L${x + back / 6} ${y}L${x + back} ${y + 3.5}${isHeadFilled ? "Z" : ""}`}
          fill={isHeadFilled ? colour : "none"}
        />
      )}
    </g>
  );
}

function WireView({ data }: EdgeProps<WireEdge>): ReactNode {
  return data && <Line {...data} />;
}

export const EDGE_TYPES = { wire: WireView };

const VERBS: Record<Wire["type"], string> = {
  applies: "applies",
  dependsOn: "is waited for by",
  source: "is read by",
  undeclared: "is needed by",
};

const DRAWING_ORDER: readonly Emphasis[] = ["dimmed", "plain", "lit", "broken"];

/** The lines to draw now. A quiet one appears when it touches the selection, or explains trouble. */
export function edgesFor(
  picture: Picture,
  paints: Paints,
  overlay: Overlay,
  focus: string | null,
): WireEdge[] {
  const { anchors, itemOf } = picture;
  const undeclared = new Map<string, Wire>();
  for (const { provider, user } of overlay.undeclared ?? []) {
    const [from, to] = [itemOf.get(provider), itemOf.get(user)];
    const id = `undeclared ${from} ${to}`;
    if (from && to && from !== to) undeclared.set(id, { id, type: "undeclared", from, to });
  }
  const litFrames = new Set(
    picture.cards
      .filter(({ head }) => !paints.get(head.id)?.dimmed)
      .map(({ parent, band }) => frameId(parent, band)),
  );

  const focusCard = picture.cards.find(({ head }) => head.id === anchors.get(focus ?? "")?.owner);
  const focusFrame = focusCard && frameId(focusCard.parent, focusCard.band);

  const nameOf = (id: string): string => (itemOf.has(id) ? partsOf(id).name : "a group");

  const edges = [...picture.wires, ...undeclared.values()].flatMap((wire): WireEdge[] => {
    const { id, type, from, to, quiet } = wire;
    const [start, end] = [paints.get(from), paints.get(to)];
    const isLit = !start?.dimmed && (type === "applies" ? litFrames.has(to) : !end?.dimmed);
    const isBroken =
      !overlay.looks && isAlarming(start) && isAlarming(end) && (type !== "source" || itemOf.has(from));
    const [source, target] = [anchors.get(from)?.owner, anchors.get(to)?.owner];
    // A fold may stand to the left of what its members wait for.
    const isForward = (anchors.get(from)?.right ?? 0) < (anchors.get(to)?.left ?? 0);
    const isWanted =
      !quiet || from === focus || to === focus || to === focusFrame || (isLit && isBroken && isForward);
    if (!source || !target || !isWanted) return [];
    const emphasis = !isLit ? "dimmed" : isBroken ? "broken" : overlay.lit ? "lit" : "plain";
    const ariaLabel = `${nameOf(from)} ${VERBS[type]} ${nameOf(to)}`;
    return [
      { id, source, target, ariaLabel, type: "wire", data: { points: picture.route(wire), type, emphasis } },
    ];
  });
  const rankOf = ({ data }: WireEdge): number => DRAWING_ORDER.indexOf(data?.emphasis ?? "plain");
  return edges.sort((left, right) => rankOf(left) - rankOf(right));
}
