import type { Metadata } from "next";
import type { ReactNode } from "react";
import { LayersScreen } from "@/components/layers/screen";
import { preloadView } from "@/components/live/preload";

export const metadata: Metadata = { title: "Layers" };

export default function LayersPage(): ReactNode {
  preloadView("layers/graph");
  return <LayersScreen />;
}
