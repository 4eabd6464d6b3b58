// What recording costs, and how fast the past is read.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DAY, SECOND } from "@/lib/base/time";
import { openDatabase } from "@/server/history/database";
import { duration, median, number, repeat, type Row, timed } from "@/tests/bench/figures";
import { EVERYTHING, type Lab, RUNNING_AFTER } from "@/tests/bench/lab";
import { usageOf } from "@/tests/bench/usage";
import { runSluice } from "@/tests/support/sluice";

async function sizeOf(file: string) {
  const database = await openDatabase(file, "read");
  return database.size().finally(() => database.close());
}

async function report(...args: string[]) {
  const { stdout, stderr, code } = await runSluice(args);
  if (code !== 0) throw new Error(stderr);
  return stdout;
}

/** Two servers follow the same load side by side, with no viewer to share the cost with. */
export async function history(lab: Lab, seconds: number): Promise<Row[]> {
  const folder = mkdtempSync(join(tmpdir(), "sluice-bench-"));
  const [file, snapshot] = [join(folder, "history.db"), join(folder, "snapshot.json")];
  const off = await lab.startSluice({ env: { SLUICE_HISTORY: "off" } });
  const on = await lab.startSluice({ env: { SLUICE_HISTORY: file, SLUICE_HISTORY_MAX_SIZE: "100Gi" } });
  try {
    await sleep(RUNNING_AFTER);
    const [start, first, before] = [Date.now(), await sizeOf(file), [off, on].map(usageOf)];
    await sleep(seconds * SECOND);
    const [last, after] = [await sizeOf(file), [off, on].map(usageOf)];
    const [without, withIt] = after.map((usage, index) => usage.seconds - before[index]!.seconds);
    await off.stop();

    const { gaps } = await on.api(`incidents?since=${new Date(start).toISOString()}`, EVERYTHING);
    if (gaps.length > 0) throw new Error("Part of the time was not recorded.");
    const momentAt = (share: number) => new Date(start + seconds * SECOND * share).toISOString();
    const ask = (share: number) => timed(() => on.api(`findings?at=${momentAt(share)}`, EVERYTHING));
    const served = await ask(0.5);
    const stepped = median(await repeat(5, (run) => ask(0.6 + run * 0.05)));
    await on.stop();

    const past = ["--history", file, "--at", momentAt(0.5)];
    writeFileSync(snapshot, await report("snapshot", ...past));
    const triage = (...args: string[]) => timed(() => report("triage", "-o", "json", ...args));
    const runs = await repeat(3, async () => [await triage(...past), await triage("--snapshot", snapshot)]);
    const [rewound, opened] = [0, 1].map((index) => median(runs.map((run) => run[index]!)));
    const added = withIt! / without! - 1;
    const megabytes = (bytes: number) => `${number(bytes / 2 ** 20)} MB`;
    return [
      {
        measure: "CPU that recording adds, with no viewer",
        target: "under 10%",
        measured: `${withIt!.toFixed(1)} s in ${seconds} s: ${(added * 100).toFixed(1)}% more; ${number(after[1]!.megabytes)} MB resident`,
        baseline: `\`--history off\`: ${without!.toFixed(1)} s; ${number(after[0]!.megabytes)} MB`,
        met: added < 0.1,
      },
      {
        measure: "`triage --at`",
        target: "at most twice its snapshot",
        measured: `${duration(rewound!)}: ${(rewound! / opened!).toFixed(2)} times`,
        baseline: `\`triage --snapshot\` ${duration(opened!)}`,
        met: rewound! <= 2 * opened!,
      },
      {
        measure: "Rewind in the running server, under load",
        target: "the same",
        measured: `${duration(served)}; to another moment after that, ${duration(stepped)}`,
        met: served <= 2 * opened!,
      },
      {
        measure: "Disk",
        target: "",
        measured: `${megabytes(first)} at the start, then ${megabytes(((last - first) * DAY) / (seconds * SECOND))} a day, extrapolated`,
      },
    ];
  } finally {
    await Promise.all([off.stop(), on.stop()]);
    rmSync(folder, { recursive: true });
  }
}
