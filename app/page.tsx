import type { Metadata } from "next";
import type { ReactNode } from "react";
import { TriageScreen } from "@/components/triage/triage-screen";

export const metadata: Metadata = { title: "Triage · Sluice" };

export default function TriagePage(): ReactNode {
  return <TriageScreen />;
}
