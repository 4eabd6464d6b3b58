// A layer on a hub fails for a cause on the spoke that it applies to. The spoke is asked what holds it.
import { groupBy } from "@/lib/base/collections";
import { nameInFleet } from "@/lib/flux/target";
import { type DigestFinding, MOST_WAITERS } from "./digest";
import { type AskedCluster, askEach } from "./gather";
import { keyOfFinding } from "./keys";
import { sameRef } from "@/lib/store/ref";

export interface Located {
  cluster: string;
  finding: DigestFinding;
}

/** One cluster's root cause, with the findings on other clusters that it explains. */
export interface Root extends Located {
  symptoms: Located[];
}

/** The rest stay as their own cluster's findings. */
const MOST_QUESTIONS = 20;

async function causesOn(
  spoke: AskedCluster,
  waiting: readonly Located[],
  cap: number | undefined,
): Promise<Root[]> {
  const questions = Math.min(MOST_QUESTIONS, Math.ceil(waiting.length / MOST_WAITERS));
  const batches = Array.from({ length: questions }, (_, index) =>
    waiting.slice(index * MOST_WAITERS, (index + 1) * MOST_WAITERS),
  );
  const found = batches.map(async (batch) => {
    const waiters = JSON.stringify(batch.map(({ finding }) => finding.waiter));
    const [answer] = await askEach([spoke], "cluster/causes", { waiters, cap });
    // What a spoke last showed before it went away is no reason for what fails now.
    const causes = answer?.cluster.state === "live" ? (answer.reply?.causes ?? []) : [];
    return causes.map(({ finding, holds }) => ({
      cluster: spoke.name,
      finding,
      symptoms: holds.flatMap((index) => batch[index] ?? []),
    }));
  });
  return (await Promise.all(found)).flat();
}

/** The findings as roots. One that a spoke explains is no root, but a symptom of the cause there. */
export async function followToSpokes(
  clusters: readonly AskedCluster[],
  findings: readonly Located[],
  cap: number | undefined,
): Promise<Root[]> {
  const names = clusters.map(({ name }) => name);
  const bySpoke = groupBy(findings, ({ finding }) => nameInFleet(finding.waiter?.target, names));
  const asked = clusters.map((spoke) => causesOn(spoke, bySpoke.get(spoke.name) ?? [], cap));
  const causes = (await Promise.all(asked)).flat();
  const explained = new Set(causes.flatMap(({ symptoms }) => symptoms));
  const own = findings.filter((one) => !explained.has(one)).map((one): Root => ({ ...one, symptoms: [] }));
  const byKey = groupBy([...own, ...causes], ({ cluster, finding }) => keyOfFinding(cluster, finding.id));
  return [...byKey.values()].map((same) => ({
    // With what the layer waits for, the spoke's own finding may be part of a wider one.
    ...(same.find(({ finding }) => !sameRef(finding.subject, same[0].finding.subject)) ?? same[0]),
    symptoms: same.flatMap(({ symptoms }) => symptoms),
  }));
}
