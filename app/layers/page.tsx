import type { Metadata } from "next";
import type { ReactNode } from "react";
import { LayersScreen } from "@/components/layers/screen";
import { preloadViews } from "@/components/live/preload";

export const metadata: Metadata = { title: "Layers" };

export default async function LayersPage(): Promise<ReactNode> {
  await preloadViews("layers/graph");
  return <LayersScreen />;
}
