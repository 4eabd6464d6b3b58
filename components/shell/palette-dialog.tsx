"use client";

import { Command } from "cmdk";
import { ChevronsUpDown, History, Search } from "lucide-react";
import { Dialog } from "radix-ui";
import { type KeyboardEvent as ReactKeyboardEvent, type ReactNode, useEffect, useState } from "react";
import { useView } from "@/components/live/hooks";
import { useLive } from "@/components/live/provider";
import { useHasHistory } from "@/components/live/rewind";
import { objectUrl, pageUrl } from "@/components/live/urls";
import { SeverityBadge, StateBadge } from "@/components/ui/badge";
import { Modal } from "@/components/ui/modal";
import { useSettled } from "@/components/ui/inputs";
import { RefName } from "@/components/ui/ref";
import { clipMiddle, LONGEST_FILTER } from "@/lib/base/words";
import { type Screen, useScreens } from "./screens";
import { ITEM, useClusterChoices, valueOfChoice } from "./switcher-dialog";

const MOST_CLUSTERS = 5;

interface Hit {
  url: string;
  content: ReactNode;
}

function screensFor(screens: readonly Screen[], typed: string): Hit[] {
  return screens
    .filter(({ name }) => name.toLowerCase().startsWith(typed.toLowerCase()))
    .map(({ path, name, icon: Icon, key }) => ({
      url: path,
      content: (
        <>
          <Icon aria-hidden className="size-3.5 text-muted" />
          {name}
          <kbd
            aria-hidden
            title="Shortcut"
            className="ml-auto rounded border px-1.5 font-mono text-2xs text-muted max-lg:hidden"
          >
            g {key}
          </kbd>
        </>
      ),
    }));
}

/** It opens a dialog, so its `url` only tells it from the other hits. */
const REWIND: Hit = {
  url: "rewind",
  content: (
    <>
      <History aria-hidden className="size-3.5 text-muted" />
      Rewind…
    </>
  ),
};

const SWITCH: Hit = {
  url: "switch",
  content: (
    <>
      <ChevronsUpDown aria-hidden className="size-3.5 text-muted" />
      Switch cluster…
    </>
  ),
};

/** Objects by name or, if there are none, findings by their text. */
function useHits(typed: string): { hits: Hit[]; isCurrent: boolean; note?: string } {
  const q = useSettled(typed, 80);
  const search = useView("search", { q, limit: 30 }, { enabled: q !== "", live: false, keepPrevious: true });
  const hasNoObject = q !== "" && search.data?.total === 0;
  const byText = useView(
    "findings",
    { q, cap: 0, limit: 10 },
    { enabled: hasNoObject, live: false, keepPrevious: true },
  );
  const last = hasNoObject ? byText : search;
  const isCurrent = q === typed && !search.isPlaceholderData && !last.isPlaceholderData && !last.isPending;
  if (typed === "" || q === "") return { hits: [], isCurrent: typed === "" };
  const objects = (search.data?.matches ?? []).map(({ ref, state }) => ({
    url: objectUrl(ref),
    content: (
      <>
        <RefName to={ref} className="flex-1" />
        {state && <StateBadge state={state} />}
      </>
    ),
  }));
  const findings = (byText.data?.findings ?? []).map(({ id, title, subject, severity }) => ({
    url: pageUrl("/", { finding: id }),
    content: (
      <>
        <span className="font-medium">{title}</span>
        <RefName to={subject} className="flex-1" />
        <SeverityBadge severity={severity} />
      </>
    ),
  }));
  const hits = hasNoObject ? findings : objects;
  const total = last.data?.total;
  const tally = total
    ? `Showing ${hits.length} of ${total}.`
    : "No object or finding that you may see matches.";
  return { hits, isCurrent, note: last.error?.message ?? (isCurrent ? tally : "Searching…") };
}

/** How the palette was opened, and what was typed before it had loaded. */
export interface Opening {
  opener: Element | null;
  typed: string;
  isEntered: boolean;
}

