import type { Cluster } from "@/lib/cluster/cluster";
import { count } from "@/lib/cluster/words";
import { findFlux, type FluxObject } from "@/lib/flux/model";
import type { FixStep } from "@/lib/triage/finding";
import { fixFor } from "@/lib/triage/fixes";
import { hasGivenUp } from "@/lib/flux/release";
import type { Reached } from "./victims";

const MOST_STEPS = 6;

/**
 * What victims need once the cause is mended, nearest first. Those that wait for a dependency poll by themselves;
 * one that failed sleeps until its next retry, and a release that has given up never wakes.
 */
export function recoverySteps(cluster: Cluster, victims: readonly Reached[], given: FixStep[]): FixStep[] {
  const planned = new Set(given.map(({ step }) => findFlux(cluster, step?.ref)));
  const spent: FluxObject[] = [];
  const asleep: FluxObject[] = [];
  for (const { hold, quiet } of victims) {
    if (quiet) break;
    const victim = findFlux(cluster, hold.victim);
    if (!victim || victim.suspended || planned.has(victim)) continue;
    if (hasGivenUp(victim)) spent.push(victim);
    else if (victim.state === "failed") asleep.push(victim);
  }
  const chosen = new Set([...spent, ...asleep].slice(0, MOST_STEPS));
  const left = spent.filter((release) => !chosen.has(release)).length;
  const inOrder = victims.slice(0, victims.findLastIndex(({ quiet }) => !quiet) + 1);
  const steps = inOrder.flatMap(({ hold }) => {
    const victim = chosen.size > 0 ? findFlux(cluster, hold.victim) : undefined;
    if (!victim || !chosen.delete(victim)) return [];
    return fixFor({ action: "reconcile", ref: victim.ref, ...(hasGivenUp(victim) && { reset: true }) });
  });
  if (left === 0) return steps;
  return [...steps, { text: `Do the same, with --reset, for ${count(left, "more stalled release")}.` }];
}
