// Which clusters a command's flags name, when they name several.
import type { Command } from "commander";
import { z } from "zod";
import { BadInput } from "@/lib/base/errors";
import { listInWords } from "@/lib/base/words";
import { DEMO_CLUSTERS } from "@/server/demo/fleet/names";
import { listOption, optionsOf, repeated, switchOption } from "@/server/flags";

const schema = z.object({
  contexts: listOption.transform((given) =>
    given
      .flatMap((text) => text.split(","))
      .map((name) => name.trim())
      .filter(Boolean),
  ),
  allContexts: switchOption,
  cluster: z.string().min(1, "expected the name of a cluster").optional(),
  kubeconfig: z.string().optional(),
  context: z.string().optional(),
  clusterName: z.string().optional(),
  demo: switchOption,
  demoFleet: switchOption,
  snapshot: listOption,
});

export function withContextFlags(command: Command): Command {
  return command
    .option(
      "--contexts <a,b>",
      "several clusters, named as their contexts; the first is the default",
      repeated,
    )
    .option("--all-contexts", "every context of the kubeconfig, the current one first");
}

export const pickedClusterOf = (command: Command): string | undefined => optionsOf(command, schema).cluster;

/** Empty unless `--contexts`, `--all-contexts` or `--demo-fleet` is given. */
export async function contextsOf(command: Command): Promise<string[]> {
  const { contexts, allContexts, kubeconfig, context, clusterName, demo, demoFleet, snapshot } = optionsOf(
    command,
    schema,
  );
  if (command.getOptionValueSource("contexts") === "cli" && contexts.length === 0)
    throw new BadInput("--contexts: expected the names of contexts, such as staging,prod");
  const [flag, rival] = Object.entries({
    "--demo-fleet": demoFleet,
    "--all-contexts": allContexts,
    "--contexts": contexts.length > 0,
  }).flatMap(([name, isGiven]) => (isGiven ? name : []));
  if (!flag) return [];
  const others = {
    "--context": context,
    "--cluster-name": clusterName,
    "--demo": demo,
    "--snapshot": snapshot.length > 0,
  };
  const [other = rival] = Object.entries(others).find(([, isGiven]) => isGiven) ?? [];
  if (other) throw new BadInput(`Give ${flag} or ${other}, not both.`);
  if (demoFleet) return [...DEMO_CLUSTERS];
  const known = (await import("@/server/kube/kubeconfig")).contextNames({ kubeconfig });
  if (known.length === 0)
    throw new BadInput(`${flag} needs a kubeconfig with contexts. Set KUBECONFIG, or give --kubeconfig.`);
  const unknown = contexts.find((name) => !known.includes(name));
  if (unknown)
    throw new BadInput(`The kubeconfig has no context "${unknown}". It has ${listInWords(known, 8)}.`);
  return allContexts ? known : [...new Set(contexts)];
}

export function noSuchCluster(name: string, names: readonly string[]): BadInput {
  return new BadInput(
    `--cluster: there is no cluster named "${name}". There ${names.length > 1 ? "are" : "is"} ${listInWords(names, 8)}.`,
  );
}
