import { type RefObject, useCallback, useEffect, useEffectEvent, useRef, useState } from "react";
import { type OnMoveStart, useReactFlow, type Viewport } from "reactflow";
import type { Picture } from "@/lib/flux/graph/picture/picture";

/** Names stay readable down to here. A larger picture starts at its top left, and is panned. */
const READABLE_ZOOM = 0.72;
export const LEAST_ZOOM = 0.15;
const MARGIN = 20;

export interface Size {
  width: number;
  height: number;
}

export function useSize(element: RefObject<HTMLElement | null>): Size | undefined {
  const [size, setSize] = useState<Size>();
  useEffect(() => {
    const target = element.current;
    if (!target) return;
    // The first size arrives in a later task than the layout, so the two never add up to one long one.
    const measure = (): void => setSize({ width: target.clientWidth, height: target.clientHeight });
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
  if (start < 0) return 3 * MARGIN - start;
  return end > room ? Math.max(MARGIN - start, room - 3 * MARGIN - end) : 0;
}

export function showing(
  viewport: Viewport,
  picture: Picture,
  size: Size,
  id: string | null | undefined,
): Viewport {
  const anchor = picture.anchors.get(picture.itemOf.get(id ?? "") ?? id ?? "");
  if (!anchor) return viewport;
  const { x, y, zoom } = viewport;
  return {
    zoom,
    x: x + shiftInto(anchor.left * zoom + x, anchor.right * zoom + x, size.width),
    y: y + shiftInto((anchor.y - 20) * zoom + y, (anchor.y + 20) * zoom + y, size.height),
  };
}

/**
 * Frames each new picture with its `worst` node in sight, and frames it again as the room changes until the viewer pans, zooms or selects. After
 * that it moves only to keep `subject` in sight. Returns the handler that tells it of a pan or zoom.
 */
export function useCamera(
  picture: Picture,
  size: Size,
  edition: string,
  subject: string | null | undefined,
  worst: string | undefined,
): OnMoveStart {
  const flow = useReactFlow();
  const wasMoved = useRef(false);
  const aim = useEffectEvent((afresh: boolean) => {
    if (afresh) wasMoved.current = false;
    const now = flow.getViewport();
    const isFree = afresh || (!wasMoved.current && !subject);
    const next = showing(
      isFree ? framing(picture, size) : now,
      picture,
      size,
      subject ?? (isFree ? worst : undefined),
    );
    if (next.x !== now.x || next.y !== now.y || next.zoom !== now.zoom) void flow.setViewport(next);
  });
  useEffect(() => aim(true), [edition]);
  useEffect(() => aim(false), [subject, picture, size]);
  return useCallback((event) => {
    // Moves made from code come without an event.
    if (event) wasMoved.current = true;
  }, []);
}
