// A command's way to several clusters: contexts that it reads itself, or those of a running Sluice.
import type { Command } from "commander";
import type { Params } from "@/lib/api/address";
import { askedCluster, gatherFleetView } from "@/lib/api/answer";
import type { FleetViewName, ReplyOf } from "@/lib/api/registry";
import { contextsOf, noSuchCluster, pickedClusterOf } from "./contexts";
import { keepOpen } from "./keep-open";
import { withLocalReader } from "./local";
import { atOf } from "./past";
import type { Reader } from "./reader";
import { serverOf } from "./server";
import { type ClusterStanding, isBlind } from "@/lib/api/fleet/gather";
import { BadInput } from "@/lib/base/errors";

/** `ask` fails with a `SluiceError` while the cluster cannot be read, and tries again each time. */
export interface ClusterReader {
  name: string;
  ask: Reader["ask"];
}

export interface FleetReader {
  clusters: ClusterReader[];
  gather<Name extends FleetViewName>(name: Name, params?: Params, at?: string): Promise<ReplyOf<Name>>;
}

function picked(command: Command, names: readonly string[]): readonly string[] {
  const name = pickedClusterOf(command) ?? serverOf(command)?.cluster;
  if (name && !names.includes(name)) throw noSuchCluster(name, names);
  return name ? [name] : names;
}

/** The clusters that the flags name, where there is a choice. Empty for a lone kubeconfig, snapshot or demo. */
export async function clusterNamesOf(command: Command): Promise<readonly string[]> {
  // A mistyped flag is reported before any server is asked.
  atOf(command);
  const server = serverOf(command);
  const names = server
    ? await new (await import("./remote")).Server(server.url, undefined).clusterNames()
    : await contextsOf(command);
  return names.length > 0 ? picked(command, names) : [];
}

const gatheredHere = (clusters: ClusterReader[]): FleetReader => ({
  clusters,
  gather: (name, params = {}, at) =>
    gatherFleetView(
      name,
      clusters.map((one) => askedCluster(one.name, (view, given) => one.ask(view, given, at))),
      params,
    ),
});

/** It is opened at the first question, and stays open until `done`. */
function lazyReader(command: Command, name: string, done: Promise<void>): ClusterReader {
  const open = keepOpen<Reader>((work) => withLocalReader(command, work, name), done);
  return { name, ask: async (view, params, at) => (await open()).ask(view, params, at) };
}

/** Gives `work` every cluster that the flags name. With a lone one, that is a fleet of one. */
export async function withReaders<Result>(
  command: Command,
  work: (fleet: FleetReader) => Promise<Result>,
  known?: readonly string[],
): Promise<Result> {
  const names = known ?? (await clusterNamesOf(command));
  const address = serverOf(command);
  if (address) {
    const server = new (await import("./remote")).Server(address.url, atOf(command));
    const clusters = (names.length > 0 ? names : [undefined]).map((name): ClusterReader => ({
      name: name ?? address.url,
      ask: (view, params, at) => server.ask(view, params, name, at),
    }));
    // One request to the hub does for one to each of its clusters.
    return work(
      names.length > 1
        ? { clusters, gather: (name, params, at) => server.ask(name, params, undefined, at) }
        : gatheredHere(clusters),
    );
  }
  if (names.length === 0)
    return withLocalReader(command, (reader) =>
      work(gatheredHere([{ ...reader, name: reader.source.name }])),
    );
  let finish: (() => void) | undefined;
  const done = new Promise<void>((resolve) => (finish = resolve));
  return work(gatheredHere(names.map((name) => lazyReader(command, name, done)))).finally(() => finish?.());
}

/** With no cluster read, an empty report would be no answer. */
export function requireSomeRead(clusters: readonly ClusterStanding[]): void {
  if (!clusters.every(isBlind)) return;
  const reasons = clusters.map(({ name, state, problem = state }) => `${name}: ${problem}`);
  throw new BadInput(["No cluster could be read.", ...reasons].join("\n"));
}
