import { createContext, useContext } from "react";
import type { GraphNode } from "@/lib/flux/graph/node";
import type { Statuses } from "@/lib/flux/graph/picture/select";
import type { Address, Go } from "./address";

/** What every part of the screen reads. */
export interface Estate {
  nodes: readonly GraphNode[];
  statuses: Statuses;
  address: Address;
  go: Go;
  select: (id: string) => void;
}

export const EstateContext = createContext<Estate | undefined>(undefined);

export function useEstate(): Estate {
  const estate = useContext(EstateContext);
  if (!estate) throw new Error("This belongs inside the Layers screen.");
  return estate;
}
