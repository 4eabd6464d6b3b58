"use client";

import { clsx } from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { IconButton } from "./button";

const PLACES = {
  centre: "top-[10dvh] left-1/2 max-h-[80dvh] w-[min(40rem,100vw-1.5rem)] -translate-x-1/2 rounded-xl border",
  side: "inset-y-0 right-0 w-[min(44rem,100vw)] border-l",
};

interface ModalProps {
  onClose: () => void;
  place?: keyof typeof PLACES;
  /** What gets the focus back, if not what has it now. */
  opener?: Element | null;
  children: ReactNode;
}

/** The bare frame, open for as long as it is mounted. It needs a `Dialog.Title` from Radix inside. */
export function Modal({ onClose, place = "centre", opener: given, children }: ModalProps): ReactNode {
  // Radix returns the focus to its own trigger, and these dialogs open from anywhere.
  const [opener] = useState(() => given ?? document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 bg-scrim" />
        <Radix.Content
          aria-describedby={undefined}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          className={clsx(
            "fixed z-50 flex flex-col overflow-hidden bg-surface shadow-overlay outline-none",
            PLACES[place],
          )}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function TitledModal({
  title,
  footer,
  children,
  ...frame
}: ModalProps & { title: ReactNode; footer?: ReactNode }): ReactNode {
  return (
    <Modal {...frame}>
      <header className="flex items-start justify-between gap-3 border-b px-4 py-3">
        <Radix.Title className="min-w-0 pt-0.5 text-base font-semibold wrap-anywhere">{title}</Radix.Title>
        <IconButton icon={X} label="Close" onClick={frame.onClose} />
      </header>
      <div
        tabIndex={0}
        className="relative flex min-h-0 flex-1 flex-col gap-4 overflow-y-auto p-4 -outline-offset-2"
      >
        {children}
      </div>
      {footer && (
        <footer className="flex flex-wrap items-center justify-end gap-2 border-t px-4 py-3">{footer}</footer>
      )}
    </Modal>
  );
}
