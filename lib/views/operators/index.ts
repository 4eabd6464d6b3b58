import type { Tally } from "@/lib/views/tally";
import type { ViewContext } from "@/lib/views/view";
import { decisionsView } from "./decisions";

export const operatorsViews = { decisions: decisionsView };

export const operatorsTally: (context: ViewContext) => Tally | undefined = () => undefined;
