import type { Metadata } from "next";
import type { ReactNode } from "react";
import { LayersScreen } from "@/components/layers/screen";

export const metadata: Metadata = { title: "Layers" };

export default function LayersPage(): ReactNode {
  return <LayersScreen />;
}
