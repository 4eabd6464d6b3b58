import { Command } from "commander";
import type { SourceInfo } from "@/lib/api/view";
import { count } from "@/lib/base/words";
import { alertOptionsOf, withAlertFlags } from "@/server/alerts/options";
import { findClusters, withSourceFlags } from "@/server/cli/source";
import { writeText } from "@/server/cli/terminal";
import { memberOptionsOf, withMemberFlags } from "@/server/fleet/options";
import { serveOptionsOf, withServeFlags } from "@/server/http/options";
import { historyOptionsOf, withRecordingFlags } from "@/server/history/options";
import { withHelp } from "@/server/cli/help";

function describe(names: readonly string[], first: SourceInfo | undefined): string {
  if (!first || names.length > 1)
    return count(names.length, first?.mode === "demo" ? "demo cluster" : "cluster");
  const { mode, name } = first;
  return mode === "demo" ? "the demo" : `${mode === "live" ? "cluster" : "snapshot"} ${name}`;
}

/** A second signal finds no listener, and so ends the process at once. */
function nextStopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    process.once("SIGTERM", resolve).once("SIGINT", resolve);
  });
}

export const serveCommand: Command = withAlertFlags(
  withRecordingFlags(withServeFlags(withMemberFlags(withSourceFlags(new Command("serve"))))),
)
  .description("serve the dashboard (the default)")
  .action(async () => {
    const options = serveOptionsOf(serveCommand);
    const alerts = alertOptionsOf(serveCommand);
    const membership = memberOptionsOf(serveCommand);
    const { found, settings, isFallback } = await findClusters(serveCommand, membership);
    const info = found[0]?.source?.info;
    const mode = info?.mode ?? "live";
    const history = historyOptionsOf(serveCommand, mode);
    const stopSignal = nextStopSignal();
    // Loaded only now, so that reports start without the web server.
    const [{ serve }, { assembleFleet }, { log }] = await Promise.all([
      import("@/server/http/serve"),
      import("@/server/fleet/assemble"),
      import("@/server/log"),
    ]);
    const fleet = assembleFleet({ found, members: membership.members, settings, access: options, history });
    for (const one of found)
      if (!one.source) log.warn({ cluster: one.name, cause: one.problem }, "This context cannot be used");
    // A demo that nobody asked for must not page anyone.
    const mayAlert = found.length > 0 && mode !== "snapshot" && !isFallback;
    if (alerts && !mayAlert) log.warn("No alerts are sent, since --alertmanager needs a cluster or --demo");
    const serving = await serve(fleet, options, mayAlert ? alerts : undefined);

    const { auth, readOnly } = options;
    // A terminal needs only the sentence; a log collector, the fields too.
    if (!process.stderr.isTTY) {
      log.info({ url: serving.url, metrics: serving.metricsUrl, source: mode, auth, readOnly }, "serving");
    }
    writeText(process.stdout, `Sluice is serving ${describe(fleet.names, info)} at ${serving.url}`);

    log.info({ signal: await stopSignal }, "stopping");
    await serving.stop();
    // Next.js keeps timers of its own.
    process.exit(0);
  });

withHelp(serveCommand, {
  examples: {
    "The cluster of your current context, at http://127.0.0.1:3000": "sluice",
    "Look around without a cluster": "sluice serve --demo",
    "The same, with three clusters": "sluice serve --demo-fleet",
    "Two clusters in one inbox": "sluice serve --contexts staging,prod",
    "For a team: each viewer sees what their own token may list":
      "sluice serve --auth token --host 0.0.0.0 --read-only",
  },
  notes:
    "With no cluster configured at all, it serves the demo. It refuses to listen beyond loopback with --auth none, or with --auth proxy and no proxy secret. --auth token needs a cluster to verify tokens. --auth proxy does serve a snapshot or the demo, and everyone whom the proxy signs in then sees all of it.",
});
