"use client";

import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { IconButton } from "./button";

interface VirtualListProps<Item> {
  label: string;
  items: readonly Item[];
  keyOf: (item: Item) => string;
  /** A guess in pixels. Rows are measured, so they may differ. */
  rowHeight: number;
  /** Must bound the height: `max-h-96`, or `min-h-0 flex-1`. */
  className: string;
  children: (item: Item, index: number) => ReactNode;
}

export function VirtualList<Item>({
  label,
  items,
  keyOf,
  rowHeight,
  className,
  children,
}: VirtualListProps<Item>): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: (index) => (items[index] === undefined ? index : keyOf(items[index])),
    estimateSize: () => rowHeight,
    overscan: 8,
  });
  return (
    <div
      ref={scroller}
      role="region"
      aria-label={label}
      tabIndex={0}
      className={clsx("overflow-auto -outline-offset-2", className)}
    >
      <ul className="relative" style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ key, index, start }) => {
          const item = items[index];
          return (
            <li
              key={key}
              ref={rows.measureElement}
              data-index={index}
              aria-posinset={index + 1}
              aria-setsize={items.length}
              className="absolute inset-x-0 top-0"
              style={{ transform: `translateY(${start}px)` }}
            >
              {item !== undefined && children(item, index)}
            </li>
          );
        })}
      </ul>
    </div>
  );
}

interface PagerProps {
  offset: number;
  limit: number;
  total: number;
  onChange: (offset: number) => void;
}

/** Says how much of a paged list is shown. It is absent when that is all of it. */
export function Pager({ offset, limit, total, onChange }: PagerProps): ReactNode {
  if (offset === 0 && total <= limit) return null;
  const [first, last, all] = [Math.min(offset + 1, total), Math.min(offset + limit, total), total].map(
    (figure) => figure.toLocaleString("en"),
  );
  return (
    <div className="flex shrink-0 items-center justify-end gap-1 px-3 py-1.5 text-xs text-muted tabular-nums">
      <span className="mr-1">
        Showing {first}–{last} of {all}
      </span>
      <IconButton
        icon={ChevronLeft}
        label="Previous page"
        disabled={offset === 0}
        onClick={() => onChange(Math.max(0, offset - limit))}
      />
      <IconButton
        icon={ChevronRight}
        label="Next page"
        disabled={offset + limit >= total}
        onClick={() => onChange(offset + limit)}
      />
    </div>
  );
}
