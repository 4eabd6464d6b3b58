import { resolve } from "node:path";
import type { Command } from "commander";
import { z } from "zod";
import type { ClusterFlags } from "@/lib/base/command";
import { BadInput } from "@/lib/base/errors";
import { parseTime } from "@/lib/base/time";
import { checkSettings } from "@/lib/operators/check-settings";
import { type OperatorSettings, SEMANTICS } from "@/lib/operators/settings";
import { readSnapshot } from "@/lib/snapshot/read";
import { listOption, optionsOf, repeated, switchOption } from "@/server/flags";
import { serveOptionsOf } from "@/server/http/options";
import { IN_CLUSTER } from "@/server/kube/in-cluster";
import { openFiles, readFiles } from "@/server/sources/files";
import { heapGuard } from "@/server/sources/heap";
import { snapshotSource } from "@/server/sources/snapshot";
import type { Source } from "@/server/sources/source";
import { NAMESPACE_NAME } from "@/server/kube/paths";

const NOT_A_TIME = "expected a time such as 2026-03-01T12:00:00Z";

const sourceOptions = z.object({
  kubeconfig: z.string().optional(),
  context: z.string().optional(),
  clusterName: z
    .string()
    .regex(/^\P{C}{1,253}$/u, "expected a name such as prod-eu")
    .optional(),
  watchNamespace: listOption.pipe(
    z.array(z.string().regex(NAMESPACE_NAME, "expected the name of a namespace")),
  ),
  /** Of the commands that have `-n`. */
  namespace: z.string().optional(),
  snapshot: listOption,
  demo: switchOption,
  now: z
    .string()
    .regex(/^\d{4}-\d\d-\d\d/, NOT_A_TIME)
    .transform(parseTime)
    .pipe(z.number(NOT_A_TIME))
    .optional(),
  semantics: z.enum(SEMANTICS).default("documented"),
  katalog: listOption,
  runtimeUrl: listOption,
});

type SourceOptions = z.output<typeof sourceOptions>;

export function withSourceFlags(command: Command): Command {
  return command
    .option("--kubeconfig <file>", "kubeconfig file (default: as kubectl, else in-cluster credentials)")
    .option("--context <name>", "kubeconfig context (default: the current one)")
    .option(
      "--cluster-name <name>",
      "what pages, alerts and the history call the cluster; printed commands keep the real context (default: the context, or in-cluster)",
    )
    .option(
      "--watch-namespace <name>",
      "watch only this namespace; repeatable (default: all that may be listed)",
      repeated,
    )
    .option(
      "--snapshot <file>",
      "read a file, an archive, a folder or - instead of a cluster; repeatable",
      repeated,
    )
    .option("--demo", "use the built-in demo cluster")
    .option("--now <time>", "the clock for a snapshot (default: when it was taken)")
    .option(
      "--semantics <reading>",
      "read Orkestra as documented (default) or as its runtime behaves: documented|runtime",
    )
    .option("--katalog <file>", "add or override an Orkestra Katalog; repeatable", repeated)
    .option(
      "--runtime-url <[katalog=]url>",
      "read an Orkestra runtime's queues here, not through the Pod proxy; repeatable",
      repeated,
    );
}

// The demo and the Kubernetes client load only when chosen: the client alone takes a second.
async function openDemo(): Promise<Source> {
  return (await import("@/server/demo/source")).demoSource();
}

async function choose(options: SourceOptions, settings: OperatorSettings): Promise<Source | undefined> {
  const { snapshot, demo, now } = options;
  if (demo && snapshot.length > 0) throw new BadInput("Give --demo or --snapshot, not both.");
  if (options.watchNamespace.length > 0 && (demo || snapshot.length > 0))
    throw new BadInput("--watch-namespace needs a cluster. To narrow a report, give -n.");
  if (snapshot.length > 0)
    return snapshotSource(readSnapshot(await openFiles(snapshot), { reserve: heapGuard() }), now);
  if (now !== undefined) throw new BadInput("--now sets the clock of a snapshot, so it needs --snapshot.");
  return demo ? openDemo() : (await import("@/server/sources/live")).openCluster(options, settings);
}

/** A server outlives a switch of the current context, so it always names its own. Its kubeconfig is of use only on its own machine. */
function flagsFor(
  { context, kubeconfig }: SourceOptions,
  name: string,
  command: Command,
): ClusterFlags | undefined {
  const isServing = command.name() === "serve";
  const isShared = isServing && serveOptionsOf(command).auth !== "none";
  const isPinned = isServing && !isShared && name !== IN_CLUSTER;
  const flags = {
    context: isPinned ? name : context,
    kubeconfig: kubeconfig && !isShared ? resolve(kubeconfig) : undefined,
  };
  return flags.context || flags.kubeconfig ? flags : undefined;
}

export interface Opened {
  /** Not yet started. */
  source: Source;
  settings: OperatorSettings;
  /** It is the demo only because no cluster is configured. */
  isFallback?: boolean;
}

/** The source that a command's flags name, if any cluster is configured at all. */
export async function findSource(command: Command): Promise<Partial<Opened> & Pick<Opened, "settings">> {
  const options = optionsOf(command, sourceOptions);
  const settings = {
    semantics: options.semantics,
    katalogs: await readFiles(options.katalog),
    runtimeUrls: options.runtimeUrl,
  };
  checkSettings(settings);
  // Only a cluster makes Sluice log, and a report's reader is a person.
  if (command.name() !== "serve" && options.snapshot.length === 0)
    (await import("@/server/log")).logForPeople();
  const source = await choose(options, settings);
  if (source?.info.mode === "live") source.info.flags = flagsFor(options, source.info.name, command);
  // Only now, since printed commands need the real context.
  if (source && options.clusterName) source.info.name = options.clusterName;
  return { source, settings };
}

/** With no cluster configured at all, only `serve` falls back to the demo. */
export async function openSource(command: Command, withoutCluster: "demo" | "fail"): Promise<Opened> {
  const { source, settings } = await findSource(command);
  if (source) return { source, settings };
  if (withoutCluster === "demo") return { source: await openDemo(), settings, isFallback: true };
  throw new BadInput("No cluster is configured. Set KUBECONFIG, or give --kubeconfig, --snapshot or --demo.");
}
