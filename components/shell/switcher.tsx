"use client";

import { ChevronsUpDown, Globe, Server } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLive } from "@/components/live/provider";
import { ClusterName } from "@/components/ui/cluster";
import { later } from "@/components/ui/lazy";
import { ALL, useFocusAfterSwitch } from "./switch-cluster";

export const SwitcherDialog = later(async () => (await import("./switcher-dialog")).SwitcherDialog);

/** Which cluster this is. It is absent where there is only one. */
export function Switcher(): ReactNode {
  const { cluster, fleet } = useLive();
  const [isOpen, setOpen] = useState(false);
  const button = useFocusAfterSwitch();
  if (fleet.length === 0) return null;
  const Icon = cluster ? Server : Globe;
  return (
    <>
      <button
        ref={button}
        type="button"
        aria-haspopup="dialog"
        aria-label={`Switch cluster: ${cluster ?? ALL}`}
        onClick={() => setOpen(true)}
        className="flex h-8 max-w-64 min-w-0 items-center gap-1.5 rounded-md border border-line-strong px-2 font-medium hover:bg-sunken"
      >
        <Icon aria-hidden className="size-3.5 shrink-0 text-muted" />
        <ClusterName name={cluster ?? ALL} />
        <ChevronsUpDown aria-hidden className="size-3.5 shrink-0 text-muted" />
      </button>
      {isOpen && <SwitcherDialog onClose={() => setOpen(false)} />}
    </>
  );
}
