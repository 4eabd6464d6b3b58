import { setMaxListeners } from "node:events";
import { sendAlerts } from "@/server/alerts/alerts";
import type { AlertOptions } from "@/server/alerts/options";
import type { Fleet } from "@/server/fleet/fleet";
import { loggingAs } from "@/server/log";
import { metricsFor } from "@/server/metrics/metrics";
import { keepWarm } from "@/server/precompute";
import { guard } from "./guard";
import { Limits } from "./limits";
import { listen, type Listening } from "./listen";
import { MCP_ROUTE } from "./mcp";
import { keepHeapSmall } from "./memory";
import { openApiRoute } from "./openapi";
import type { ServeOptions } from "./options";
import { type Pages, startPages } from "./pages";
import { probesFor } from "./probes";
import { probeHandler, requestHandler } from "./request-handler";
import { ROUTES } from "./routes";

export interface Serving {
  url: string;
  metricsUrl?: string;
  stop(): Promise<void>;
}

export async function serve(
  fleet: Fleet,
  options: ServeOptions,
  alertOptions?: AlertOptions,
): Promise<Serving> {
  const { host, port, metricsHost = host, metricsPort, basePath, readOnly } = options;
  const { watched, identify } = fleet;
  keepHeapSmall();
  const stopping = new AbortController();
  // Each cluster's parts listen to it.
  setMaxListeners(0, stopping.signal);
  const limits = new Limits(options);
  const metered = watched.map((one) => ({ runtime: one.runtime, cluster: fleet.nameToShow(one) }));
  const probes = probesFor(fleet, metricsFor(metered));
  const routes = [...ROUTES, openApiRoute(options), MCP_ROUTE];
  globalThis.sluiceApi = guard({ routes, fleet, limits, readOnly, stopping: stopping.signal });
  globalThis.sluiceClusters = fleet.names;

  // The pages start once the ports are known to be free, and an early request waits for them.
  let starting: Promise<Pages> | undefined;
  const started = (): Promise<Pages> => (starting ??= startPages(basePath));
  const pages: Pages = async (request, response) => (await started())(request, response);

  let dashboard: Listening | undefined;
  let metrics: Listening | undefined;
  const stop = async (): Promise<void> => {
    stopping.abort();
    await Promise.all([
      dashboard?.close(),
      metrics?.close(),
      ...watched.map(({ history }) => history.stopped()),
    ]);
  };
  try {
    dashboard = await listen(requestHandler({ options, identify, limits, probes, pages }), host, port);
    if (metricsPort !== undefined) metrics = await listen(probeHandler(probes), metricsHost, metricsPort);
    const url = dashboard.origin + basePath;
    // Behind a proxy, Sluice's own address is of no use to a browser.
    const externalUrl = alertOptions?.externalUrl ?? (options.auth === "none" ? url : undefined);
    const pagesStarted = started();
    for (const cluster of watched) {
      const { runtime, history } = cluster;
      const name = fleet.nameToShow(cluster);
      loggingAs(name, () => {
        runtime.start(stopping.signal);
        history.start(stopping.signal, pagesStarted);
        if (alertOptions) {
          const linkedCluster = name ?? alertOptions.linkedCluster;
          sendAlerts(
            runtime,
            history.tracker,
            { ...alertOptions, externalUrl, linkedCluster },
            stopping.signal,
          );
        }
        keepWarm(runtime, stopping.signal);
      });
    }
    await pagesStarted;
    return { url, metricsUrl: metrics && `${metrics.origin}/metrics`, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
