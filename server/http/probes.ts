import type { ServerResponse } from "node:http";
import type { Registry } from "prom-client";
import { SluiceError } from "@/lib/base/errors";
import { SECOND } from "@/lib/base/time";
import type { Fleet } from "@/server/fleet/fleet";
import { Member } from "@/server/fleet/member";

export type Probe = (response: ServerResponse) => void | Promise<void>;

function send(response: ServerResponse, type: string, body: string): void {
  response.writeHead(200, { "Content-Type": type, "Cache-Control": "no-store" }).end(body);
}

const LONGEST_WAIT_FOR_THE_REST = 30 * SECOND;

/** Once there is something to show, a cluster that is away or slow does not keep the others from being served. */
function isReady({ clusters, watched }: Fleet, uptime: number): boolean {
  const runtimes = watched.map(({ runtime }) => runtime);
  const canShow =
    runtimes.some(({ ready }) => ready) || clusters.some((cluster) => cluster instanceof Member);
  const isSettled = runtimes.every(({ ready, source }) => ready || source.problem() !== undefined);
  return canShow && (isSettled || uptime > LONGEST_WAIT_FOR_THE_REST);
}

/** The only addresses that need no identity. They name no object. */
export function probesFor(fleet: Fleet, metrics: Registry): ReadonlyMap<string, Probe> {
  const started = performance.now();
  const ok: Probe = (response) => send(response, "text/plain; charset=utf-8", "ok\n");
  // It stays ready through an outage: that is when people need the page that says what is stale.
  const ready: Probe = (response) => {
    if (!isReady(fleet, performance.now() - started))
      throw new SluiceError(503, "not-ready", "The first sync with the cluster is not done.");
    return ok(response);
  };
  return new Map<string, Probe>([
    ["/healthz", ok],
    ["/readyz", ready],
    ["/metrics", async (response) => send(response, metrics.contentType, await metrics.metrics())],
  ]);
}