export interface PaletteProps {
  opening: Opening;
  onTypeAhead: (opening: Opening) => void;
  /** The cluster of the page. Objects are searched for in one cluster even when the page shows all. */
  shown?: string;
  onClose: () => void;
  onOpen: (url: string) => void;
  onSwitch: (cluster: string | undefined) => void;
}

export function Palette({ opening, shown, onClose, onOpen, onSwitch }: PaletteProps): ReactNode {
  const { cluster, fleet } = useLive();
  const [typed, setTyped] = useState(clipMiddle(opening.typed, LONGEST_FILTER));
  const [highlighted, setHighlighted] = useState("");
  const [opensFirst, setOpensFirst] = useState(opening.isEntered);
  const offersRewind = useHasHistory() && "rewind".startsWith(typed.trim().toLowerCase());
  const offersSwitch =
    fleet.length > 0 &&
    ["switch cluster", "cluster"].some((words) => words.startsWith(typed.trim().toLowerCase()));
  const clusters = useClusterChoices(typed.trim() || undefined, shown).slice(0, MOST_CLUSTERS);
  const screens = [
    ...screensFor(useScreens(), typed.trim()),
    ...(offersRewind ? [REWIND] : []),
    ...(offersSwitch ? [SWITCH] : []),
    ...clusters.map((choice) => ({ url: valueOfChoice(choice), content: choice.content })),
  ];
  const { hits, isCurrent, note } = useHits(typed.trim());
  const all = [...screens, ...hits];
  const selected = (all.find(({ url }) => url === highlighted) ?? all[0])?.url;
  const go = (url: string): void => {
    onClose();
    const choice = clusters.find((one) => valueOfChoice(one) === url);
    if (choice) onSwitch(choice.name);
    else onOpen(url);
  };

  // The hits on screen may still be those of the previous text. Enter then waits for the right ones.
  const onKeyDown = (event: ReactKeyboardEvent): void => {
    if (event.key !== "Enter" || isCurrent || screens.some(({ url }) => url === selected)) return;
    event.preventDefault();
    setOpensFirst(true);
  };
  const awaited = opensFirst && isCurrent ? (opening.isEntered ? all : hits)[0]?.url : undefined;
  useEffect(() => {
    if (awaited) go(awaited);
  });
  const type = (text: string): void => {
    setTyped(clipMiddle(text, LONGEST_FILTER));
    setHighlighted("");
    setOpensFirst(false);
  };

  return (
    <Modal onClose={onClose} opener={opening.opener}>
      <Dialog.Title className="sr-only">Find an object or a screen</Dialog.Title>
      <Command
        label="Find an object or a screen"
        shouldFilter={false}
        value={selected}
        onValueChange={setHighlighted}
        onKeyDown={onKeyDown}
        className="flex min-h-0 flex-col"
      >
        <div className="flex items-center gap-2 border-b px-4">
          <Search aria-hidden className="size-4 text-faint" />
          <Command.Input
            // The dialog would select what was typed ahead, and the next key would replace it.
            autoFocus
            value={typed}
            onValueChange={type}
            placeholder="Name, namespace, kind or a pasted error"
            className="h-12 min-w-0 flex-1 text-base outline-none placeholder:text-faint"
          />
        </div>
        <Command.List className="max-h-96 overflow-y-auto p-1.5 empty:hidden">
          {all.map(({ url, content }) => (
            <Command.Item key={url} value={url} onSelect={() => go(url)} className={ITEM}>
              {content}
            </Command.Item>
          ))}
        </Command.List>
        <p role="status" className="border-t px-4 py-2 text-xs text-muted">
          {cluster && <span className="font-medium wrap-anywhere text-ink">In {cluster}: </span>}
          {note ?? "Type to search every object. Arrows move, Enter opens."}
        </p>
      </Command>
    </Modal>
  );
}
