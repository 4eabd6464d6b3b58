"use client";

import type { LucideIcon } from "lucide-react";
import { type ComponentProps, type ReactNode, useCallback, useId, useState } from "react";
import { moveFocus } from "./arrow-keys";

interface MenuProps {
  /** A `Button` or `IconButton` with these properties. */
  trigger: (opens: ComponentProps<"button">) => ReactNode;
  children: ReactNode;
}

const focusFirst = (menu: HTMLElement | null): void => menu?.querySelector("button")?.focus();

/** Opens under the header's right end. The browser closes it, and gives the focus back. */
export function Menu({ trigger, children }: MenuProps): ReactNode {
  const id = useId();
  const [isOpen, setOpen] = useState(false);
  // The browser opens it even before the page's scripts have run.
  const catchUp = useCallback(
    (menu: HTMLElement | null) => setOpen(menu?.matches(":popover-open") ?? false),
    [],
  );
  return (
    <>
      {trigger({ id: `${id}-trigger`, popoverTarget: id, "aria-haspopup": "menu", "aria-expanded": isOpen })}
      <div
        ref={catchUp}
        id={id}
        popover="auto"
        onToggle={({ newState }) => setOpen(newState === "open")}
        onKeyDown={(event) =>
          event.key === "Tab" ? event.currentTarget.hidePopover() : void moveFocus(event, "column")
        }
        onClick={({ target, currentTarget }) =>
          target instanceof Element && target.closest("button") && currentTarget.hidePopover()
        }
        className="inset-auto top-11 right-3 overflow-visible bg-transparent text-ink sm:right-5"
      >
        {isOpen && (
          <div
            ref={focusFirst}
            role="menu"
            aria-labelledby={`${id}-trigger`}
            className="max-w-80 min-w-52 rounded-lg border bg-surface p-1 shadow-overlay"
          >
            {children}
          </div>
        )}
      </div>
    </>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  hint?: string;
  onSelect: () => void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, hint, onSelect, children }: MenuItemProps): ReactNode {
  return (
    <button
      type="button"
      role="menuitem"
      tabIndex={-1}
      onClick={onSelect}
      onPointerMove={({ currentTarget }) => currentTarget.focus()}
      className="flex w-full gap-2 rounded px-2 py-1.5 text-left outline-none focus:bg-accent-tint"
    >
      {Icon && <Icon aria-hidden className="mt-0.75 size-3.5 shrink-0 text-muted" />}
      <span>
        {children}
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
    </button>
  );
}

export function MenuSeparator(): ReactNode {
  return <hr className="my-1" />;
}
