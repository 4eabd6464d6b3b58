import type { Command } from "commander";
import { clustersAsText } from "@/server/cli/text/clusters";
import { withReaders } from "@/server/cli/fleet";
import { withHelp } from "@/server/cli/help";
import { printerOf, reportCommand } from "@/server/cli/report";

export const clustersCommand: Command = reportCommand("clusters", "each cluster and its state").action(
  async () => {
    const print = printerOf(clustersCommand);
    await withReaders(clustersCommand, async (fleet) => {
      const reply = await fleet.gather("clusters");
      await print(reply, () => clustersAsText(reply.clusters));
    });
  },
);

withHelp(clustersCommand, {
  examples: {
    "Every context of your kubeconfig": "sluice clusters --all-contexts",
    "The members of a hub": "sluice clusters --server https://sluice.example.com",
  },
});
