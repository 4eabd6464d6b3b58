import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deepChain, teamObjects } from "@/tests/bench/estate";
import { duration, median, number, repeat, type Row, timed } from "@/tests/bench/figures";
import { runSluice } from "@/tests/support/sluice";

/** A fifth of the objects form one chain of dependencies. */
async function triageOf(size: number, folder: string) {
  const depth = size / 5;
  const items = deepChain(depth);
  for (let team = 0; items.length < size; team++) items.push(...teamObjects(team));
  const file = join(folder, `${size}.json`);
  writeFileSync(
    file,
    JSON.stringify({ apiVersion: "v1", kind: "List", items: items.slice(0, size) }, null, 4),
  );
  const triage = async () => {
    const { stdout, stderr, code } = await runSluice(["triage", "-o", "json", "--snapshot", file]);
    if (code !== 0) throw new Error(stderr);
    const root = JSON.parse(stdout).findings.find(
      ({ subject }: { subject: { name: string } }) => subject.name === "link-0",
    );
    if (root?.blocked.length !== depth - 1) throw new Error("The deep chain was not followed to its end.");
  };
  const time = median(await repeat(3, () => timed(triage)));
  const megabytes = number(statSync(file).size / 2 ** 20);
  return {
    time,
    text: `${duration(time)} for ${number(size)} (${megabytes} MB, one chain ${number(depth)} deep)`,
  };
}

export async function snapshot(size: number): Promise<Row[]> {
  const folder = mkdtempSync(join(tmpdir(), "sluice-bench-"));
  try {
    const small = await triageOf(size / 2, folder);
    const large = await triageOf(size * 5, folder);
    const ratio = large.time / small.time;
    return [
      {
        measure: "Triage of a large snapshot",
        target: "at most 12 times a tenth of it; under 15 s",
        measured: `${large.text}: ${ratio.toFixed(1)} times`,
        baseline: small.text,
        met: ratio <= 12 && large.time < 15_000,
      },
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
