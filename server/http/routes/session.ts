import { formatTime } from "@/lib/cluster/time";
import type { Session } from "@/lib/views/shell/session";
import type { Route } from "@/server/http/route";

export const sessionRoute: Route = {
  method: "GET",
  path: "session",
  handle({ runtime, identity, scope, readOnly }) {
    const who =
      identity.via === "own-account" ? { groups: [] } : { user: identity.user, groups: identity.groups };
    const session: Session = { ...who, readOnly, now: formatTime(runtime.source.now()) };
    return Response.json({ ...session, coverage: runtime.contextFor(scope).cluster.coverage() });
  },
};
