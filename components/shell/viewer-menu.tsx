"use client";

import { Download, Ellipsis, FileUp, History, Monitor, Moon, Sun, User } from "lucide-react";
import { useTheme } from "next-themes";
import { type ComponentProps, type ReactNode, useRef, useState } from "react";
import { useSession } from "@/components/live/hooks";
import { useLive } from "@/components/live/provider";
import { useHasHistory, useRewind } from "@/components/live/rewind";
import { Button, IconButton } from "@/components/ui/button";
import { Menu, MenuItem, MenuSeparator } from "@/components/ui/menu";
import { MomentDialog } from "@/components/ui/moment-dialog";
import type { Session } from "@/lib/api/shell/session";
import { listInWords } from "@/lib/base/words";
import { SnapshotOpener } from "./snapshot-opener";
import { useSnapshotDownload } from "./use-download";

const THEMES = [
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
  { value: "system", label: "As the system", icon: Monitor },
];

function Who({ session: { user, groups, readOnly } }: { session: Session }): ReactNode {
  const membership = groups.length > 0 ? `In ${listInWords(groups, 8)}.` : "In no group.";
  return (
    <div className="px-2 py-1.5 wrap-anywhere">
      <p className="font-medium">{user ?? "No sign-in"}</p>
      <p className="text-xs text-muted">
        {user ? membership : "You see whatever Sluice can read."} {readOnly && "Actions are off."}
      </p>
    </div>
  );
}

export function ViewerMenu(): ReactNode {
  const session = useSession();
  const { at, isDropped, isFleetWide } = useLive();
  const rewind = useRewind();
  const hasHistory = useHasHistory();
  const [isChoosing, setChoosing] = useState(false);
  const { setTheme } = useTheme();
  const { download, progress } = useSnapshotDownload();
  const picker = useRef<HTMLInputElement>(null);
  const trigger = (opens: ComponentProps<"button">): ReactNode =>
    session?.user ? (
      <Button variant="ghost" size="small" icon={User} className="relative" {...opens}>
        <span className="max-w-40 truncate max-md:sr-only">{session.user}</span>
      </Button>
    ) : (
      <IconButton icon={Ellipsis} label="Snapshots and theme" {...opens} />
    );
  return (
    <>
      <Menu trigger={trigger}>
        {session && <Who session={isFleetWide ? { ...session, readOnly: false } : session} />}
        <MenuSeparator />
        {hasHistory && !at && (
          <MenuItem icon={History} hint="This screen, as it was" onSelect={() => setChoosing(true)}>
            Rewind…
          </MenuItem>
        )}
        {!isDropped && !isFleetWide && (
          <MenuItem icon={Download} hint="Redacted, and only what you may see" onSelect={download}>
            Download a snapshot{at && " of this moment"}
          </MenuItem>
        )}
        <MenuItem
          icon={FileUp}
          hint="Ours, or the output of kubectl get"
          onSelect={() => picker.current?.click()}
        >
          Open a snapshot
        </MenuItem>
        <MenuSeparator />
        {THEMES.map(({ value, label, icon }) => (
          <MenuItem key={value} icon={icon} onSelect={() => setTheme(value)}>
            {label}
          </MenuItem>
        ))}
      </Menu>
      {progress}
      {isChoosing && <MomentDialog onPick={rewind} onClose={() => setChoosing(false)} />}
      <SnapshotOpener picker={picker} />
    </>
  );
}
