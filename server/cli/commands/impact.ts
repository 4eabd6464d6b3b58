import type { Command } from "commander";
import { z } from "zod";
import { type ImpactSection, sectionsOf } from "@/lib/api/layers/impact-sections";
import type { ImpactReply } from "@/lib/api/layers/prune";
import { BadInput } from "@/lib/base/errors";
import { count } from "@/lib/base/words";
import { parseRef, refId } from "@/lib/store/ref";
import { failOnOption, gate } from "@/server/cli/fail-on";
import { report, reportCommand } from "@/server/cli/report";
import { paint, table, TONE_STYLES } from "@/server/cli/terminal";
import { optionsOf, switchOption } from "@/server/flags";
import { withHelp } from "@/server/cli/help";

function sectionAsText({ title, tone, entries, total }: ImpactSection): string {
  const rows = entries.map(({ ref, reason }) => [refId(ref), reason]);
  return `${paint(TONE_STYLES[tone], `${title} (${total})`)}\n${table(["OBJECT", "WHY"], rows)}`;
}

function asText(impact: ImpactReply): string {
  const { target, removal, deleted, unknown, partial, warnings, notes } = impact;
  const headline =
    removal === "drop"
      ? `Dropping ${refId(target)} from Git would delete ${count(deleted.length, "object")}`
      : `Deleting ${refId(target)} would delete ${count(deleted.length, "other object")}`;
  return [
    paint("bold", `${headline}${unknown.length > 0 ? `, and perhaps ${unknown.length} more` : ""}.`),
    ...warnings.map((warning) => paint("yellow", warning)),
    ...(partial
      ? [paint("yellow", "Some kinds could not be searched, so more may go. The notes name them.")]
      : []),
    ...sectionsOf(impact).map(sectionAsText),
    notes.map((note) => `Note: ${note}`).join("\n"),
  ].join("\n\n");
}

export const impactCommand: Command = reportCommand(
  "impact",
  "what deleting an object destroys; deletes nothing",
)
  .argument("<ref>", "Kind/namespace/name, or Kind/name")
  .option("-n, --namespace <name>", "the namespace of a Kind/name, as for kubectl")
  .option("--drop", "as if it were removed from Git or its chart, and its layer reconciled")
  .option(
    "--fail-on <severity>",
    "exit 1 if data is lost or may be (critical), or if anything else is deleted too (warning)",
  )
  .action(async (given: string, { namespace }: { namespace?: string }) => {
    const { drop, failOn } = optionsOf(impactCommand, z.object({ drop: switchOption, failOn: failOnOption }));
    // A mistyped reference is reported before the cluster is read.
    const named = parseRef(given);
    if (namespace && named.namespace && named.namespace !== namespace)
      throw new BadInput(`${given} is not in namespace ${namespace}. Name the namespace once.`);
    const ref = namespace && !named.namespace ? given.replace("/", `/${namespace}/`) : given;
    const impact = await report(impactCommand, "impact", { ref, drop }, asText);
    const { totals, targetHoldsData = false, warnings, incomplete } = impact;
    const critical = totals.dataLost + totals.dataAtRisk + totals.deletedAtRisk + Number(targetHoldsData);
    const warning = totals.deleted + totals.unknown + totals.stranded + warnings.length;
    gate(failOn, { critical, warning }, incomplete);
  });

withHelp(impactCommand, {
  examples: {
    "What would deleting this Kustomization destroy?": "sluice impact Kustomization/flux-system/apps",
    "What if this release were removed from Git?": "sluice impact helmrelease/postgres -n db --drop",
    "In CI: fail if data would be lost": "sluice impact Namespace/shop --drop --fail-on critical",
  },
  failsWhen:
    "--fail-on is given and the deletion goes that far. With that flag it exits 2, never 0, if it could not see all that goes",
  withoutVariable: ["--namespace"],
});
