"use client";

import { ChevronLeft, ChevronRight, History } from "lucide-react";
import type { ReactNode } from "react";
import { useNow } from "@/components/live/clock";
import { Button, IconButton } from "@/components/ui/button";
import { namespaceChoices, Segmented, Select } from "@/components/ui/inputs";
import { MINUTE } from "@/lib/base/time";
import { lengthOf, useAddress, WINDOWS } from "./address";

/** Moves by half a window, so that what was at its edge comes to the middle. */
function Mover(): ReactNode {
  const [{ window, until }, setAddress] = useAddress();
  const now = useNow();
  const end = Math.min(now, until?.getTime() ?? now);
  const moveTo = (time: number): void => {
    const rounded = Math.round(time / MINUTE) * MINUTE;
    void setAddress(
      { until: rounded < now - 5 * MINUTE ? new Date(rounded) : null, offset: null },
      { history: "push" },
    );
  };
  const half = lengthOf(window) / 2;
  return (
    <div className="flex items-center gap-0.5">
      <IconButton icon={ChevronLeft} label="Earlier" onClick={() => moveTo(end - half)} />
      <IconButton icon={ChevronRight} label="Later" disabled={!until} onClick={() => moveTo(end + half)} />
      <Button variant="ghost" size="small" disabled={!until} onClick={() => moveTo(now)}>
        Latest
      </Button>
    </div>
  );
}

export function Toolbar({
  namespaces,
  onRewind,
}: {
  namespaces: readonly string[];
  onRewind: () => void;
}): ReactNode {
  const [{ window, severity, namespace }, setAddress] = useAddress();
  return (
    <>
      <Segmented
        label="Window"
        value={window}
        onChange={(value) => void setAddress({ window: value, offset: null })}
        choices={WINDOWS.map((value) => ({ value, label: value }))}
      />
      <Mover />
      <Select
        label="Severity"
        value={severity}
        onChange={(value) => void setAddress({ severity: value, offset: null })}
        choices={[
          { value: "all", label: "All severities" },
          { value: "critical", label: "Critical" },
          { value: "warning", label: "Warning" },
        ]}
        className="max-sm:flex-1"
      />
      <Select
        label="Namespace"
        value={namespace}
        onChange={(value) => void setAddress({ namespace: value, offset: null })}
        choices={namespaceChoices(namespaces)}
        className="w-36 sm:w-40"
      />
      <Button icon={History} onClick={onRewind} className="relative">
        <span className="max-sm:sr-only">Rewind…</span>
      </Button>
    </>
  );
}
