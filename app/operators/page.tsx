import type { Metadata } from "next";
import type { ReactNode } from "react";
import { OperatorsScreen } from "@/components/operators/operators-screen";

export const metadata: Metadata = { title: "Operators · Sluice" };

export default function OperatorsPage(): ReactNode {
  return <OperatorsScreen />;
}
