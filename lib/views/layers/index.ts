import type { Tally } from "@/lib/views/tally";
import type { ViewContext } from "@/lib/views/view";

export const layersViews = {};

export const layersTally: (context: ViewContext) => Tally | undefined = () => undefined;
