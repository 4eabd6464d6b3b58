import { pipeline } from "node:stream/promises";
import { Command, Option } from "commander";
import { withReader, withReaderFlags } from "@/server/cli/report";
import { withHelp } from "@/server/cli/help";

export const snapshotCommand: Command = withReaderFlags(new Command("snapshot"))
  .description("write a redacted snapshot to standard output")
  .addOption(new Option("-o, --output <format>", "a snapshot is always JSON").choices(["json"]))
  .action(() =>
    withReader(snapshotCommand, async (reader) =>
      pipeline(await reader.snapshot(), process.stdout, { end: false }),
    ),
  );

withHelp(snapshotCommand, {
  examples: {
    "Save the cluster, to read with --snapshot": "sluice snapshot > incident.json",
    "As it was during the night": "sluice snapshot --at 2026-03-01T03:00:00Z > incident.json",
  },
  withoutVariable: ["--output"],
});
