import type { Command } from "commander";
import { z } from "zod";
import { UNPAGED } from "@/lib/api/params";
import type { SeverityCounts } from "@/lib/api/triage/findings";
import { BadInput } from "@/lib/base/errors";
import { parseMoment } from "@/lib/history/moment";
import { failOnOption, gate } from "@/server/cli/fail-on";
import { clusterNamesOf, requireSomeRead, withReaders } from "@/server/cli/fleet";
import { withHelp } from "@/server/cli/help";
import { atOf } from "@/server/cli/past";
import { printerOf, report, reportCommand } from "@/server/cli/report";
import { findingsAsText, fleetFindingsAsText } from "@/server/cli/text/findings";
import { allNamespacesFlag, optionsOf, switchOption } from "@/server/flags";

const options = z.object({
  failOn: failOnOption,
  namespace: z.string().optional(),
  all: switchOption,
});

type Options = z.output<typeof options>;

interface Verdict {
  counts: SeverityCounts;
  /** Why having no finding would prove nothing. */
  unread?: string;
}

function reportOne({ namespace, all }: Options): Promise<Verdict> {
  return report(
    triageCommand,
    "findings",
    { namespace },
    (reply, { now, source }) => findingsAsText(reply, now, all, source.lacksStatus),
    ({ noNamespace }) => {
      if (noNamespace) throw new BadInput(noNamespace);
    },
  );
}

async function reportFleet({ namespace, all }: Options, names: readonly string[]): Promise<Verdict> {
  const [print, at] = [printerOf(triageCommand), atOf(triageCommand)];
  const reply = await withReaders(
    triageCommand,
    (fleet) => fleet.gather("fleet/findings", { namespace, ...UNPAGED }),
    names,
  );
  const { clusters, counts, noNamespace } = reply;
  const reasons = clusters.flatMap(({ name, problem }) => (problem ? `${name}: ${problem}` : []));
  requireSomeRead(clusters);
  if (noNamespace) throw new BadInput(noNamespace);
  await print(reply, () =>
    fleetFindingsAsText(reply, at ? parseMoment("--at", at, Date.now()) : Date.now(), all),
  );
  return { counts, unread: reasons[0] };
}

export const triageCommand: Command = reportCommand("triage", "root causes, most urgent first")
  .option("--fail-on <severity>", "exit 1 on a finding of this severity or worse: warning or critical")
  .option("-n, --namespace <name>", "only causes that lie in this namespace or block something in it")
  .addOption(allNamespacesFlag())
  .option("--all", "print every victim, whole messages, and the details of info findings")
  .action(async () => {
    const given = optionsOf(triageCommand, options);
    const names = await clusterNamesOf(triageCommand);
    const { counts, unread } = await (names.length > 1 ? reportFleet(given, names) : reportOne(given));
    gate(given.failOn, counts, unread);
  });

withHelp(triageCommand, {
  examples: {
    "Several clusters, with one row for a cause that they share": "sluice triage --contexts staging,prod",
    "What is stuck, why, and the fix": "sluice triage",
    "Without access to the cluster, from what kubectl prints":
      "kubectl get kustomizations,helmreleases,gitrepositories -A -o yaml | sluice triage --snapshot -",
    "In CI, with the token in SLUICE_TOKEN":
      "sluice triage --server https://sluice.example.com -n shop --fail-on critical",
    "As it was two hours ago": "sluice triage --at 2h",
  },
  withoutVariable: ["--all-namespaces"],
  failsWhen:
    "--fail-on is given and there is such a finding. With --fail-on it exits 2, never 0, if it could not read what it was to judge",
});
