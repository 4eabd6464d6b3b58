"use client";

import type { LucideIcon } from "lucide-react";
import { DropdownMenu as Radix } from "radix-ui";
import type { ReactNode } from "react";

/** `trigger` is a `Button` or `IconButton`. */
export function Menu({ trigger, children }: { trigger: ReactNode; children: ReactNode }): ReactNode {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          align="end"
          sideOffset={6}
          collisionPadding={8}
          className="z-50 max-w-80 min-w-52 rounded-lg border bg-surface p-1 shadow-overlay"
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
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
    <Radix.Item
      onSelect={onSelect}
      className="flex cursor-pointer gap-2 rounded px-2 py-1.5 outline-none data-highlighted:bg-accent-tint"
    >
      {Icon && <Icon aria-hidden className="mt-0.75 size-3.5 shrink-0 text-muted" />}
      <span>
        {children}
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
    </Radix.Item>
  );
}

export function MenuSeparator(): ReactNode {
  return <Radix.Separator className="my-1 h-px bg-line" />;
}
