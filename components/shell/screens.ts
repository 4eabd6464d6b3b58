import {
  Boxes,
  ChartGantt,
  Inbox,
  Layers,
  type LucideIcon,
  Globe,
  ShieldCheck,
  Workflow,
} from "lucide-react";
import { FLEET_PATH } from "@/components/live/place";
import { useLive } from "@/components/live/provider";
import type { Summary } from "@/lib/api/shell/summary";

export interface Screen {
  path: string;
  name: string;
  icon: LucideIcon;
  /** Opens it, after `g`. */
  key: string;
  tally?: keyof Summary["tallies"];
}

const SCREENS: readonly Screen[] = [
  { path: "/", name: "Triage", icon: Inbox, key: "t", tally: "triage" },
  { path: "/layers", name: "Layers", icon: Layers, key: "l", tally: "layers" },
  { path: "/tenants", name: "Tenants", icon: ShieldCheck, key: "n", tally: "tenants" },
  { path: "/operators", name: "Operators", icon: Workflow, key: "o", tally: "operators" },
  { path: "/timeline", name: "Timeline", icon: ChartGantt, key: "i" },
  { path: "/objects", name: "Objects", icon: Boxes, key: "b" },
];

const WITH_FLEET: readonly Screen[] = [
  ...SCREENS,
  { path: FLEET_PATH, name: "Fleet", icon: Globe, key: "f" },
];

export const useScreens = (): readonly Screen[] => (useLive().fleet.length > 0 ? WITH_FLEET : SCREENS);
