"use client";

import { createContext, type ReactNode, useCallback, useContext, useState } from "react";
import { ClockProvider } from "@/components/live/clock";
import { Connected, type Live, useLive } from "@/components/live/provider";
import { later } from "@/components/ui/lazy";
import type { Intent } from "./intent";

const PlanDialog = later(async () => (await import("./plan-dialog")).PlanDialog);

interface Opened {
  intent: Intent;
  /** Where its button was. The plan is made and run there, whatever the address becomes. */
  live: Live;
}

const OpenPlan = createContext<(opened: Opened) => void>(() => {
  throw new Error("This belongs inside a PlanProvider.");
});

/** Holds the dialog above every screen, so that a running plan outlives its button, its finding and its page. */
export function PlanProvider({ children }: { children: ReactNode }): ReactNode {
  const [opened, setOpened] = useState<Opened>();
  return (
    <OpenPlan value={setOpened}>
      {children}
      {opened && (
        <Connected to={opened.live}>
          <ClockProvider>
            <PlanDialog intent={opened.intent} onClose={() => setOpened(undefined)} />
          </ClockProvider>
        </Connected>
      )}
    </OpenPlan>
  );
}

export function useOpenPlan(): (intent: Intent) => void {
  const open = useContext(OpenPlan);
  const live = useLive();
  return useCallback((intent) => open({ intent, live }), [open, live]);
}
