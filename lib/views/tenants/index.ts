import type { Tally } from "@/lib/views/tally";
import type { ViewContext } from "@/lib/views/view";

export const tenantsViews = {};

export const tenantsTally: (context: ViewContext) => Tally | undefined = () => undefined;
