"use client";

import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useRouter } from "next/navigation";
import { Dialog } from "radix-ui";
import { type ReactNode, useEffect, useState } from "react";
import { useView } from "@/components/live/hooks";
import { objectUrl } from "@/components/live/urls";
import { StateBadge } from "@/components/ui/badge";
import { Modal } from "@/components/ui/dialog";
import { useSettled } from "@/components/ui/inputs";
import { RefName } from "@/components/ui/ref";
import { SCREENS } from "./screens";

const ITEM = "flex cursor-pointer items-center gap-2 rounded-md px-2.5 py-2 aria-selected:bg-accent-tint";

function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const router = useRouter();
  const [typed, setTyped] = useState("");
  const [highlighted, setHighlighted] = useState("");
  const q = useSettled(typed.trim(), 80);
  const search = useView("search", { q, limit: 30 }, { enabled: q !== "", live: false, keepPrevious: true });
  const found = q ? search.data : undefined;
  const screens = SCREENS.filter(({ name }) => name.toLowerCase().startsWith(typed.trim().toLowerCase()));
  const urls = [
    ...screens.map(({ path }) => path),
    ...(found?.matches ?? []).map(({ ref }) => objectUrl(ref)),
  ];
  const go = (url: string): void => {
    onClose();
    router.push(url);
  };
  const tally =
    found &&
    (found.total === 0
      ? "No object that you may see matches."
      : `Showing ${found.matches.length} of ${found.total}.`);
  return (
    <Modal onClose={onClose}>
      <Dialog.Title className="sr-only">Find an object or a screen</Dialog.Title>
      <Command
        label="Find an object or a screen"
        shouldFilter={false}
        value={urls.includes(highlighted) ? highlighted : urls[0]}
        onValueChange={setHighlighted}
        className="flex min-h-0 flex-col"
      >
        <div className="flex items-center gap-2 border-b px-4">
          <Search aria-hidden className="size-4 text-faint" />
          <Command.Input
            value={typed}
            onValueChange={setTyped}
            maxLength={300}
            placeholder="Name, namespace or kind"
            className="h-12 min-w-0 flex-1 text-base outline-none placeholder:text-faint"
          />
        </div>
        <Command.List className="max-h-96 overflow-y-auto p-1.5 empty:hidden">
          {screens.map(({ path, name, icon: Icon }) => (
            <Command.Item key={path} value={path} onSelect={() => go(path)} className={ITEM}>
              <Icon aria-hidden className="size-3.5 text-muted" />
              {name}
            </Command.Item>
          ))}
          {found?.matches.map(({ ref, state }) => (
            <Command.Item
              key={objectUrl(ref)}
              value={objectUrl(ref)}
              onSelect={() => go(objectUrl(ref))}
              className={ITEM}
            >
              <RefName to={ref} className="flex-1" />
              {state && <StateBadge state={state} />}
            </Command.Item>
          ))}
        </Command.List>
        <p role="status" className="border-t px-4 py-2 text-xs text-muted">
          {search.error?.message ?? tally ?? "Type to search every object. Arrows move, Enter opens."}
        </p>
      </Command>
    </Modal>
  );
}

function opensPalette({ key, metaKey, ctrlKey, target }: KeyboardEvent): boolean {
  const typing = target instanceof Element && target.matches("input, textarea, select");
  return metaKey || ctrlKey ? key === "k" : key === "/" && !typing;
}

export function PaletteButton(): ReactNode {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (!opensPalette(event)) return;
      event.preventDefault();
      setOpen(true);
    };
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);
  return (
    <>
      <button
        type="button"
        aria-keyshortcuts="/ Control+K Meta+K"
        onClick={() => setOpen(true)}
        className="relative flex h-8 shrink-0 items-center gap-2 rounded-md px-2 text-muted hover:text-ink xl:w-52 xl:border xl:bg-canvas"
      >
        <Search aria-hidden className="size-3.5" />
        <span className="max-xl:sr-only">Find any object</span>
        <kbd aria-hidden className="ml-auto rounded border px-1.5 font-mono text-2xs max-xl:hidden">
          /
        </kbd>
      </button>
      {open && <Palette onClose={() => setOpen(false)} />}
    </>
  );
}
