import { resolve } from "node:path";
import type { Command } from "commander";
import { z } from "zod";
import type { ClusterFlags } from "@/lib/base/command";
import { BadInput } from "@/lib/base/errors";
import { parseTime } from "@/lib/base/time";
import { checkSettings } from "@/lib/operators/check-settings";
import { type OperatorSettings, SEMANTICS } from "@/lib/operators/settings";
import { readSnapshot } from "@/lib/snapshot/read";
import { DEMO_CLUSTERS } from "@/server/demo/fleet/names";
import { CLUSTER_NAME } from "@/server/fleet/cluster";
import { listOption, optionsOf, repeated, switchOption } from "@/server/flags";
import { serveOptionsOf } from "@/server/http/options";
import { IN_CLUSTER } from "@/server/kube/in-cluster";
import { openFiles, readFiles } from "@/server/sources/files";
import { heapGuard } from "@/server/sources/heap";
import { snapshotSource } from "@/server/sources/snapshot";
import type { Found, Source } from "@/server/sources/source";
import { contextsOf, withContextFlags } from "./contexts";
import { NAMESPACE_NAME } from "@/server/kube/paths";

const NOT_A_TIME = "expected a time such as 2026-03-01T12:00:00Z";

const sourceOptions = z.object({
  kubeconfig: z.string().optional(),
  context: z.string().optional(),
  clusterName: z.string().regex(CLUSTER_NAME, "expected a name such as prod-eu").optional(),
  watchNamespace: listOption.pipe(
    z.array(z.string().regex(NAMESPACE_NAME, "expected the name of a namespace")),
  ),
  /** Of the commands that have `-n`. */
  namespace: z.string().optional(),
  snapshot: listOption,
  demo: switchOption,
  demoFleet: switchOption,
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
  return withContextFlags(command)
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
    .option("--demo-fleet", "use three built-in demo clusters: staging, prod-eu and prod-us")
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
async function openDemo({ demoFleet, context }: SourceOptions): Promise<Source> {
  const { demoSource, demoFleetSource } = await import("@/server/demo/source");
  const [first] = DEMO_CLUSTERS;
  return demoFleet ? demoFleetSource(DEMO_CLUSTERS.find((name) => name === context) ?? first) : demoSource();
}

async function choose(
  options: SourceOptions & { isServing: boolean },
  settings: OperatorSettings,
): Promise<Source | undefined> {
  const { snapshot, now } = options;
  const demo = options.demo || options.demoFleet;
  if (demo && snapshot.length > 0) throw new BadInput("Give --demo or --snapshot, not both.");
  if (options.watchNamespace.length > 0 && (demo || snapshot.length > 0))
    throw new BadInput("--watch-namespace needs a cluster. To narrow a report, give -n.");
  if (snapshot.length > 0)
    return snapshotSource(readSnapshot(await openFiles(snapshot), { reserve: heapGuard() }), now);
  if (now !== undefined) throw new BadInput("--now sets the clock of a snapshot, so it needs --snapshot.");
  return demo ? openDemo(options) : (await import("@/server/sources/live")).openCluster(options, settings);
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

async function settingsOf({ semantics, katalog, runtimeUrl }: SourceOptions): Promise<OperatorSettings> {
  const settings = { semantics, katalogs: await readFiles(katalog), runtimeUrls: runtimeUrl };
  checkSettings(settings);
  return settings;
}

async function open(
  command: Command,
  options: SourceOptions,
  settings: OperatorSettings,
): Promise<Source | undefined> {
  const isServing = command.name() === "serve";
  // Only a cluster makes Sluice log, and a report's reader is a person.
  if (!isServing && options.snapshot.length === 0) (await import("@/server/log")).logForPeople();
  const source = await choose({ ...options, isServing }, settings);
  if (source?.info.mode === "live") source.info.flags = flagsFor(options, source.info.name, command);
  // Only now, since printed commands need the real context.
  if (source && options.clusterName) source.info.name = options.clusterName;
  return source;
}

export interface Opened {
  /** Not yet started. Absent when no cluster is configured at all. */
  source?: Source;
  settings: OperatorSettings;
}

/** The source that a command's flags name. `cluster` is one of its `--contexts`. */
export async function findSource(command: Command, cluster?: string): Promise<Opened> {
  const options = optionsOf(command, sourceOptions);
  const settings = await settingsOf(options);
  return {
    source: await open(command, { ...options, context: cluster ?? options.context }, settings),
    settings,
  };
}

/** Every cluster that `serve` is to watch. With none configured and no members, that is the demo. */
export async function findClusters(
  command: Command,
  { members, membersOnly }: { members: readonly unknown[]; membersOnly: boolean },
): Promise<{ found: Found[]; settings: OperatorSettings; isFallback?: boolean }> {
  const options = optionsOf(command, sourceOptions);
  const settings = await settingsOf(options);
  const contexts = membersOnly ? [] : await contextsOf(command);
  const found: Found[] = [];
  for (const context of contexts) {
    try {
      const source = await open(command, { ...options, context }, settings);
      if (source) found.push({ name: context, source });
    } catch (error) {
      if (!(error instanceof BadInput) || contexts.length === 1) throw error;
      found.push({ name: context, problem: error.message });
    }
  }
  if (membersOnly || contexts.length > 0) return { found, settings };
  const own = await open(command, options, settings);
  const isFallback = !own && members.length === 0;
  const source = isFallback ? await openDemo(options) : own;
  return { found: source ? [{ name: source.info.name, source }] : [], settings, isFallback };
}
