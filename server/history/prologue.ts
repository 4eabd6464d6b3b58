// The demo's day goes through the same lookout, backlog and recorder as a cluster's, so every moment can be rewound.
import { setImmediate as yieldToInput } from "node:timers/promises";
import { DAY } from "@/lib/base/time";
import type { OperatorSettings } from "@/lib/operators/settings";
import { Runtime } from "@/server/runtime";
import type { Prologue } from "@/server/sources/source";
import type { Archive } from "./archive";
import { Backlog } from "./backlog";
import { registerCluster, uidOf } from "./clusters";
import { Lookout } from "./lookout";
import { storedAction, addEntries, Recorder } from "./recorder";
import type { Db } from "./schema";

/** The recorder must hold its claim. It returns the lookout, for another to continue from. */
export async function recordPrologue(
  { source, steps }: Prologue,
  settings: OperatorSettings,
  { db, cluster }: Pick<Archive, "db" | "cluster">,
  recorder: Recorder,
  signal?: AbortSignal,
): Promise<Lookout> {
  const lookout = new Lookout(new Runtime(source, settings));
  const backlog = new Backlog();
  for (const { look, actions = [] } of steps) {
    await yieldToInput();
    if (signal?.aborted) break;
    await addEntries(db, cluster, actions.map(storedAction));
    const sighting = look && lookout.look(look === "after-gap" ? 0 : Infinity);
    if (!sighting) continue;
    backlog.add(sighting);
    await yieldToInput();
    await backlog.drain((batch) => recorder.write(db, batch));
  }
  return lookout;
}

/** For a report, into a database that nobody else has. */
export async function recordAlone(db: Db, prologue: Prologue, settings: OperatorSettings): Promise<void> {
  const { source } = prologue;
  const cluster = await registerCluster(db, await uidOf(source), source.info.name, DAY);
  const recorder = new Recorder(cluster);
  await recorder.claim(db);
  await recordPrologue(prologue, settings, { db, cluster }, recorder);
}
