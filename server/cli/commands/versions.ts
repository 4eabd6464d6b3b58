import type { Command } from "commander";
import { z } from "zod";
import type { AppRow, VersionsReply } from "@/lib/api/fleet/versions";
import { UNPAGED } from "@/lib/api/params";
import { count, listInWords } from "@/lib/base/words";
import { requireSomeRead, withReaders } from "@/server/cli/fleet";
import { withHelp } from "@/server/cli/help";
import { printerOf, reportCommand } from "@/server/cli/report";
import { paint } from "@/server/cli/terminal";
import { unreadAsText } from "@/server/cli/text/clusters";
import { optionsOf, switchOption } from "@/server/flags";

const options = z.object({ all: switchOption });

function rowAsText({ id, variants, absent, differences }: AppRow): string {
  const lines = variants.flatMap(({ clusters, revision, chart, images = [], state }) => [
    `  ${listInWords(clusters, 8)}: ${chart ?? revision ?? "nothing applied yet"}${state === "ready" ? "" : paint("yellow", ` (${state})`)}`,
    ...images.map((image) => paint("dim", `    ${image}`)),
  ]);
  const heading = `${paint("bold", id)}${differences.length > 0 ? paint("dim", `  differs in ${listInWords(differences, 4)}`) : ""}`;
  return [heading, ...lines, ...(absent.length > 0 ? [`  ${listInWords(absent, 8)}: not there`] : [])].join(
    "\n",
  );
}

function asText({ items, clusters, differing }: VersionsReply): string {
  const verdict = `${count(differing, "app differs", "apps differ")} between the clusters that could be read.`;
  return [...items.map(rowAsText), [paint("bold", verdict), ...unreadAsText(clusters)].join("\n")].join(
    "\n\n",
  );
}

export const versionsCommand: Command = reportCommand(
  "versions",
  "what runs where: the apps that differ between clusters",
)
  .argument("[words...]", "only apps whose Kind/namespace/name holds every word")
  .option("--all", "list the apps that are the same everywhere too")
  .action(async (words: string[]) => {
    const { all } = optionsOf(versionsCommand, options);
    const print = printerOf(versionsCommand);
    await withReaders(versionsCommand, async (fleet) => {
      const differing = !all && fleet.clusters.length > 1;
      const reply = await fleet.gather("fleet/versions", { q: words.join(" "), differing, ...UNPAGED });
      requireSomeRead(reply.clusters);
      await print(reply, () => asText(reply));
    });
  });

withHelp(versionsCommand, {
  examples: {
    "What is in staging and not yet in production": "sluice versions --contexts staging,prod",
    "One app across a hub's clusters": "sluice versions checkout --all --server https://sluice.example.com",
  },
});
