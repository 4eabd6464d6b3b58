// The fleet's inbox and its memory: 20 clusters in one process, and 200 members behind a hub. It needs no API server.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "@/lib/base/time";
import { FLUX_PER_TEAM, sharedObjects, teamObjects, times } from "@/tests/bench/estate";
import { duration, median, number, percentile, repeat, type Row, say, timed } from "@/tests/bench/figures";
import { startReplayedMember } from "@/tests/bench/replayed-member";
import { kubeconfigOf, startStandIn } from "@/tests/bench/stand-in";
import { usageOf } from "@/tests/bench/usage";
import { buildFailed, KUSTOMIZATION } from "@/tests/support/manifests";
import { type Sluice, startSluice } from "@/tests/support/sluice";

const CLUSTERS = [1, 5, 10, 20];
const MEMBERS = [20, 200];

/** As the page asks, and as the hub then asks each member. */
const INBOX = "fleet/findings?advice=without&cap=0&offset=0&limit=100";
const DIGEST = "cluster/digest?advice=without&cap=0&limit=500";

const ASKS = 20;
const PAUSE = SECOND / 4;
const SETTLING = 5 * SECOND;

type Stops = (() => unknown)[];

async function untilLive(sluice: Sluice) {
  await sluice.program.until(async () => {
    const { clusters } = await sluice.api(INBOX);
    return clusters.every(({ state }: { state: string }) => state === "live");
  }, 60 * SECOND);
}

/** Each reply must have `live` clusters that answered, or a quick failure would pass for speed. */
async function inboxOf(sluice: Sluice, live: number, before?: (run: number) => Promise<unknown>) {
  const [cpu, memory] = [[], []] as number[][];
  const waits = await repeat(ASKS, async (run) => {
    await before?.(run);
    await sleep(PAUSE);
    const { seconds } = usageOf(sluice);
    let text = "";
    const wait = await timed(
      async () => (text = await (await fetch(`${sluice.url}/api/v1/${INBOX}`)).text()),
    );
    const after = usageOf(sluice);
    cpu!.push((after.seconds - seconds) * SECOND);
    memory!.push(after.megabytes);
    const answered = JSON.parse(text).clusters.filter(({ state }: { state: string }) => state === "live");
    if (answered.length !== live) throw new Error(`${answered.length} clusters are live, not ${live}.`);
    return wait;
  });
  const meanCpu = cpu!.reduce((sum, one) => sum + one) / ASKS;
  return { waits, megabytes: median(memory!), cpu: meanCpu };
}

function inboxRow(what: string, { waits, cpu }: { waits: number[]; cpu: number }): Row {
  // Of twenty, the nineteenth.
  const p95 = percentile(waits, 0.95 - 1 / (2 * ASKS));
  return {
    measure: `Fleet inbox, ${what}`,
    target: "p95 under 1 s",
    measured: `median ${duration(median(waits))}, p95 ${duration(p95)}, worst ${duration(Math.max(...waits))}; CPU ${duration(cpu)}`,
    met: p95 < SECOND,
  };
}

async function inOneProcess(teams: number, stops: Stops) {
  const objects = [...sharedObjects(), ...times(teams, teamObjects).flat()];
  const standIns = await Promise.all(times(Math.max(...CLUSTERS), () => startStandIn(objects)));
  const folder = mkdtempSync(join(tmpdir(), "sluice-bench-"));
  stops.push(...standIns.map((one) => () => one.stop()), () => rmSync(folder, { recursive: true }));
  const [rows, memory]: [Row[], number[]] = [[], []];
  let digest = "";
  for (const amount of CLUSTERS) {
    say(`${amount} clusters in one process`);
    const some = standIns.slice(0, amount);
    const kubeconfig = join(folder, "kubeconfig");
    const named = Object.fromEntries(some.map((one, index) => [`cluster-${index}`, one]));
    writeFileSync(kubeconfig, JSON.stringify(kubeconfigOf(named)));
    const sluice = await startSluice(["--kubeconfig", kubeconfig, "--all-contexts"]);
    stops.push(() => sluice.stop());
    await untilLive(sluice);
    await sluice.program.until(() => sluice.program.output.split('"recording"').length > amount, 60 * SECOND);
    await sleep(SETTLING);
    // A failure changes its words in every cluster before each request, so that none answers from its cache.
    const probe = { ...KUSTOMIZATION, namespace: "shared", name: "platform" };
    const inbox = await inboxOf(sluice, amount, (run) =>
      Promise.all(some.map((one) => one.patchStatus(probe, buildFailed(`no file named base-${run}`)))),
    );
    memory.push(inbox.megabytes);
    digest ||= JSON.stringify(await sluice.api(DIGEST));
    if (amount === standIns.length)
      rows.push(inboxRow(`${amount} clusters of ${number(objects.length)} objects in one process`, inbox));
    await sluice.stop();
  }
  const each = (from: number, to: number) =>
    (memory[to]! - memory[from]!) / (CLUSTERS[to]! - CLUSTERS[from]!);
  const [early, late] = [each(0, 2), each(2, 3)];
  rows.push({
    measure: `Memory with history, at ${CLUSTERS.join(", ")} clusters`,
    target: "a later cluster adds no more than an earlier, within a quarter",
    measured: `${memory.map(number).join(", ")} MB: ${late.toFixed(1)} MB each from 10 to 20`,
    baseline: `${early.toFixed(1)} MB each from 1 to 10`,
    met: late <= 1.25 * early,
  });
  return { rows, digest };
}

async function behindAHub(digest: string, stops: Stops): Promise<Row[]> {
  const members = await Promise.all(times(Math.max(...MEMBERS), () => startReplayedMember(digest)));
  stops.push(...members.map(({ stop }) => stop));
  const [rows, memory]: [Row[], number[]] = [[], []];
  for (const amount of MEMBERS) {
    say(`${amount} members behind a hub`);
    const flags = members.slice(0, amount).map(({ url }, index) => `--member=cluster-${index}=${url}`);
    const hub = await startSluice(["--members-only", ...flags]);
    stops.push(() => hub.stop());
    await untilLive(hub);
    const opened = () => members.reduce((sum, { connections }) => sum + connections, 0);
    const before = opened();
    const inbox = await inboxOf(hub, amount);
    memory.push(inbox.megabytes);
    rows.push(inboxRow(`${amount} members, each with a reply of ${number(digest.length / 1000)} kB`, inbox));
    if (amount === members.length) {
      const measured = `${opened() - before} for ${number(ASKS * amount)} requests`;
      rows.push({ measure: "Connections that the hub opened anew", target: "", measured });
      members[0]!.hangs = true;
      members[1]!.stop();
      rows.push(inboxRow("one of them hanging and one refusing", await inboxOf(hub, amount - 2)));
    }
    await hub.stop();
  }
  const measured = `${memory.map(number).join(" and ")} MB`;
  return [
    ...rows,
    { measure: `The hub's memory, at ${MEMBERS.join(" and ")} members`, target: "", measured },
  ];
}

/** The twenty clusters share `size` Flux objects evenly. */
export async function fleet(size: number): Promise<Row[]> {
  const stops: Stops = [];
  try {
    const teams = Math.ceil(size / FLUX_PER_TEAM / Math.max(...CLUSTERS));
    const { rows, digest } = await inOneProcess(teams, stops);
    return [...rows, ...(await behindAHub(digest, stops))];
  } finally {
    for (const stop of stops.reverse()) await stop();
  }
}
