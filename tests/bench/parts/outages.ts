import { setTimeout as sleep } from "node:timers/promises";
import { buildFailure, PROBE } from "@/tests/bench/estate";
import { duration, type Row, timed } from "@/tests/bench/figures";
import type { Lab } from "@/tests/bench/lab";
import { startSluice } from "@/tests/support/sluice";

/** Without sign-in, since nobody's rights can be checked while the API server is away. */
export async function outages({ plane }: Lab): Promise<Row[]> {
  const sluice = await startSluice(["--kubeconfig", plane.kubeconfig]);
  const until = (check: (reply: string) => boolean) =>
    timed(() =>
      sluice.program.until(async () => {
        await sleep(200);
        return check(
          JSON.stringify(await sluice.api(`findings?namespace=${PROBE.metadata.namespace}&limit=1`)),
        );
      }),
    );

  async function outage(name: string, begin: () => unknown, end: () => unknown): Promise<Row> {
    await begin();
    const stale = await until((reply) => !reply.includes('"synced"'));
    await sleep(5000);
    await end();
    const current = await timed(async () => {
      await plane.patchStatus(PROBE, buildFailure(`after it was ${name}`));
      await until((reply) => reply.includes(`after it was ${name}`) && !/"stale"|"syncing"/.test(reply));
    });
    return {
      measure: `API server ${name}`,
      target: "stale within 10 s; current within 20 s of its return",
      measured: `stale after ${duration(stale)}; current after ${duration(current)}`,
      met: stale <= 10_000 && current <= 20_000,
    };
  }

  try {
    return [
      await outage(
        "frozen",
        () => plane.freeze(),
        () => plane.thaw(),
      ),
      await outage(
        "killed",
        () => plane.kill(),
        () => plane.restart(),
      ),
    ];
  } finally {
    await sluice.stop();
  }
}
