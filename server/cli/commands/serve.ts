import { Command } from "commander";
import type { SourceInfo } from "@/lib/api/view";
import { alertOptionsOf, withAlertFlags } from "@/server/alerts/options";
import { openSource, withSourceFlags } from "@/server/cli/source";
import { writeText } from "@/server/cli/terminal";
import { serveOptionsOf, withServeFlags } from "@/server/http/options";
import { historyOptionsOf, withRecordingFlags } from "@/server/history/options";
import { withHelp } from "@/server/cli/help";

function describe({ mode, name }: SourceInfo): string {
  return mode === "demo" ? "the demo" : `${mode === "live" ? "cluster" : "snapshot"} ${name}`;
}

/** A second signal finds no listener, and so ends the process at once. */
function nextStopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    process.once("SIGTERM", resolve).once("SIGINT", resolve);
  });
}

export const serveCommand: Command = withAlertFlags(
  withRecordingFlags(withServeFlags(withSourceFlags(new Command("serve")))),
)
  .description("serve the dashboard (the default)")
  .action(async () => {
    const options = serveOptionsOf(serveCommand);
    const alerts = alertOptionsOf(serveCommand);
    const { source, settings, isFallback } = await openSource(serveCommand, "demo");
    const history = historyOptionsOf(serveCommand, source.info.mode);
    const stopSignal = nextStopSignal();
    // Loaded only now, so that reports start without the web server.
    const [{ serve }, { log }] = await Promise.all([import("@/server/http/serve"), import("@/server/log")]);
    // A demo that nobody asked for must not page anyone.
    const mayAlert = source.info.mode !== "snapshot" && !isFallback;
    if (alerts && !mayAlert) log.warn("No alerts are sent, since --alertmanager needs a cluster or --demo");
    const serving = await serve(source, settings, options, history, mayAlert ? alerts : undefined);

    const { info } = source;
    const { auth, readOnly } = options;
    // A terminal needs only the sentence; a log collector, the fields too.
    if (!process.stderr.isTTY) {
      log.info(
        { url: serving.url, metrics: serving.metricsUrl, source: info.mode, auth, readOnly },
        "serving",
      );
    }
    writeText(process.stdout, `Sluice is serving ${describe(info)} at ${serving.url}`);

    log.info({ signal: await stopSignal }, "stopping");
    await serving.stop();
    // Next.js keeps timers of its own.
    process.exit(0);
  });

withHelp(serveCommand, {
  examples: {
    "The cluster of your current context, at http://127.0.0.1:3000": "sluice",
    "Look around without a cluster": "sluice serve --demo",
    "For a team: each viewer sees what their own token may list":
      "sluice serve --auth token --host 0.0.0.0 --read-only",
  },
  notes:
    "With no cluster configured at all, it serves the demo. It refuses to listen beyond loopback with --auth none, or with --auth proxy and no proxy secret. --auth token needs a cluster to verify tokens. --auth proxy does serve a snapshot or the demo, and everyone whom the proxy signs in then sees all of it.",
});
