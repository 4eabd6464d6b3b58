import type { Metadata } from "next";
import type { ReactNode } from "react";
import { preloadViews } from "@/components/live/preload";
import { INBOX } from "@/components/triage/params";
import { TriageScreen } from "@/components/triage/triage-screen";
import { addressOf } from "@/lib/api/address";

export const metadata: Metadata = { title: "Triage · Sluice" };

export default async function TriagePage({
  searchParams,
}: {
  searchParams: Promise<object>;
}): Promise<ReactNode> {
  const isFiltered = Object.keys(await searchParams).some(
    (name) => !["finding", "at", "cluster"].includes(name),
  );
  if (!isFiltered) await preloadViews(addressOf("findings", INBOX));
  return <TriageScreen />;
}
