import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { isFlux } from "@/lib/flux/kinds";
import type { Coverage } from "@/lib/store/coverage";
import { isFailing, times } from "@/tests/bench/estate";
import { duration, median, number, percentile, repeat, type Row, say, timed } from "@/tests/bench/figures";
import { fluxOperatorList } from "@/tests/bench/flux-operator";
import { EVERYTHING, type Lab, RUNNING_AFTER } from "@/tests/bench/lab";
import { isolatedEnv, type Sluice } from "@/tests/support/sluice";
import { findTool } from "@/tests/support/tools";

const RUNS = 3;

async function fluxGetAll({ plane, teams }: Lab) {
  const args = ["get", "all", "-A", "--kubeconfig", plane.kubeconfig];
  const options = { env: isolatedEnv({ HOME: plane.folder }), maxBuffer: 2 ** 28 };
  const { stdout } = await promisify(execFile)(await findTool("flux"), args, options);
  if (stdout.split("\n").length < teams * 50) throw new Error("flux did not list the whole estate.");
}

/** A fast answer counts only if it is whole and right. */
async function wholeFindings(sluice: Sluice, { teams }: Lab) {
  const { findings, coverage } = await sluice.api("findings", EVERYTHING);
  const chains = findings.filter(({ blocked }: { blocked: { name: string }[] }) =>
    blocked.some(({ name }) => name === "app-9"),
  ).length;
  const expected = times(teams, isFailing).filter(Boolean).length;
  if (chains !== expected) throw new Error(`Sluice found ${chains} of ${expected} failing chains.`);
  if (coverage.some(({ state }: { state: string }) => state === "syncing"))
    throw new Error("Sluice is not synced.");
}

async function coldStart(lab: Lab) {
  const started = performance.now();
  const sluice = await lab.startSluice({ ready: false });
  try {
    const hasFlux = ({ coverage }: { coverage: Coverage }) =>
      coverage.every((kind) => !isFlux(kind) || kind.state !== "syncing");
    while (!hasFlux(await sluice.api("session", EVERYTHING))) await sleep(100);
    const { findings } = await sluice.api("findings", EVERYTHING);
    if (findings.length < lab.teams / 4) throw new Error("The first answer lacks failing chains.");
    const first = performance.now() - started;
    await sluice.program.until(async () => (await fetch(`${sluice.url}/readyz`)).ok);
    await wholeFindings(sluice, lab);
    return { first, complete: performance.now() - started };
  } finally {
    await sluice.stop();
  }
}

/** The rows whose baseline is `flux get all -A`. The runs alternate, so both meet the same conditions. */
export async function answers(lab: Lab, fluxOperator?: string): Promise<Row[]> {
  await fluxGetAll(lab);
  const runs = await repeat(RUNS, async () => {
    const run = { flux: await timed(() => fluxGetAll(lab)), ...(await coldStart(lab)) };
    say(`flux get all -A ${duration(run.flux)}, start ${duration(run.complete)}`);
    return run;
  });
  const flux = median(runs.map((run) => run.flux));
  const start = median(runs.map((run) => run.complete));
  const first = median(runs.map((run) => run.first));

  const sluice = await lab.startSluice();
  await sleep(RUNNING_AFTER);
  // The cluster changes between requests, so each is computed anew. One that follows at once mostly shares its answer.
  const pairs = await repeat(40, async () => {
    await sleep(300);
    return repeat(2, () => timed(() => wholeFindings(sluice, lab)));
  }).finally(() => sluice.stop());
  const peer = fluxOperator && (await fluxOperatorList(fluxOperator, lab));
  const requests = pairs.map(([first]) => first!);
  const again = median(pairs.map(([, second]) => second!));
  const findings = median(requests);
  const baseline = `\`flux get all -A\` ${duration(flux)}`;
  const startRow = (measure: string, time: number, most: number): Row => ({
    measure,
    target: `at most ${most} times as long`,
    measured: `${duration(time)}: ${(time / flux).toFixed(2)} times`,
    baseline,
    met: time <= most * flux,
  });
  return [
    startRow("Start to the first answer on Flux's own kinds", first, 0.5),
    startRow("Start to the complete answer", start, 1),
    // A warm cache and a cold command are not alike, so `flux get` is no baseline for this.
    {
      measure: "Findings from a running Sluice",
      target: "",
      measured: `${duration(findings)} (p95 ${duration(percentile(requests, 0.95))}); asked again at once ${duration(again)}`,
      baseline:
        peer && `Flux Operator's web UI ${duration(median(peer.times))}, for ${number(peer.listed)} objects`,
    },
  ];
}
