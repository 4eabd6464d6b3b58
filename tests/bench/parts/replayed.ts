// Ten times the estate and five times the viewers, which no real API server leaves room for on a small machine.
import { setTimeout as sleep } from "node:timers/promises";
import { INBOX } from "@/components/triage/params";
import { addressOf } from "@/lib/api/address";
import { startChurn } from "@/tests/bench/churn";
import { crowdOn, listenTo, LOST_AFTER, memoryRow, residentMegabytes, spread } from "@/tests/bench/crowd";
import { buildFailure, FLUX_PER_TEAM, PROBE, sharedObjects, teamObjects } from "@/tests/bench/estate";
import { duration, number, percentile, type Row, say } from "@/tests/bench/figures";
import { bindings, EVERYTHING, RUNNING_AFTER } from "@/tests/bench/lab";
import type { Listener } from "@/tests/bench/listener";
import { startStandIn } from "@/tests/bench/stand-in";
import { type Sluice, startSluice } from "@/tests/support/sluice";

/** What a Triage tab follows. */
const VIEWS = [
  "summary",
  addressOf("findings", INBOX),
  addressOf("finding", { id: "build-failed:Kustomization/shared/platform", offset: 0, limit: 50 }),
];

function* estateOf(teams: number, scopes: number) {
  yield* [...sharedObjects(), ...bindings(teams, scopes)];
  for (let team = 0; team < teams; team++) yield* teamObjects(team);
}

/** There is one viewer for every 100 Flux objects, and one scope for every 1,000. */
export async function replayed(size: number, seconds: number): Promise<Row[]> {
  const [teams, viewers, scopes] = [size / FLUX_PER_TEAM, size / 100, Math.max(2, size / 1000)];
  const standIn = await startStandIn(estateOf(teams, scopes));
  const churn = startChurn(standIn, teams);
  const listeners: Listener[] = [];
  const memory: number[] = [];
  let [sluice, sampler]: [Sluice?, NodeJS.Timeout?] = [];
  try {
    const started = performance.now();
    const running = (sluice = await startSluice(["--kubeconfig", standIn.kubeconfig, "--auth", "proxy"]));
    const ready = performance.now() - started;
    const stream = `${sluice.url}/api/v1/stream?${new URLSearchParams(VIEWS.map((view) => ["view", view]))}`;
    // Its first triage and its first record of the estate come before the viewers.
    await sluice.api("summary", EVERYTHING);
    await sleep(RUNNING_AFTER);
    const joining = performance.now();
    const crowd = await crowdOn(stream, viewers, scopes);
    const joined = performance.now() - joining;
    const watched = `${standIn.url}/apis/${PROBE.apiVersion}/namespaces/shared/kustomizations?watch=true`;
    const bare = await listenTo(watched, {});
    listeners.push(bare, ...crowd);
    await sleep(RUNNING_AFTER);
    say(`${viewers} viewers are connected; soaking for ${seconds} s`);
    sampler = setInterval(() => void residentMegabytes(running).then((one) => memory.push(one)), 1000);

    const [watches, streams]: [number[], number[]] = [[], []];
    for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(250 + Math.random() * 500)) {
      const text = `probe-${watches.length}-end`;
      const tooLate = sleep(LOST_AFTER, Infinity, { ref: false });
      const arrivals = listeners.map((listener) => Promise.race([listener.hears(text), tooLate]));
      const written = Date.now();
      await standIn.patchStatus(PROBE, buildFailure(text));
      const [watch, ...others] = (await Promise.all(arrivals)).map((at) => at - written);
      watches.push(watch!);
      streams.push(...others);
    }
    const lost = streams.filter((time) => time === Infinity).length;
    return [
      {
        measure: `Write to stream, ${number(size)} objects, ${number(viewers)} viewers in ${scopes} scopes, replayed`,
        target: "p95 within 250 ms of a bare watch",
        measured: `${spread(streams)} (${number(watches.length)} writes; ${lost} arrivals missed; ready after ${duration(ready)}; the viewers took ${duration(joined)} to join)`,
        baseline: `bare watch ${spread(watches)}`,
        met: percentile(streams, 0.95) - percentile(watches, 0.95) <= 250,
      },
      memoryRow(memory, seconds, 1024),
    ];
  } finally {
    say(`The load reached ${churn.stop()}`);
    clearInterval(sampler);
    for (const listener of listeners) listener.close();
    await sluice?.stop();
    await standIn.stop();
  }
}
