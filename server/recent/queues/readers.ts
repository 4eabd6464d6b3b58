import { messageOf } from "@/lib/base/errors";
import { textAt } from "@/lib/base/fields";
import { SECOND } from "@/lib/base/time";
import type { Controller } from "@/lib/flux/controllers";
import { MEGABYTE } from "@/lib/input/limits";
import { selectsPod } from "@/lib/kube/selectors";
import { runtimeUrlFor } from "@/lib/operators/check-settings";
import type { Operator } from "@/lib/operators/operator";
import { parseRuntimeReply, parseWorkqueues } from "@/lib/operators/queues/parse";
import type { QueueReading } from "@/lib/operators/queues/report";
import { leadershipOf, runtimeFor } from "@/lib/operators/runtimes";
import type { Cluster } from "@/lib/store/cluster";
import { KINDS } from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import { refName, refTo } from "@/lib/store/ref";
import { ApiError } from "@/server/kube/api";
import { OWN_ACCOUNT } from "@/server/kube/identity";
import type { Tracking } from "@/server/recent/tracker";
import type { Source } from "@/server/sources/source";

export interface Answer {
  from: string;
  readings: QueueReading[];
}

const DEADLINE = 5 * SECOND;
const LARGEST_REPLY = 8 * MEGABYTE;
const METRICS_PORT = 8080;

/** A Service spreads requests over the leader and its followers. */
const TRIES_FOR_LEADER = 6;

async function readUrl(url: string, signal: AbortSignal): Promise<string> {
  const stop = new AbortController();
  const abort = (): void => stop.abort(new Error(`no answer in ${DEADLINE / SECOND} seconds`));
  const timer = setTimeout(abort, DEADLINE);
  signal.addEventListener("abort", abort);
  try {
    // A fresh connection each time, or a Service would keep handing us the same follower.
    const response = await fetch(url, {
      signal: stop.signal,
      redirect: "error",
      headers: { connection: "close" },
    });
    // A degraded runtime answers 503, and still with its figures.
    if (!response.ok && response.status !== 503) throw new Error(`it answered ${response.status}`);
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      text += chunk.value;
      if (text.length > LARGEST_REPLY) throw new Error(`its reply is over ${LARGEST_REPLY / MEGABYTE} MB`);
    }
    return text;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
    stop.abort();
  }
}

async function askUrl(url: string, signal: AbortSignal): Promise<Answer> {
  try {
    for (let tries = 0; tries < TRIES_FOR_LEADER; tries++) {
      const readings = parseRuntimeReply(await readUrl(`${url}/katalog`, signal));
      if (readings) return { from: url, readings };
    }
    throw new Error("only followers answered, and they have no queues");
  } catch (error) {
    const cause = error instanceof TypeError && error.cause ? error.cause : error;
    throw new Error(`Cannot read ${url}: ${messageOf(cause)}.`, { cause: error });
  }
}

async function askPod(
  source: Source,
  pod: Ref,
  port: number,
  path: string,
  parse: (text: string) => QueueReading[] | undefined,
  what?: string,
): Promise<Answer> {
  const from = `Pod ${refName(pod)}`;
  try {
    const readings = parse((await source.gateway?.(OWN_ACCOUNT).readFromPod(pod, port, path)) ?? "");
    if (!readings) throw new Error("it holds the Lease, but says that it is not the leader");
    return { from, readings };
  } catch (error) {
    // The proxy also passes on a 403 from whatever answered behind it.
    const lacksRight =
      error instanceof ApiError && error.apiStatus === 403 && error.message.includes("pods/proxy");
    const message = lacksRight
      ? `Sluice's own account may not get pods/proxy in ${pod.namespace}. Grant it that; with the chart, list the namespace in operatorAccess.namespaces.`
      : `Cannot read ${what ?? from} through the API server: ${messageOf(error).replace(/\.$/, "")}.`;
    throw new Error(message, { cause: error });
  }
}

export async function askRuntime(
  { source, settings, signal }: Tracking,
  cluster: Cluster,
  operator: Operator,
): Promise<Answer> {
  const url = runtimeUrlFor(settings, operator.katalog.name);
  if (url) return askUrl(url, signal);
  const runtime = runtimeFor(cluster, operator.deployedIn);
  if (!runtime)
    throw new Error(
      "No runtime Deployment was found for this Katalog. If it runs elsewhere, give --runtime-url.",
    );
  const holder = leadershipOf(cluster, runtime)?.holder;
  if (!holder)
    throw new Error(
      `No Pod of ${refName(runtime.ref)} holds the leader's Lease, and only the leader has queues.`,
    );
  // Whoever can write the Lease must not be able to point Sluice at some other Pod.
  const pod = cluster.get(KINDS.Pod, runtime.ref.namespace, holder);
  if (pod ? !selectsPod(runtime.deployment, pod) : !holder.startsWith(`${runtime.ref.name}-`))
    throw new Error(
      `The leader's Lease is held by ${holder}, which is not a Pod of ${refName(runtime.ref)}.`,
    );
  return askPod(
    source,
    refTo(KINDS.Pod, runtime.ref.namespace, holder),
    runtime.port,
    "/katalog",
    parseRuntimeReply,
  );
}

export async function askController(
  source: Source,
  cluster: Cluster,
  { ref, deployment, flags }: Controller,
): Promise<Answer> {
  const running = cluster
    .listIn(KINDS.Pod, ref.namespace)
    .filter((pod) => selectsPod(deployment, pod) && textAt(pod, "status", "phase") === "Running")
    .map(({ metadata }) => metadata.name);
  const holders = cluster
    .listIn(KINDS.Lease, ref.namespace)
    .map((lease) => textAt(lease, "spec", "holderIdentity")?.split("_")[0]);
  const leader = running.find((name) => holders.includes(name)) ?? running[0];
  if (!leader) throw new Error(`${refName(ref)} has no running Pod.`);
  const port = Number(/:(\d+)$/.exec(flags.get("metrics-addr") ?? "")?.[1] ?? METRICS_PORT);
  const pod = refTo(KINDS.Pod, ref.namespace, leader);
  // Without the Pod's name, controllers that fail alike share one row.
  return askPod(source, pod, port, "/metrics", parseWorkqueues, `the metrics on port ${port}`);
}
