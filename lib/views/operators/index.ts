import type { Tally } from "@/lib/views/tally";
import type { ViewContext } from "@/lib/views/view";

export const operatorsViews = {};

export const operatorsTally: (context: ViewContext) => Tally | undefined = () => undefined;
