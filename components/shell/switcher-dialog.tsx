"use client";

import { Command } from "cmdk";
import { Check, Globe, Search, Server } from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, useState } from "react";
import { useFleetView } from "@/components/live/fleet";
import { useLive } from "@/components/live/provider";
import { ClusterAlarms, ClusterStateBadge } from "@/components/ui/cluster";
import { Modal } from "@/components/ui/modal";
import type { ClusterRow } from "@/lib/api/fleet/clusters";
import { count } from "@/lib/base/words";
import { ALL, useSwitchCluster } from "./switch-cluster";

export const ITEM =
  "flex cursor-pointer items-center gap-2 rounded-md px-2.5 py-2 aria-selected:bg-accent-tint";

export interface ClusterChoice {
  /** Absent for all clusters. */
  name?: string;
  content: ReactNode;
}

function Choice({ name, row, isShown }: { name?: string; row?: ClusterRow; isShown: boolean }): ReactNode {
  const Icon = isShown ? Check : name ? Server : Globe;
  return (
    <>
      <Icon aria-hidden className="mt-0.75 size-3.5 shrink-0 self-start text-muted" />
      <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3 gap-y-1">
        <span className="mr-auto min-w-0 font-medium wrap-anywhere">
          {name ?? ALL}
          {isShown && <span className="sr-only"> (shown)</span>}
        </span>
        {row && (
          <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
            <ClusterAlarms cluster={row} />
            <ClusterStateBadge standing={row} />
          </span>
        )}
        {!name && <span className="text-xs text-muted">One inbox</span>}
      </span>
    </>
  );
}

/** The clusters whose name holds every word, with an exact name first. Their states are asked for only if one does. */
export function useClusterChoices(typed: string | undefined, shown: string | undefined): ClusterChoice[] {
  const { fleet } = useLive();
  const words = typed?.toLowerCase().split(/\s+/);
  const matches = (name: string): boolean =>
    words?.every((word) => name.toLowerCase().includes(word)) ?? false;
  const names = [
    ...(fleet.length > 0 && typed !== undefined && ALL.toLowerCase().startsWith(typed.toLowerCase())
      ? [undefined]
      : []),
    ...fleet.filter(matches).sort((left, right) => Number(right === typed) - Number(left === typed)),
  ];
  const { data } = useFleetView("clusters", {}, { enabled: names.length > 0 });
  const rows = new Map<string | undefined, ClusterRow>(data?.clusters.map((row) => [row.name, row]));
  return names.map((name) => ({
    name,
    content: <Choice name={name} row={rows.get(name)} isShown={name === shown} />,
  }));
}

export const valueOfChoice = ({ name }: Pick<ClusterChoice, "name">): string => `cluster:${name ?? ""}`;

export function SwitcherDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { cluster, fleet } = useLive();
  const switchTo = useSwitchCluster();
  const [typed, setTyped] = useState("");
  const [highlighted, setHighlighted] = useState(valueOfChoice({ name: cluster }));
  const choices = useClusterChoices(typed.trim(), cluster);
  const selected = choices.find((choice) => valueOfChoice(choice) === highlighted) ?? choices[0];
  const found = choices.filter(({ name }) => name).length;
  return (
    <Modal onClose={onClose}>
      <Dialog.Title className="sr-only">Switch cluster</Dialog.Title>
      <Command
        label="Find a cluster"
        shouldFilter={false}
        value={selected && valueOfChoice(selected)}
        onValueChange={setHighlighted}
        className="flex min-h-0 flex-col"
      >
        <div className="flex items-center gap-2 border-b px-4">
          <Search aria-hidden className="size-4 text-faint" />
          <Command.Input
            value={typed}
            onValueChange={(text) => {
              setTyped(text);
              setHighlighted("");
            }}
            placeholder="Find a cluster"
            className="h-12 min-w-0 flex-1 text-base outline-none placeholder:text-faint"
          />
        </div>
        <Command.List label="Clusters" className="max-h-112 scroll-py-1.5 overflow-y-auto p-1.5">
          {choices.map((choice) => (
            <Command.Item
              key={valueOfChoice(choice)}
              value={valueOfChoice(choice)}
              onSelect={() => {
                onClose();
                switchTo(choice.name);
              }}
              className={ITEM}
            >
              {choice.content}
            </Command.Item>
          ))}
        </Command.List>
        <p role="status" className="border-t px-4 py-2 text-xs text-muted">
          {found < fleet.length && `${found} of `}
          {count(fleet.length, "cluster")}. Arrows move, Enter switches and keeps the filters.
        </p>
      </Command>
    </Modal>
  );
}
