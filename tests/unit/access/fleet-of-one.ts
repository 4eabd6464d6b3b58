import type { Access } from "@/server/access/access";
import { Fleet } from "@/server/fleet/fleet";
import { WatchedCluster } from "@/server/fleet/watched";
import { History } from "@/server/history/history";
import type { Runtime } from "@/server/runtime";

export function fleetOfOne(runtime: Runtime, access: Access) {
  const history = new History(runtime, { retention: Infinity, maxSize: Infinity });
  return new Fleet([new WatchedCluster(runtime, history, access)], (headers) => access.identify(headers));
}
