"use client";

import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { type ReactNode, useRef } from "react";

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
