import { BadInput } from "@/lib/cluster/errors";
import type { Source } from "@/server/sources/source";

export function demoSource(): Source {
  throw new BadInput("The demo is not built yet.");
}
