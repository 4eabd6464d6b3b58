import { BadInput } from "@/lib/base/errors";
import { listInWords } from "@/lib/base/words";
import type { OperatorSettings } from "@/lib/operators/settings";
import type { Source } from "@/server/sources/source";
import { Archive } from "./archive";
import { type RecordedCluster, recordedClusters, uidOf } from "./clusters";
import { openDatabase } from "./database";
import { IN_MEMORY } from "./options";
import { Past } from "./past";
import { historyProblem } from "./problem";
import { recordAlone } from "./prologue";

export interface OpenPast {
  past: Past;
  /** Set when the cluster could not be asked which one it is. */
  caution?: string;
  close: () => Promise<void>;
}

async function choose(
  recorded: readonly RecordedCluster[],
  source: Source | undefined,
): Promise<{ cluster: RecordedCluster; caution?: string }> {
  const name = source?.info.name;
  const uid = source && (await uidOf(source).catch(() => undefined));
  const fitting = recorded.filter((cluster) =>
    uid ? cluster.uid === uid : !source || cluster.name === name,
  );
  const [cluster, other] = fitting;
  const held =
    listInWords(
      recorded.map((one) => one.name),
      10,
    ) || "no cluster";
  if (!cluster && recorded.some((one) => one.name === name))
    throw new BadInput(
      `the ${name} that it holds may be another cluster. This one was rebuilt, or only one of you and the recorder may read the Namespace kube-system, whose UID tells clusters apart`,
    );
  if (!cluster) throw new BadInput(`it has nothing of ${name ?? "any cluster"}. It holds ${held}`);
  if (other) throw new BadInput(`it holds ${held}, and there is no cluster to ask which one is meant`);
  const caution = `The cluster cannot be reached, so this is the history that was recorded under the name ${cluster.name}.`;
  return { cluster, caution: source && !uid ? caution : undefined };
}

/** Opens a history for a report, which records nothing but the demo's day. Without a source, the database must hold one cluster. */
export async function openPast(
  location: string,
  source: Source | undefined,
  settings: OperatorSettings,
): Promise<OpenPast> {
  let close = (): Promise<void> => Promise.resolve();
  try {
    const prologue = location === IN_MEMORY ? source?.prologue?.() : undefined;
    const database = await openDatabase(location, prologue ? "record" : "read");
    const { db } = database;
    close = () => database.close();
    if (prologue) await recordAlone(db, prologue, settings);
    const { cluster, caution } = await choose(await recordedClusters(db), source);
    const present = {
      settings,
      source: source ?? { info: { mode: "live", name: cluster.name } as const, now: Date.now },
    };
    return { past: new Past(new Archive(db, cluster.id), present, location), caution, close };
  } catch (error) {
    await close();
    throw historyProblem(location, error);
  }
}
