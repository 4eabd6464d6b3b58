import type { OperatorSettings } from "@/lib/operators/settings";
import { accessFor } from "@/server/access/modes";
import { sendAlerts } from "@/server/alerts/alerts";
import type { AlertOptions } from "@/server/alerts/options";
import { metricsFor } from "@/server/metrics/metrics";
import { keepWarm } from "@/server/precompute";
import { Runtime } from "@/server/runtime";
import type { Source } from "@/server/sources/source";
import { guard } from "./guard";
import { Limits } from "./limits";
import { listen, type Listening } from "./listen";
import { keepHeapSmall } from "./memory";
import { openApiRoute } from "./openapi";
import type { ServeOptions } from "./options";
import { type Pages, startPages } from "./pages";
import { probesFor } from "./probes";
import { probeHandler, requestHandler } from "./request-handler";
import { ROUTES } from "./routes";
import { History } from "@/server/history/history";
import type { HistoryOptions } from "@/server/history/options";

export interface Serving {
  url: string;
  metricsUrl?: string;
  stop(): Promise<void>;
}

export async function serve(
  source: Source,
  settings: OperatorSettings,
  options: ServeOptions,
  historyOptions: HistoryOptions,
  alertOptions?: AlertOptions,
): Promise<Serving> {
  const { host, port, metricsHost = host, metricsPort, basePath, readOnly } = options;
  keepHeapSmall(source.synced);
  const stopping = new AbortController();
  const runtime = new Runtime(source, settings);
  const history = new History(runtime, historyOptions);
  const access = accessFor(runtime, options, () => history.kindIds);
  const limits = new Limits(options);
  const probes = probesFor(runtime, metricsFor(runtime));
  globalThis.sluiceApi = guard({
    routes: [...ROUTES, openApiRoute(options)],
    runtime,
    history,
    access,
    limits,
    readOnly,
    stopping: stopping.signal,
  });

  // The pages start once the ports are known to be free, and an early request waits for them.
  let starting: Promise<Pages> | undefined;
  const started = (): Promise<Pages> => (starting ??= startPages(basePath));
  const pages: Pages = async (request, response) => (await started())(request, response);

  let dashboard: Listening | undefined;
  let metrics: Listening | undefined;
  const stop = async (): Promise<void> => {
    stopping.abort();
    await Promise.all([dashboard?.close(), metrics?.close(), history.stopped()]);
  };
  try {
    dashboard = await listen(requestHandler({ options, access, limits, probes, pages }), host, port);
    if (metricsPort !== undefined) metrics = await listen(probeHandler(probes), metricsHost, metricsPort);
    runtime.start(stopping.signal);
    history.start(stopping.signal, started());
    const url = dashboard.origin + basePath;
    if (alertOptions) {
      // Behind a proxy, Sluice's own address is of no use to a browser.
      const { externalUrl = options.auth === "none" ? url : undefined } = alertOptions;
      sendAlerts(runtime, history.tracker, { ...alertOptions, externalUrl }, stopping.signal);
    }
    keepWarm(runtime, stopping.signal);
    await started();
    return { url, metricsUrl: metrics && `${metrics.origin}/metrics`, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
