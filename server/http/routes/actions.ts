import { MOST_STEPS } from "@/lib/actions/limits";
import { actionRequest, runRequest } from "@/lib/actions/request";
import { parseWith } from "@/lib/input/schema";
import { type Actor, writableGateway } from "@/server/actions/actor";
import { streamPlan } from "@/server/actions/stream";
import { writeStep } from "@/server/actions/write";
import { type Call, EVENT_STREAM_HEADERS, type Route } from "@/server/http/route";

const BYTES_PER_STEP = 1024;

function actorOf({ runtime: { source }, identity, scope, readOnly }: Call): Actor {
  const name = identity.via === "own-account" ? "the local user" : identity.user;
  const actor = { source, identity, name, scope, readOnly };
  // Where there are no actions at all, say that rather than what is wrong with the request.
  writableGateway(actor);
  return actor;
}

const act: Route = {
  method: "POST",
  path: "actions",
  async handle(call) {
    const actor = actorOf(call);
    const { reason, ...step } = parseWith(actionRequest, call.body);
    const result = await writeStep(actor, step, reason);
    const outcome =
      "skipped" in result
        ? { state: "skipped", message: result.skipped }
        : step.action === "suspend"
          ? { state: "done" }
          : { state: "requested", requestedAt: result.written.token };
    const coverage = call.runtime.contextFor(call.scope).cluster.coverage();
    return Response.json({ action: step.action, ref: step.ref, ...outcome, coverage });
  },
};

const run: Route = {
  method: "POST",
  path: "actions/run",
  maxBodyBytes: MOST_STEPS * BYTES_PER_STEP,
  handle(call) {
    const stream = streamPlan(actorOf(call), parseWith(runRequest, call.body), call);
    return new Response(stream, { headers: EVENT_STREAM_HEADERS });
  },
};

export const actionsRoutes: Route[] = [act, run];
