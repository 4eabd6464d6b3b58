import type { Tally } from "@/lib/views/tally";
import type { ViewContext } from "@/lib/views/view";

export const triageViews = {};

export const triageTally: (context: ViewContext) => Tally | undefined = () => undefined;
