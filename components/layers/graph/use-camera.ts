import {
  type RefObject,
  startTransition,
  useCallback,
  useEffect,
  useEffectEvent,
  useRef,
  useState,
} from "react";
import { type OnMoveStart, useReactFlow, type Viewport } from "reactflow";
import type { Drawing } from "@/components/layers/use-drawing";
import type { Overlay } from "@/components/layers/use-overlay";
import { isLayerId } from "@/lib/flux/graph/node";
import type { Picture } from "@/lib/flux/graph/picture/picture";

/** Names stay readable down to here. A larger picture starts at its top left, and is panned. */
const READABLE_ZOOM = 0.72;
/** To show all of a highlight it goes down to here, where names can still be made out. */
const LEGIBLE_ZOOM = 0.5;
export const LEAST_ZOOM = 0.15;
const MARGIN = 20;
const HALF_CARD = 28;

export interface Size {
  width: number;
  height: number;
}

export function useSize(element: RefObject<HTMLElement | null>): Size | undefined {
  const [size, setSize] = useState<Size>();
  useEffect(() => {
    const target = element.current;
    if (!target) return;
    // The picture is drawn once there is a size. As a transition, that is many short tasks and not one long one.
    const measure = (): void =>
      startTransition(() => setSize({ width: target.clientWidth, height: target.clientHeight }));
    const observer = new ResizeObserver(measure);
    observer.observe(target);
    return () => observer.disconnect();
  }, [element]);
  return size;
}

export function framing(picture: Picture, { width, height }: Size, least = READABLE_ZOOM): Viewport {
  const fit = Math.min((width - 2 * MARGIN) / picture.width, (height - 2 * MARGIN) / picture.height);
  const zoom = Math.min(1.1, Math.max(least, fit));
  return { zoom, x: Math.max(MARGIN, (width - picture.width * zoom) / 2), y: MARGIN };
}

/** The least shift that brings a stretch into a window. */
function shiftInto(start: number, end: number, room: number): number {
  const margin = Math.max(MARGIN, Math.min(3 * MARGIN, (room - (end - start)) / 2));
  if (start < 0) return margin - start;
  return end > room ? Math.max(MARGIN - start, room - margin - end) : 0;
}

interface Bounds {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

function boundsOf(picture: Picture, ids: Iterable<string>): Bounds | undefined {
  const anchors = [...ids].flatMap((id) => picture.anchors.get(picture.itemOf.get(id) ?? id) ?? []);
  return anchors.reduce<Bounds | undefined>(
    (all, { left, right, y }) => ({
      left: Math.min(all?.left ?? left, left),
      right: Math.max(all?.right ?? right, right),
      top: Math.min(all?.top ?? Infinity, y - HALF_CARD),
      bottom: Math.max(all?.bottom ?? -Infinity, y + HALF_CARD),
    }),
    undefined,
  );
}

function panned({ x, y, zoom }: Viewport, { left, right, top, bottom }: Bounds, size: Size): Viewport {
  return {
    zoom,
    x: x + shiftInto(left * zoom + x, right * zoom + x, size.width),
    y: y + shiftInto(top * zoom + y, bottom * zoom + y, size.height),
  };
}

export function showing(
  viewport: Viewport,
  picture: Picture,
  size: Size,
  id: string | null | undefined,
): Viewport {
  const bounds = boundsOf(picture, id ? [id] : []);
  return bounds ? panned(viewport, bounds, size) : viewport;
}

const zoomToFit = ({ left, right, top, bottom }: Bounds, { width, height }: Size): number =>
  Math.min((width - 2 * MARGIN) / (right - left), (height - 2 * MARGIN) / (bottom - top));

/** Zooms out and pans no more than it takes to see what is lit. If there is no room for all, the sources give way. */
function showingAll(viewport: Viewport, picture: Picture, size: Size, lit: ReadonlySet<string>): Viewport {
  const all = boundsOf(picture, lit);
  if (!all) return viewport;
  const bounds =
    zoomToFit(all, size) >= LEGIBLE_ZOOM ? all : (boundsOf(picture, [...lit].filter(isLayerId)) ?? all);
  const zoom = Math.min(viewport.zoom, Math.max(zoomToFit(bounds, size), LEGIBLE_ZOOM));
  return panned({ ...viewport, zoom }, bounds, size);
}

/**
 * Frames each new picture with its `worst` node in sight, and frames it again as the room changes until the viewer
 * pans, zooms or selects. A new highlight is brought into sight whole. After that it moves only to keep `subject` in
 * sight. Returns the handler that tells it of a pan or zoom.
 */
export function useCamera(
  { picture, edition, worst }: Drawing,
  size: Size,
  subject: string | null | undefined,
  { lit, topic }: Overlay,
): OnMoveStart {
  const flow = useReactFlow();
  const wasMoved = useRef(false);
  const aim = useEffectEvent((cause: "picture" | "highlight" | "room" | "subject") => {
    if (cause === "picture" || (cause === "highlight" && lit)) wasMoved.current = false;
    const now = flow.getViewport();
    const isFree = cause === "picture" || (!wasMoved.current && !subject);
    const start = isFree ? framing(picture, size) : now;
    const whole =
      lit && !wasMoved.current && cause !== "subject" ? showingAll(start, picture, size, lit) : start;
    const next = showing(whole, picture, size, subject ?? (isFree && !lit ? worst : undefined));
    if (next.x !== now.x || next.y !== now.y || next.zoom !== now.zoom) void flow.setViewport(next);
  });
  useEffect(() => aim("picture"), [edition]);
  useEffect(() => aim("subject"), [subject, picture]);
  useEffect(() => aim("room"), [size]);
  useEffect(() => aim("highlight"), [topic]);
  return useCallback((event) => {
    // Moves made from code come without an event.
    if (event) wasMoved.current = true;
  }, []);
}
