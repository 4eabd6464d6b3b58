import { Command } from "commander";
import { z } from "zod";
import { isFleetViewName } from "@/lib/api/registry";
import { BadInput, messageOf, NotFound } from "@/lib/base/errors";
import { listInWords } from "@/lib/base/words";
import { type FleetReader, withReaders } from "@/server/cli/fleet";
import { withHelp } from "@/server/cli/help";
import { keepOpen } from "@/server/cli/keep-open";
import { withReaderFlags } from "@/server/cli/report";
import { writeText } from "@/server/cli/terminal";
import { listOption, optionsOf } from "@/server/flags";
import type { Ask } from "@/server/mcp/tools";

function askOf(open: () => Promise<FleetReader>): Ask {
  return async (view, params, { cluster, at }) => {
    const fleet = await open();
    if (isFleetViewName(view)) return fleet.gather(view, params, at);
    const names = fleet.clusters.map(({ name }) => name);
    const reader = fleet.clusters[cluster ? names.indexOf(cluster) : 0];
    if (!reader) throw new NotFound(`There is no cluster named "${cluster}", only ${listInWords(names, 8)}.`);
    return reader.ask(view, params, at);
  };
}

export const mcpCommand: Command = withReaderFlags(new Command("mcp"))
  .description("serve read-only MCP tools on standard input and output")
  .action(async () => {
    const { snapshot, katalog } = optionsOf(
      mcpCommand,
      z.object({ snapshot: listOption, katalog: listOption }),
    );
    if ([...snapshot, ...katalog].includes("-"))
      throw new BadInput("Standard input carries the client's messages, so name a file in place of -.");
    const [{ serveStdio }, { mcpServer }] = await Promise.all([
      import("@modelcontextprotocol/server/stdio"),
      import("@/server/mcp/server"),
    ]);
    const left = new Promise<void>((resolve) => process.stdin.once("end", resolve).once("close", resolve));
    const open = keepOpen<FleetReader>((work) => withReaders(mcpCommand, work), left);
    // The client is answered at once: it would give up on a large cluster's first sync, and never restart a server.
    const server = serveStdio(() => mcpServer(askOf(open)));
    const opened = open().catch((error: unknown) => {
      if (error instanceof BadInput) throw error;
      writeText(process.stderr, `sluice: ${messageOf(error)} Each call tries again.`);
    });
    await Promise.race([left, opened.then(() => left)]).finally(() => server.close());
    // A first sync may still be running.
    process.exit(0);
  });

withHelp(mcpCommand, {
  examples: {
    "The command to give an MCP client, for one cluster": "sluice mcp --context production",
    "Through a running Sluice, with its history, and the token in SLUICE_TOKEN":
      "sluice mcp --server https://sluice.example.com",
    "Try the tools without a cluster": "sluice mcp --demo",
  },
  notes:
    "It runs until the client closes standard input. A running Sluice serves the same tools at /api/v1/mcp.",
});
