import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { OPERATIONS } from "@/lib/api/registry";
import type { ViewContext } from "@/lib/api/view";
import { BadInput, SluiceError } from "@/lib/base/errors";
import { parseMoment } from "@/lib/history/moment";
import type { ActionRecord } from "@/lib/history/records";
import { parseWith } from "@/lib/input/schema";
import { writeSnapshot } from "@/lib/snapshot/write";
import { restrict } from "@/lib/store/restrict";
import { FULL_SCOPE } from "@/lib/store/scope";
import type { Past } from "@/server/history/past";
import { OWN_ACCOUNT } from "@/server/kube/identity";
import { answerView, readsHistory } from "@/server/operations/answer";
import type { Source } from "@/server/sources/source";
import { noSuchCluster, pickedClusterOf } from "./contexts";
import { atOf, pastOf, recordActions, recordedChanges, withPast } from "./past";
import type { Reader } from "./reader";
import { findSource } from "./source";
import { writeText } from "./terminal";
import { whyViewIsPartial } from "@/lib/api/shell/watched";
import type { Cluster } from "@/lib/store/cluster";
import { KNOWN_KINDS } from "@/lib/store/kinds";

/** A server waits for an absent cluster to return. A command says why it cannot answer. */
async function untilSynced(source: Source): Promise<void> {
  const synced = source.synced.then(() => true);
  while (!(await Promise.race([synced, sleep(50, false)]))) {
    const problem = source.problem();
    if (problem) throw new SluiceError(502, "no-cluster", problem);
  }
}

function firstRefusal(cluster: Cluster): string | undefined {
  const kind = KNOWN_KINDS.find((one) => cluster.statusOf(one).state === "forbidden");
  return kind && `${kind.kind}: ${cluster.statusOf(kind).reason ?? "Sluice may not list this kind."}`;
}

type OpenPast = () => Promise<Past | undefined>;

/** Reads the chosen source once, or its past with `--at`, and keeps it open for the duration of `work`. */
async function withCluster<Result>(
  command: Command,
  work: (context: ViewContext, source: Source, openPast: OpenPast) => Result | Promise<Result>,
  name: string | undefined,
): Promise<Result> {
  const at = atOf(command);
  if (at !== undefined) {
    return withPast(
      command,
      async (past) => {
        const then = await past.runtimeAt(parseMoment("--at", at, past.present.source.now()));
        return work(then.contextFor(), then.source, () => Promise.resolve(past));
      },
      name,
    );
  }
  const { source, settings } = await findSource(command, name);
  if (!source)
    throw new BadInput(
      "No cluster is configured. Set KUBECONFIG, or give --kubeconfig, --snapshot or --demo.",
    );
  const picked = pickedClusterOf(command);
  if (picked && picked !== source.info.name) throw noSuchCluster(picked, [source.info.name]);
  const stop = new AbortController();
  try {
    source.start(stop.signal);
    await untilSynced(source);
    for (const notice of source.info.notices ?? []) writeText(process.stderr, `sluice: left out: ${notice}`);
    if (source.info.mixedClusters) writeText(process.stderr, `sluice: ${source.info.mixedClusters}`);
    const cluster = restrict(source.store.cluster(), source.scope ?? FULL_SCOPE);
    const gap =
      whyViewIsPartial(cluster) ?? (source.info.mode === "live" ? firstRefusal(cluster) : undefined);
    if (gap) writeText(process.stderr, `sluice: ${name ? `${name}: ` : ""}${gap}`);
    const recorded = await recordedChanges(command, source, settings);
    return await work(
      { cluster, now: source.now(), settings, recent: {}, recorded, source: source.info },
      source,
      pastOf(
        command,
        source,
        settings,
        once(stop.signal, "abort").then(() => undefined),
      ),
    );
  } finally {
    stop.abort();
  }
}

/** A command that asks again gets the present, as it would from a server. */
function presentOf(source: Source, first: ViewContext): ViewContext {
  if (source.info.mode === "snapshot") return first;
  const cluster = restrict(source.store.cluster(), source.scope ?? FULL_SCOPE);
  return { ...first, cluster, now: source.now(), source: { ...source.info, problem: source.problem() } };
}

/** Reads the cluster, the files or the history itself. `name` is one of `--contexts`. */
export function withLocalReader<Result>(
  command: Command,
  work: (reader: Reader) => Promise<Result>,
  name?: string,
): Promise<Result> {
  const read = (context: ViewContext, source: Source, openPast: OpenPast): Promise<Result> => {
    const { cluster, now, settings } = context;
    const present = (): ViewContext => presentOf(source, context);
    const caller = { source, identity: OWN_ACCOUNT, readOnly: false, context: present };
    return work({
      source: source.info,
      now,
      async ask(view, params = {}, at) {
        if (at === undefined && !readsHistory(view)) return answerView(view, caller, params);
        const past = await openPast();
        if (at === undefined) return answerView(view, { ...caller, past: () => past }, params);
        const { rewound } = await import("@/server/history/past");
        const then = await rewound(past, at, (past?.present.source ?? source).now());
        const asThen = { source: then.source, context: () => then.contextFor(), past: () => past };
        return answerView(view, { ...caller, ...asThen }, params);
      },
      snapshot: () => Promise.resolve(writeSnapshot(cluster, source.info.name, now)),
      async run(given, report) {
        const [{ actorName, writableGateway }, { runPlan }] = await Promise.all([
          import("@/server/actions/actor"),
          import("@/server/actions/run"),
        ]);
        const done: ActionRecord[] = [];
        const unfinished: Promise<void>[] = [];
        const actor = {
          ...caller,
          name: await actorName(source, OWN_ACCOUNT),
          scope: FULL_SCOPE,
          unfinished,
          record: (action: ActionRecord) => void done.push(action),
        };
        writableGateway(actor);
        const request = parseWith(OPERATIONS["actions/run"].params, given);
        const end = await runPlan(actor, request, report, new AbortController().signal);
        await Promise.all([recordActions(command, source, settings, done), ...unfinished]);
        return end;
      },
    });
  };
  return withCluster(command, read, name);
}
